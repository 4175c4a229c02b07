"""Excel workbooks, xlsx and the older xls. This runs in a child process: see `isolated`."""

import os
import zipfile
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import IO

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from lgpsvm.errors import DataError, LimitError, quote, quote_some
from lgpsvm.io.cells import number_style, number_text
from lgpsvm.io.formats.header import find_header, qpcr_header
from lgpsvm.io.request import Request, unknown_format
from lgpsvm.io.table import Table, TableBuilder
from lgpsvm.notes import Note

_MOST_XML = 1 << 30
"""A sheet is held whole, in several times the memory of its XML."""
_XML_PER_CELL = 100
_XLS_GROWTH = 3
"""An xls file is this many times smaller than the XML of its cells."""
_HEAD_ROWS = 100


def read(file: IO[bytes], request: Request, allow: Callable[[int], None]) -> Table:
    is_xlsx = file.read(2) == b"PK"
    size = _unpacked_size(file) if is_xlsx else _XLS_GROWTH * file.seek(0, os.SEEK_END)
    most = min(_MOST_XML, _XML_PER_CELL * request.limits.values + (16 << 20))
    if size > most:
        raise LimitError(
            f"The workbook unpacks to {size >> 20:,} MiB, and the limit is {most >> 20:,} MiB. "
            f"Export the matrix as CSV, which may hold {request.limits.values:,} values."
        )
    allow(5 * size)
    file.seek(0)
    try:
        sheet, notes = _choose(CalamineWorkbook.from_filelike(file))
    except PasswordError:
        raise DataError("The workbook has a password. Save a copy without one.") from None
    rows = _rows(sheet)
    # The blank rows above the table are given, but not the blank columns to its left.
    top, left = sheet.start or (0, 0)
    head = list(islice(rows, top + _HEAD_ROWS))
    header = find_header(head, request)
    style = number_style(head[header.body :])  # of numbers that are stored as text
    builder = TableBuilder(header.cells, sheet.height, style, request.limits, pad=True)
    for line, cells in enumerate(chain(head[header.body :], rows), header.body + 1):
        builder.add(cells, line)
    builder.add(header.above or [], header.body - 1)
    table = header.describe(builder.finish("xlsx" if is_xlsx else "xls"))
    table.first_column = left + 1
    table.notes[:0] = notes
    return table


def _unpacked_size(file: IO[bytes]) -> int:
    with zipfile.ZipFile(file) as archive:
        if not any(name.startswith("xl/") for name in archive.namelist()):
            raise unknown_format("a zip archive, but not an Excel workbook")
        return sum(member.file_size for member in archive.infolist())


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    return ([_text(cell) for cell in row] for row in sheet.iter_rows(preserve_errors=True))


def _choose(workbook: CalamineWorkbook) -> tuple[CalamineSheet, list[str]]:
    """A qPCR run's results, or the largest visible sheet unless another could as well be meant."""
    sheets = [
        workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        for about in workbook.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    sheets = sorted((sheet for sheet in sheets if sheet.height), key=_cells, reverse=True)
    if not sheets:
        raise DataError("The workbook is empty.")
    results = [s for s in sheets if qpcr_header(list(islice(_rows(s), _HEAD_ROWS))) is not None]
    results = [sheet for sheet in results if sheet.name == "Results"] or results
    largest, *others = results or sheets
    rivals = [
        sheet.name
        for sheet in others
        if 5 * _cells(sheet) > _cells(largest)
        and min(sheet.width, sheet.height) > 2
        and (sheet.width == largest.width or sheet.height == largest.height)
    ]
    if rivals:
        raise DataError(
            f"The sheets {quote_some([largest.name, *rivals])} could each be the one meant. "
            f"Save that one as a file of its own."
        )
    unread = [sheet.name for sheet in sheets if sheet is not largest]
    note = Note(f"The sheet {quote(largest.name)} is read, not {quote_some(unread)}.", "skipped")
    return largest, [note] if unread else []


def _cells(sheet: CalamineSheet) -> int:
    return sheet.height * sheet.width


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return number_text(cell)
    return cell.value if isinstance(cell, CellError) else str(cell)

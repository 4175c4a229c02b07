"""Reads the table that `gene_map` names: a file, a GEO platform, a data frame or a mapping."""

import os
import re
from collections.abc import Mapping
from itertools import chain, islice, takewhile
from typing import IO, Any

from lgpsvm.cleaning.objects import index_of, texts_of
from lgpsvm.errors import DataError
from lgpsvm.genes.mapping import GeneMap
from lgpsvm.io import names
from lgpsvm.io.archives import DAMAGE, unpacked
from lgpsvm.io.formats import read_table
from lgpsvm.io.formats.delimited import find_delimiter
from lgpsvm.io.formats.header import is_more_of_a_header, unclear_shift
from lgpsvm.io.formats.text import Dialect, Lines
from lgpsvm.io.memory import is_table
from lgpsvm.io.request import Request
from lgpsvm.io.size import MOST_WORDS, too_much_text
from lgpsvm.io.source import Source, errors_about, name_of, opened
from lgpsvm.limits import Limits

_BINARY = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"RDX", b"X\n\0\0")
# A platform file has dozens of columns, some with pages of text. Only these can hold ids.
_ID_HEADING = re.compile(r"id|symbol|name|gene|probe|transcript|entrez|ensembl|refseq|acc|tx", re.I)
_PROSE_HEADING = re.compile(r"ontology|title|descr|sequence|^go\b|mrna.assign|swissprot", re.I)
_FIRST_COLUMNS = 3


def read_gene_map(given: Any, limits: Limits) -> GeneMap:
    name = name_of(given, "gene_map")
    with errors_about(name):
        if isinstance(given, Mapping):
            columns = [["", *texts_of(given.keys())], ["", *texts_of(given.values())]]
        elif is_table(given) or hasattr(given, "iloc"):
            columns = _of_frame(given.to_frame() if getattr(given, "ndim", 2) == 1 else given)
        elif isinstance(given, str | os.PathLike | Source) or hasattr(given, "seek"):
            with opened(given) as file:
                columns = _of_file(file, Request(name, limits, for_labels=True))
        else:
            raise DataError(
                f"A gene map cannot be of the type {type(given).__name__}. Pass one file, a data "
                f"frame, or a dict from your ids to genes."
            )
        if len(columns) < 2:
            raise DataError("A gene map needs two columns: your ids, and the genes that they mean.")
    # The first row stays among the cells, since a map need not have a header.
    return GeneMap([cells[0].strip() for cells in columns], columns)


def _of_frame(frame: Any) -> list[list[str]]:
    columns = [[str(name), *texts_of(frame[name])] for name in frame.columns]
    index = index_of(frame)
    if index and index != list(map(str, range(len(index)))):
        columns.insert(0, [str(frame.index.name or ""), *index])
    return columns


def _of_file(file: IO[bytes], request: Request) -> list[list[str]]:
    try:
        if unpacked(file).read(4).startswith(_BINARY):
            table = read_table(file, request)
            return [[name, *table.column(c)] for c, name in enumerate(table.header)]
        return _of_text(Lines(unpacked(file), request.limits))
    except DAMAGE as error:
        raise DataError("The file is damaged or cut short. Copy it again.") from error


def _of_text(lines: Lines) -> list[list[str]]:
    comment = ""
    while (line := next(lines, " "))[:1] in "#!^":
        comment = line or comment
    lines.put_back(line)
    dialect = Dialect(find_delimiter(lines.peek()))
    body = takewhile(lambda line: not line.startswith("!"), lines)
    # GEO's platforms have tabs and stray quotes, so there a quote ends with its line.
    more = () if dialect.delimiter == "\t" else lines
    rows = (dialect.split(line, lines, more) for line in body if line)
    head = list(islice(rows, 2)) or [[]]
    named = dialect.split(comment.lstrip("# "), lines, []) if comment.startswith("#") else []
    fits = len(named) > 1 and len(head[0]) - len(named) in (0, 1)
    if fits and dialect.delimiter == " ":  # a sentence has as many words by chance
        fits = len(named) == len(head[0]) and names.mentions_id(named[0])
    header = named if fits and is_more_of_a_header(named, head[0]) else head.pop(0)
    # R writes no heading over its row names. Only the last row settles whether that is why the
    # rows are longer, so until then the columns are kept for both readings.
    is_short = bool(head) and len(head[0]) == len(header) + 1
    places = _id_places(header) + (_id_places(["", *header]) if is_short else [])
    columns: dict[int, list[str]] = {place: [] for place in places}
    lacks_corner = False
    for count, row in enumerate(chain(head, rows)):
        if count * len(columns) > MOST_WORDS * (1 + is_short):
            raise too_much_text()
        lacks_corner = lacks_corner or (is_short and any(map(str.strip, row[len(header) :])))
        for place, cells in columns.items():
            cell = row[place] if place < len(row) else ""
            # pandas writes Entrez ids as 7157.0 if one is missing.
            cells.append(cell.removesuffix(".0") if cell[:-2].isdecimal() else cell)
    if is_short and not lacks_corner and header[0]:
        # Rows that count up are R's too, whatever its last column holds.
        lacks_corner = columns[0] == [str(row + 1) for row in range(len(columns[0]))]
        if not lacks_corner and not _ID_HEADING.search(header[0]):
            raise unclear_shift(header[0])
    header = [""] * lacks_corner + header
    found = ([header[place], *columns[place]] for place in _id_places(header))
    return [cells for cells in found if not _numbers_rows(cells)]


def _id_places(header: list[str]) -> list[int]:
    return [
        place
        for place, name in enumerate(header)
        if place < _FIRST_COLUMNS or (_ID_HEADING.search(name) and not _PROSE_HEADING.search(name))
    ]


def _numbers_rows(cells: list[str]) -> bool:
    """As write.csv and to_csv do, in a column without a heading."""
    return not cells[0] and all(map(str.isdecimal, cells[1:])) and cells[1:2] in (["0"], ["1"])

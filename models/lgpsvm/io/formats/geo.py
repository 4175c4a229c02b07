"""GEO's series matrix and single sample: lines of metadata about the samples, then the values."""

import re
from collections.abc import Iterator

import numpy as np

from lgpsvm.errors import DataError
from lgpsvm.io.formats.delimited import read_body
from lgpsvm.io.formats.text import Dialect, Lines
from lgpsvm.io.request import Request
from lgpsvm.io.size import MOST_WORDS, too_much_text
from lgpsvm.io.table import Fields, Table, add_field

_FORMAT = "GEO series matrix"
_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"
_SAMPLE_BEGIN, _SAMPLE_END = "!sample_table_begin", "!sample_table_end"
_AFTER_KEY = re.compile(r'"?!\w+"?([\t,;])')


def is_series_matrix(head: list[str]) -> bool:
    return head[0].lstrip('"').startswith(("!Series_", "!Sample_", _BEGIN))


def read_series_matrix(lines: Lines, request: Request) -> Table:
    # GEO writes tabs, but a spreadsheet may have saved the file again.
    mark = next(filter(None, map(_AFTER_KEY.match, lines.peek())), None)
    dialect = Dialect(mark[1] if mark else "\t")
    characteristics, others = _metadata(
        dialect.split(line, lines, more=[]) for line in _sample_lines(lines, _BEGIN)
    )
    accessions = others.get("geo_accession")
    if request.for_labels:
        table = Table(_FORMAT, [], np.empty((len(accessions or []), 0)))
    else:
        table = _values(lines, dialect)
        if accessions not in (None, table.header[1:]):
            raise DataError(
                "The table's samples are not those of the !Sample_geo_accession line. Send the "
                "table alone as the data, and the unedited series matrix as the labels."
            )
    samples = len(table.header) - 1 if table.header else len(table.numbers)
    return _with_fields(table, samples, characteristics, others)


def is_sample(head: list[str]) -> bool:
    return head[0].lstrip('"').startswith("^SAMPLE")


def read_sample(lines: Lines, request: Request) -> Table:
    """One sample in the SOFT format."""
    name = lines.next_filled().partition("=")[2].strip('"\t,; ')
    pairs = (line.strip('"\t,; ').partition("=") for line in _sample_lines(lines, _SAMPLE_BEGIN))
    characteristics, others = _metadata([key.strip(), value.strip()] for key, _, value in pairs)
    line = lines.next_filled()
    dialect = Dialect(max("\t,;", key=line.count))
    table = _table(line, lines, dialect, _SAMPLE_END, "GEO sample")
    if any(line.startswith("^SAMPLE") for line in lines):
        raise DataError("The file has several GEO samples. Send the series matrix, or a file each.")
    table.sample = name or request.sample
    return _with_fields(table, 1, characteristics, others)


def _with_fields(table: Table, samples: int, characteristics: Fields, others: Fields) -> Table:
    table.fields.minor = others.keys() - characteristics.keys()
    for name, cells in (*characteristics.items(), *others.items()):
        if len(cells) == samples:
            table.fields.cells.setdefault(name, cells)
    return table


def _sample_lines(lines: Lines, begin: str) -> Iterator[str]:
    """The lines about the samples, up to the table."""
    for line in lines:
        start = line.lstrip('"')
        if start.startswith(begin):
            return
        if start.startswith("!Sample_"):
            yield line
    raise DataError(
        f"The file has no {begin}. Either GEO keeps its values in a supplementary file, or it is "
        f"cut short."
    )


def _metadata(rows: Iterator[list[str]]) -> tuple[Fields, Fields]:
    """The samples' characteristics, and their other lines."""
    characteristics: Fields = {}
    others: Fields = {}
    total = 0
    for key, *cells in rows:
        name = key.removeprefix("!Sample_")
        if name.startswith("characteristics") and any(":" in cell for cell in cells):
            _add_characteristics(characteristics, cells, name)
        else:
            fields = characteristics if name.startswith("characteristics") else others
            add_field(fields, name, cells, may_repeat=True)
        if (total := total + max(len(cells), 100)) > MOST_WORDS:
            raise too_much_text()
    return characteristics, others


def _add_characteristics(fields: Fields, cells: list[str], line_name: str) -> None:
    """Each cell names its own field: one line mixes fields where samples lack some."""
    channel = " (ch2)" if line_name.endswith("ch2") else ""
    for sample, cell in enumerate(cells):
        key, colon, value = cell.partition(":")
        name, value = (key.strip() + channel, value.strip()) if colon else (line_name, cell.strip())
        if value and name not in fields:
            add_field(fields, name, [""] * len(cells))
        if value and sample < len(fields[name]):
            known = fields[name][sample]
            fields[name][sample] = f"{known[:1000]}; {value}" if known else value


def _table(heading: str, lines: Lines, dialect: Dialect, end: str, format: str) -> Table:
    header = dialect.split(heading.rstrip(dialect.delimiter + " "), lines)
    table = read_body(lines, header, dialect, end=end).finish(format)
    if next(lines, None) is None:
        raise DataError(f"The file ends before {end}. It is cut short: download it again.")
    table.orientation = "genes_in_rows"
    return table


def _values(lines: Lines, dialect: Dialect) -> Table:
    table = _table(lines.next_filled(), lines, dialect, _END, _FORMAT)
    if not len(table.numbers):
        raise DataError(
            "This series matrix holds no values, as is usual for RNA-seq. Send the series' "
            "supplementary counts as the data, and this file as the labels."
        )
    table.frame, table.row_names = (0, 1), table.column(0)
    return table

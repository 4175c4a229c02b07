"""Delimited text, on its own and as the body of other formats."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np

from lgpsvm.errors import DataError
from lgpsvm.io.cells import USUAL_GAPS, NumberStyle, number_style, resembles_number
from lgpsvm.io.formats.header import find_header, is_long_form
from lgpsvm.io.formats.plain_rows import parse_plain_rows
from lgpsvm.io.formats.text import Dialect, Lines
from lgpsvm.io.request import Request
from lgpsvm.io.size import MOST_WORDS, too_much_text
from lgpsvm.io.table import Table, TableBuilder

_FIRST_ROWS = 3
"""Rows read one by one, to see which columns hold text."""
_MOST_TEXT_COLUMNS = 40
_GAP = "nAn"
"""What a gap is rewritten to for NumPy. No one spells it so, which shows where that was done."""


def read_delimited(lines: Lines, request: Request, end: str | None = None) -> Table:
    _skip_long_preamble(lines)
    head = lines.peek()
    dialect = Dialect(find_delimiter(head))
    rows, spans = _rows(head, dialect, lines)
    header = find_header(rows, request)
    for _ in range(sum(spans[: header.body])):
        next(lines)
    if is_long_form(header.cells):  # its rows are not genes, so there may be more of them
        lines.limits = replace(lines.limits, features=3 * lines.limits.features)
    pad = request.for_labels or header.is_ragged
    builder = read_body(lines, header.cells, dialect, pad=pad, end=end)
    builder.add(header.above or [], header.body - 1)
    return header.describe(builder.finish("delimited text"))


def read_body(
    lines: Lines, header: list[str], dialect: Dialect, *, pad: bool = False, end: str | None = None
) -> TableBuilder:
    """Reads rows to the end of the file, or up to a line that starts with `end`, which stays."""
    rows, size = lines.measure(len(header))
    if pad and rows * len(header) > MOST_WORDS:  # a table of labels is all kept as text
        raise too_much_text()
    if not pad:
        rows = min(rows, size // len(header) + 100)  # a full row has a delimiter for each cell
    builder = TableBuilder(header, rows, _style(lines, dialect), lines.limits, pad=pad)
    last: list[str] = []
    gaps: set[str] = set()
    singly_until = lines.number + _FIRST_ROWS
    while True:
        if lines.number >= singly_until and len(builder.text_columns) <= _MOST_TEXT_COLUMNS:
            block = lines.take_block()
            if _add_block(builder, block, lines, dialect, gaps, len(last) - len(header)):
                continue
            singly_until = lines.number
            lines.put_back(*block)
        line = next(lines, None)
        if line is None:
            return builder
        if end and line.lstrip('" ').startswith(end):
            lines.put_back(line)
            return builder
        number = lines.number
        cells = dialect.split(line, lines)
        if line.startswith("#") and len(cells) != len(header):
            cells = [line]
        add_row(builder, cells, number, lines)
        gaps.update(USUAL_GAPS.intersection(cells[1 : len(header)]))
        last = cells if line else last


def add_row(builder: TableBuilder, cells: list[str], number: int, lines: Lines) -> None:
    """Only if the file ends with it does a short row suggest that the file is incomplete."""
    try:
        builder.add(cells, number)
    except DataError as error:
        if len(cells) < len(builder.header) and not lines.peek():
            raise type(error)(f"{error} It is the last row: is the file cut short?") from None
        raise


def _add_block(
    builder: TableBuilder,
    block: list[str],
    lines: Lines,
    dialect: Dialect,
    gaps: set[str],
    extra: int,
) -> bool:
    """Adds the lines just taken in one call of NumPy, if they are all like the rows before them.

    Those rows spelled missing values as `gaps`, and ended in `extra` empty cells.
    """
    places = [place for place, line in enumerate(block, lines.number - len(block) + 1) if line]
    block = list(filter(None, block))
    mark, width, texts = dialect.delimiter, len(builder.header), builder.text_columns
    decimal_comma = builder.style.decimal == ","
    if block and not decimal_comma and (plain := parse_plain_rows(block, mark, texts, width, gaps)):
        builder.add_parsed(*plain, places)
        return True
    text = "\n".join(block) + "\n"
    if not text.strip() or text.count('"') % 2 or (decimal_comma and mark == ","):
        return False
    if extra > 0:
        text = text.replace(mark * extra + "\n", "\n")
    for gap in gaps - {"NaN", "nan"}:
        if gap[-1:].isalpha():  # a number that went on would be an error either way
            text = text.replace(mark + gap, mark + _GAP)
            continue
        for after in (mark, mark, "\n"):  # twice, since neighbouring gaps share a delimiter
            text = text.replace(mark + gap + after, mark + _GAP + after)
    swap = str.maketrans(".,", ",.") if decimal_comma else {}

    # One field for each column of text, and one for each run of numbers between them.
    runs = list(pairwise(sorted({0, width, *texts, *(column + 1 for column in texts)})))
    try:
        parsed = np.loadtxt(
            (text.translate(swap) if swap else text).split("\n"),
            [(str(at), object) if at in texts else (str(at), float, (to - at,)) for at, to in runs],
            comments=None,
            delimiter=None if mark == " " else mark,
            quotechar='"',
            ndmin=1,
        )
    except ValueError:
        return False
    numbers = np.full((len(parsed), width), np.nan)
    for at, to in runs:
        if at not in texts:
            numbers[:, at:to] = parsed[str(at)]
    # A row without any number may be blank or a remark, and an infinity needs its error.
    if len(parsed) != len(block) or np.isinf(numbers).any() or np.isnan(numbers).all(1).any():
        return False
    cells = np.column_stack([parsed[str(at)] for at in texts])
    joined = "".join(cells.flat)
    if swap or _GAP in joined or '"' in joined:  # some cells are no longer as they were written
        for row, line in enumerate(block):
            if len(written := dialect.split(line, lines, more=[])) < width:
                return False
            cells[row] = [written[at] for at in texts]
    builder.add_parsed(numbers, cells.ravel().tolist(), places)
    return True


def _skip_long_preamble(lines: Lines) -> None:
    """Passes over comments and blank lines until the table is in sight."""
    while len(head := lines.peek()) > 2 and all(line[:1] in "#" for line in head[:100]):
        for _ in head[1:100]:  # the last one stays, since it may be the header
            next(lines)


def _rows(head: list[str], dialect: Dialect, lines: Lines) -> tuple[list[list[str]], list[int]]:
    """The first rows, and how many lines each takes, since a quoted cell may run over several."""
    rows: list[list[str]] = []
    spans, rest = [], iter(head)
    for line in rest:
        try:
            cells = dialect.split(line, lines, more=[] if line.startswith("#") else rest)
        except DataError:
            if not rows:
                raise
            break  # reading the body meets it again, and knows the row
        rows.append(cells)
        spans.append(1 + "".join(cells).count("\n"))
    return rows, spans


def find_delimiter(head: list[str]) -> str:
    """The mark that divides most lines into the same number of cells."""
    filled = [line for line in head if line.strip()]
    body = [line for line in filled if not line.lstrip('"').startswith("#")] or filled
    best, best_score = " ", (0, 0)
    for mark in "\t;,|":  # the earlier wins a tie, as in TP53;1,5
        counts = [Dialect(mark).count(line) for line in body]
        marked = [line for line, count in zip(body, counts, strict=True) if count]
        most = 2 * len(marked) >= len(body) or 2 * sum(map(len, marked)) >= sum(map(len, body))
        if not marked or not most or (len(marked) == 1 and len(body) > 1):
            continue
        if mark == "\t":
            return mark
        usual = Counter(filter(None, counts)).most_common(1)[0][0]
        agreeing = sum(count > 0 and usual - 1 <= count <= usual for count in counts)
        score = agreeing, sum(map(resembles_number, marked[-1].split(mark, 200)))
        if score > best_score:
            best, best_score = mark, score
    if best == " " and _is_one_column([line.strip() for line in body]):
        return "\t"  # its cells may hold spaces
    return best


def _is_one_column(lines: list[str]) -> bool:
    """Whether spaces are within the cells, as in a list of classes such as Luminal A."""
    if not all(" " in line or "\t" in line for line in lines[-2:]):
        return True
    # Rows with ids never repeat. A heading of several words could name several columns.
    repeats = len(lines) > 2 and 2 * len(set(lines[1:])) <= len(lines)
    return repeats and (len(lines[0].split()) == 1 or lines[0] in lines[1:])


def _style(lines: Lines, dialect: Dialect) -> NumberStyle:
    head = lines.peek()
    if dialect.delimiter == "," and not any('"' in line for line in head):
        return NumberStyle()
    return number_style([dialect.split(line, lines, more=[]) for line in head], dialect.delimiter)

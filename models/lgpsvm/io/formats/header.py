"""Finding the header among the first rows of a text file or a sheet."""

from collections import Counter
from dataclasses import dataclass

from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.genes import human
from lgpsvm.io import names
from lgpsvm.io.cells import is_missing, resembles_number
from lgpsvm.io.measures import CYCLES, PLAIN, STRANDS, measure_kind
from lgpsvm.io.request import Request, unknown_format
from lgpsvm.io.table import Table
from lgpsvm.notes import Note

Row = list[str]


@dataclass(frozen=True)
class Header:
    cells: Row
    body: int
    """Where the rows under it start."""
    skipped: int = 0
    """Lines of titles and comments above it."""
    above: Row | None = None
    """A row of classes that stands above the samples' ids, and belongs with the body."""
    below: Row | None = None
    """A second row of headings."""
    is_ragged: bool = False

    def describe(self, table: Table) -> Table:
        """Adds to the table what its header showed."""
        table.subheader, table.is_ragged = self.below, self.is_ragged
        if self.skipped:
            text = f"Title or comment lines skipped above the header: {self.skipped:,}."
            table.notes.insert(0, Note(text, "skipped"))
        return table


def find_header(rows: list[Row], request: Request) -> Header:
    """`rows` are the file's first, with any titles, comments and blank rows."""
    lengths = list(map(len, rows))
    rows = [_trimmed(row) for row in rows]
    filled = [place for place, row in enumerate(rows) if row]
    plain = [place for place in filled if not rows[place][0].startswith("#")]
    if not filled:
        raise DataError("The file is empty.")
    if not request.for_labels and (top := qpcr_header(rows)) is not None:
        skipped, under = filled.index(top), rows[top + 1 : top + 2]
        if (
            under
            and len(set(rows[top])) < len(rows[top]) == len(under[0])
            and not any(map(resembles_number, under[0]))
        ):
            return Header(rows[top], top + 2, skipped, below=under[0], is_ragged=True)
        return Header(rows[top], top + 1, skipped, is_ragged=True)
    plain = plain if len(plain) > 1 else filled
    widths = Counter(len(rows[place]) for place in plain)
    width = max(widths, key=lambda width: (widths[width] * width, width))
    if width == 1 and not request.for_labels:
        raise unknown_format("not a table: no comma, tab, semicolon or space divides its rows")

    top = next((place for place in plain if not _is_title(rows, place, width)), plain[0])
    if not request.for_labels and (stacked := _two_rows(rows, plain, top, width)):
        return stacked
    classes = None
    later = next((place for place in plain if place > top and len(rows[place]) >= width - 1), None)
    if later and len(rows[later]) == width and _is_above_header(rows[top], rows[later]):
        repeats = len(rows[top]) == width > len(set(rows[top])) and all(rows[top][-2:])
        classes, top = rows[top] if repeats else None, later
    below = [rows[place] for place in filled if place > top]
    cells, body = rows[top], top + 1
    above = max((place for place in filled if place < top), default=top)
    usual_length = Counter(lengths[place] for place in plain if place > top).most_common(1)
    # The length of a header that the rows overhang. Ids and one field are read alike either way.
    overhung = {n - 1 for n, _ in usual_length if width > 2 or not request.for_labels}
    named = _uncommented(rows[above], width) if above < top else None
    # Split at its spaces, a sentence can have the table's width by chance.
    is_headed = named is not None and rows[above][0] != "#"
    is_data = bool(below) and _is_data(cells, below, is_headed)
    if named:
        heads_ids = names.is_id(named[0]) and cells[0] and not names.is_id(cells[0])
        if request.for_labels and is_headed and cells[0]:
            heads_ids = heads_ids or is_more_of_a_header(named, cells)
        if is_data or (heads_ids and len(cells) == width):
            if lengths[above] in overhung:
                _refuse_shift(named, below)
            return Header(named, top)
    if is_data and not request.for_labels:
        return Header(_stand_in(cells, below), top)
    if len(cells) == width - 1 and _lacks_corner(cells, below):
        cells = ["", *cells]
    elif len(cells) >= width and lengths[top] in overhung:
        _refuse_shift(cells, below)
    return Header(cells, body, filled.index(top) - (classes is not None), classes)


def is_more_of_a_header(comment: Row, under: Row) -> bool:
    """Whether a comment has headings of ids, and the row of text under it has none."""
    # The words of later cells tell nothing: a gene's title may say "protein".
    starts_as_header = names.mentions_id(under[0]) and not any(map(str.isdigit, under[0]))
    is_header = starts_as_header or any(map(names.is_id, under))
    return not is_header and any(map(names.mentions_id, comment))


def unclear_shift(first: str) -> DataError:
    return DataError(
        f"The rows have one cell more than the header, and it is empty, so {quote(first)} could "
        f"head the first column or the second. If it is the first, remove the separator that "
        f"ends each row. If it is the second, as R writes it, start the header with a separator."
    )


def _refuse_shift(header: Row, below: list[Row]) -> None:
    """Rows that end in a delimiter look like R's short header over an empty last column.

    They are taken for the former only if ids head the first column, and no words stand under the
    name of a gene or a sample.
    """
    first = header[0]
    heads_ids = names.is_id(first) or (names.mentions_id(first) and not _is_one_of(first, header))
    if first and not heads_ids:
        raise unclear_shift(first)
    for column, name in enumerate(header[1:30], 1):
        cells = [row[column] for row in below if len(row) > column and not is_missing(row[column])]
        is_text = bool(cells) and not any(map(resembles_number, cells))
        is_fact = names.is_gene_fact(name) or names.mentions_sample_fact(name)
        if first and is_text and not is_fact and _is_one_of(name, header):
            raise unclear_shift(first)


def _is_one_of(name: str, header: Row) -> bool:
    """Whether a heading looks like one of the genes or samples that end the header."""
    is_alike = not name.islower() or not name.isalpha()
    is_alike &= any(names.shape(name) == names.shape(last) for last in set(header[-3:]) - {name})
    return is_alike or names.is_like_gene(name) or names.is_like_sample(name)


def is_long_form(row: Row) -> bool:
    """Whether these are the headings of a table with a row for each sample and gene."""
    tests = names.is_sample_or_patient_id, names.is_target_id
    return len(row) < 100 and all(any(map(test, row)) for test in tests)


def qpcr_header(rows: list[Row]) -> int | None:
    """The row that heads a qPCR export's wells, under whatever the machine wrote about the run."""
    for place, row in enumerate(rows):
        if any(map(resembles_number, row[3:6])):  # the values have begun
            return None
        has_wells = any(names.squashed(cell).startswith("well") for cell in row[:5])
        names_genes = is_long_form(row) or (has_wells and any(map(names.is_qpcr_target, row)))
        if names_genes and CYCLES in map(measure_kind, row):
            return place
    return None


def _two_rows(rows: list[Row], plain: list[int], top: int, width: int) -> Header | None:
    """A header of two rows in which names repeat, but no pair of them: samples over measures."""
    start = plain.index(top)
    for at in range(max(start - 1, 0), min(start + 1, len(plain) - 2)):
        upper, lower = (rows[p] + [""] * (width - len(rows[p])) for p in plain[at : at + 2])
        if len(upper) != len(lower) or len(set(upper[1:]) - {""}) < 2:
            continue
        if any(names.is_sample_fact(row[0]) and not names.is_id(row[0]) for row in (upper, lower)):
            continue  # a row of classes or batches
        if any(map(resembles_number, lower)) or (at < start and not _is_spread(upper, lower)):
            continue
        # A merged cell is written once, over the first of its columns.
        for column in range(1, len(upper)):
            upper[column] = upper[column] or upper[column - 1]
        pairs = [pair for pair in zip(upper[1:], lower[1:], strict=True) if pair[1]]
        repeats = all(len(set(row)) <= len(pairs) * 3 / 4 for row in zip(*pairs, strict=True))
        if len(pairs) > 3 and repeats and len(set(pairs)) == len(pairs):
            first = upper[0] if upper[0] and not names.is_gene_id(lower[0]) else lower[0]
            cells = [first, *(a or b for a, b in zip(upper[1:], lower[1:], strict=True))]
            return Header(cells, plain[at + 1] + 1, at, below=lower)
    return None


def _is_spread(upper: Row, lower: Row) -> bool:
    """Whether a sparse row is merged cells over measures or samples, and not a title."""
    return any(map(measure_kind, {*upper, *lower}))


def _trimmed(row: Row) -> Row:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_title(rows: list[Row], place: int, width: int) -> bool:
    row = rows[place]
    if len(row) == 1 and width == 2:
        # R heads a single column with a single name. A title has the real header under it.
        second = [later[1] for later in rows[place + 1 :] if len(later) > 1]
        return bool(second) and not resembles_number(second[0]) and second[0] not in second[1:]
    count = len(row) - row.count("")
    return count * 2 < width or (count == 1 and width > 2) or len(row) == 2 < width - 1


def _is_above_header(row: Row, under: Row) -> bool:
    """Whether the row under this one is more of a header: it starts like one, and names things."""
    # A title may hold the separator, and the header under it may have an empty corner.
    titled = not under[0] and (len(row) < len(under) - 1 or " " in row[0])
    starts_like_header = titled or names.is_id(under[0])
    if not starts_like_header or names.is_id(row[0]) or any(map(resembles_number, under)):
        return False
    return len(set(under)) == len(under) and bool(row[0] or len(set(row)) < len(row))


def _is_data(row: Row, below: list[Row], is_headed: bool) -> bool:
    """Whether the first row is values, as opposed to genes or samples that are named by number.

    `is_headed` says that a comment above it could be the header.
    """
    first = below[0][0]
    like_genes = [names.is_like_gene(cell) for cell in (first, *row[:2])]
    if like_genes == [True, True, False] and names.shape(row[0]) == names.shape(first):
        return True
    if names.is_count_summary(row[0]) or (
        names.is_count_summary(first) and len(set(row)) == 2 < len(row)
    ):
        return True
    if (
        not row[0]
        or len(row) != len(below[0])
        or any(map(names.is_sample_fact, row[:2] + row[-1:]))
    ):
        return False
    pairs = list(zip(row[1:500], below[0][1:500], strict=True))
    numbers = [cell for cell, under in pairs if resembles_number(under) and not is_missing(cell)]
    if not numbers or not all(map(resembles_number, numbers)) or names.is_id(row[0]):
        return False
    if not all(map(str.isdigit, numbers)):
        return True
    if len(row) == 2 and any(map(str.isdigit, row[0])):
        return True  # sorted symbols start with odd ones, such as 5S_rRNA
    if not all(under.isdigit() for cell, under in pairs if resembles_number(under)):
        return False  # whole numbers above decimals
    whole = [int(cell[:18]) for cell in numbers]
    rises = whole == sorted(set(whole))  # as numbered names do, and a few counts may by chance
    is_numbering = rises and (len(whole) > 5 or whole[-1] - whole[0] == len(whole) - 1 > 0)
    if row[0].isdigit():
        return not rises or (is_headed and not is_numbering)
    if names.shape(row[0]) in {names.shape(under[0]) for under in below}:
        return True
    repeats = len(set(whole)) < 0.9 * len(whole)
    return not is_numbering and (is_headed or repeats or _names_a_gene(row[0]))


def _names_a_gene(name: str) -> bool:
    """As 5S_rRNA and Xist do, and headings such as Tag, V1 and log2 TPM do not."""
    if len(name) < 3 or " " in name or measure_kind(name):
        return False
    if names.is_like_gene(name) or (any(map(str.isdigit, name)) and not names.mentions_id(name)):
        return True
    return name.upper() in human.load_table()[human.SYMBOL]


def _uncommented(row: Row, width: int) -> Row | None:
    """NumPy, BIOM and BED files write the header as a comment."""
    cells = [row[0].lstrip("# "), *row[1:]]
    if len(cells) == width + 1 and not cells[0]:
        cells = cells[1:]
    return cells if row[0].startswith("#") and len(cells) == width else None


def _stand_in(row: Row, below: list[Row]) -> Row:
    """HTSeq and STAR write one sample without a header."""
    width = max(len(row), len(below[0]))
    numbers = [resembles_number(cell) for cell in below[0][1:]]
    if names.is_count_summary(row[0]) and numbers == [True] * len(STRANDS):
        return ["gene", *STRANDS]
    if not any(numbers[:-1]) and not any(map(resembles_number, row[1 : width - 1])):
        are_counts = all(under[-1].isdigit() for under in below if len(under) == width)
        attributes = [f"column {number}" for number in range(2, width)]
        return ["name" if attributes else "gene", *attributes, "counts" if are_counts else PLAIN]
    raise DataError(
        f"The first row, which starts {quote_some(row[:2])}, holds values. "
        f"Add a header that names the samples or the genes. If this is the header, write gene or "
        f"sample in its first cell."
    )


def _lacks_corner(header: Row, below: list[Row]) -> bool:
    """R leaves out the heading over its row names. A header can also simply lack a name."""
    if not names.is_id(header[0]):
        return True
    counted = all(row[0].isdigit() for row in below)
    second = [row[1] for row in below if len(row) > 1]
    return counted or (len(set(second)) == len(second) and not any(map(resembles_number, second)))

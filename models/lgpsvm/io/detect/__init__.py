"""Finds the matrix in a table.

`ids` finds the columns of names, and `long_form` pivots a table that has a row for each value.
`orientation` settles which way the table lies, `annotation` which of its lines hold no values, and
`measure_lines` which line to take where a sample has several.
"""

from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from lgpsvm.cleaning.columns import gather
from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.io import names
from lgpsvm.io.cells import is_missing
from lgpsvm.io.detect.annotation import Axis, about_genes, about_samples
from lgpsvm.io.detect.ids import Hints, IdColumns
from lgpsvm.io.detect.long_form import pivoted
from lgpsvm.io.detect.measure_lines import sample_lines
from lgpsvm.io.detect.orientation import find_orientation
from lgpsvm.io.measures import CYCLES, PLAIN, STRANDS, is_difference, measure_kind, turn_cycles
from lgpsvm.io.request import Request
from lgpsvm.io.same_layout import Places
from lgpsvm.io.size import MOST_WORDS, check_matrix, too_much_text
from lgpsvm.io.table import Fields, Matrix, Table, add_field
from lgpsvm.notes import Note
from lgpsvm.options import Orientation


@dataclass
class Layout:
    """Which of a table's rows and columns hold values."""

    orientation: Orientation
    samples: dict[int, str]
    """The line and the name of each."""
    genes: dict[int, str]
    has_ids: bool = True
    id_column: int | None = None
    measures: dict[str, int] = field(default_factory=dict)
    """For a file of one sample, the line of each measure."""


def find_matrix(table: Table, request: Request, hints: Hints) -> Matrix:
    """What is found about the samples and the genes is added to `table` on the way."""
    if not len(table.numbers):
        raise DataError("There is a header, but no rows under it.")
    if table.orientation and hints.options.orientation not in (None, table.orientation):
        raise DataError(f"{table.format} is always {table.orientation}. Leave out orientation.")
    hints = replace(hints, declared_label=table.fields.label)
    if CYCLES in map(measure_kind, (request.measure, request.preferred_measure)):
        table.mark_undetected()
    if not table.frame:
        ids = IdColumns(table, hints)
        table = pivoted(ids, hints, request) or table
    if table.frame:
        layout = _declared_layout(table, hints)
    else:
        layout = _detected_layout(ids, request, hints)
    return _with_measure(_matrix(table, layout, request, hints), request)


def _declared_layout(table: Table, hints: Hints) -> Layout:
    assert table.frame and table.orientation
    top, left = table.frame
    rows = dict(list(enumerate(table.row_names or [""] * len(table.numbers)))[top:])
    columns = dict(list(enumerate(table.header))[left:])
    samples, genes = (rows, columns) if table.orientation == "samples_in_rows" else (columns, rows)
    for column in range(1, left):
        add_field(table.gene_fields, table.header[column], table.column(column)[top:])
    if hints.known and table.gene_fields:
        choices = [list(genes.values()), *table.gene_fields.values()]
        genes = dict(zip(genes, choices[hints.known.best(*choices) or 0], strict=True))
    return Layout(table.orientation, samples, genes, samples is columns or bool(table.row_names))


def _detected_layout(ids: IdColumns, request: Request, hints: Hints) -> Layout:
    table = ids.table
    orientation = hints.options.orientation or table.orientation or find_orientation(ids, hints)
    by_sample = orientation == "samples_in_rows"
    id_column, row_names = ids.of_samples() if by_sample else ids.of_genes()
    header, titles = table.header, row_names or [""] * len(table.numbers)
    rows = _without_repeated_headers(table, titles, id_column)
    rows = hints.undropped(rows, titles)
    columns = hints.undropped([c for c in range(len(header)) if c != id_column], header)

    # In a short table, a few rows of words would make every column look like words.
    plain = [r for r in rows[:20] if not (hints.asks(titles[r]) or names.is_sample_fact(titles[r]))]
    across = Axis(table, "columns", header, columns, plain + rows[20:], titles)
    unheaded = {c for c in across.lines if c < (id_column or 0) and not header[c]}
    if by_sample:
        gene_axis, odd_genes = across, about_samples(across, hints) | unheaded
        columns = [column for column in across.lines if column not in odd_genes]
        sample_axis = Axis(table, "rows", titles, rows, columns, header)
        taken = sample_lines(table, sample_axis, about_genes(sample_axis, hints), request)
    else:
        sample_axis = across
        taken = sample_lines(table, across, about_genes(across, hints) | unheaded, request)
        if taken.measures and not table.sample and id_column is not None:
            ids.check_one_sample(id_column)
        if measure_kind(table.measure) == CYCLES:
            table.mark_undetected()
        gene_axis = Axis(table, "rows", titles, rows, list(taken.samples), header)
        if taken.measures and measure_kind(table.measure) != PLAIN:
            # A quantifier lists nothing but genes, though a spreadsheet may add their total.
            odd_genes = {line for line in gene_axis.lines[-3:] if names.is_total(titles[line])}
        else:
            odd_genes = about_samples(gene_axis, hints)
    genes = {line: gene_axis.names[line] for line in gene_axis.lines if line not in odd_genes}

    _note_annotation(table, sample_axis, taken.annotation, hints)
    _note_annotation(table, gene_axis, odd_genes, hints)
    id_columns = {id_column} if by_sample and id_column is not None else set()
    _keep_fields(table.fields.cells, gene_axis, odd_genes | id_columns, list(taken.samples))
    gene_names = {line for line in taken.annotation if names.is_gene_name(sample_axis.names[line])}
    _keep_fields(table.gene_fields, sample_axis, gene_names, list(genes))
    has_ids = bool(row_names) or not by_sample
    return Layout(orientation, taken.samples, genes, has_ids, id_column, taken.measures)


def _without_repeated_headers(table: Table, titles: list[str], id_column: int | None) -> list[int]:
    corner = "" if id_column is None else table.header[id_column]
    rows = [
        row
        for row, name in enumerate(titles)
        if name != corner or not corner or table.row(row) != table.header
    ]
    if repeats := len(titles) - len(rows):
        table.notes.append(Note(f"Repeats of the header skipped: {repeats:,}.", "skipped"))
    return rows


def _note_annotation(table: Table, axis: Axis, lines: set[int], hints: Hints) -> None:
    found = dict.fromkeys(axis.names[line] for line in sorted(lines))
    if shown := [name for name in found if name and not (hints.asks(name) or names.is_class(name))]:
        text = f"{axis.kind.title()} read as annotation, not as values: {quote_some(shown, 12)}."
        table.notes.append(Note(text, "annotation"))


def _keep_fields(fields: Fields, axis: Axis, lines: set[int], places: list[int]) -> None:
    if len(lines) * len(places) > MOST_WORDS:
        raise too_much_text()
    for line in sorted(lines):
        cells = axis.all_cells(line)
        name = axis.names[line] or f"{axis.kind.removesuffix('s')} {line + 1}"
        add_field(fields, name, [cells[place] for place in places])


def _matrix(table: Table, layout: Layout, request: Request, hints: Hints) -> Matrix:
    by_sample = layout.orientation == "samples_in_rows"
    samples = {line: name for line, name in layout.samples.items() if not hints.drops(name)}
    is_gene = _without_summaries(table, list(layout.genes.values()), hints)
    genes = dict(compress(layout.genes.items(), is_gene))
    if not samples or not genes:
        lack = f"Read as {layout.orientation}, the table has no {'genes' if samples else 'samples'}"
        raise DataError(" ".join([f"{lack}.", *table.notes, "Check the separator and headings."]))
    rows, columns = (samples, genes) if by_sample else (genes, samples)
    table.refuse_words(list(rows), list(columns), rows if layout.has_ids else None)
    check_matrix(len(samples), len(genes), request.limits)
    grid = table.numbers if by_sample else table.numbers.T
    table.fields.file = request.name
    if table.frame and len(samples) < len(layout.samples):
        kept = [line in samples for line in layout.samples]
        table.fields.cells = {n: [*compress(c, kept)] for n, c in table.fields.cells.items()}
    return Matrix(
        gather(grid, np.array(list(samples)), [[line] for line in genes], overwrite=True),
        list(samples.values()) if layout.has_ids else None,
        list(genes.values()),
        table.fields,
        table.format,
        layout.orientation,
        table.notes,
        {
            name: ["" if is_missing(cell) else cell for cell in compress(cells, is_gene)]
            for name, cells in table.gene_fields.items()
        },
        table.measure,
        table.measures,
        places=None if by_sample else _places(table, layout, list(genes)),
    )


def _without_summaries(table: Table, genes: list[str], hints: Hints) -> list[bool]:
    """Which of `genes` stay."""
    summaries = [name for name in genes if names.is_count_summary(name) and not hints.keeps(name)]
    if summaries:
        text = f"Counts of unassigned reads are left out: {quote_some(summaries)}."
        table.notes.append(Note(text, "annotation"))
    unwanted = {*summaries, *(filter(hints.drops, genes) if hints.options.drop_columns else [])}
    return [name not in unwanted for name in genes]


def _places(table: Table, layout: Layout, genes: list[int]) -> Places | None:
    """Where a plain file of one sample has its values, so that its like can be read faster."""
    is_plain = table.format == "delimited text" and not table.fields.cells and not table.subheader
    if not (is_plain and layout.measures and table.measure) or layout.id_column is None:
        return None
    wanted = STRANDS if list(layout.measures) == STRANDS else [table.measure]
    columns = {measure: layout.measures[measure] for measure in wanted}
    top, bottom = table.lines[genes[0]], table.lines[genes[-1]]
    places = Places(top - 1, len(genes), len(table.header), layout.id_column, columns)
    return places if bottom - top + 1 == len(genes) else None


def _with_measure(matrix: Matrix, request: Request) -> Matrix:
    """A file that does not say what it measures is taken at the user's word, or the model's."""
    stated, preferred, assumed = matrix.measure, request.preferred_measure, None
    if not matrix.measures and measure_kind(stated or PLAIN) == PLAIN:
        assumed = preferred if measure_kind(preferred) == CYCLES else None
        matrix.measure = request.measure or assumed
    kind = measure_kind(matrix.measure)
    if kind == CYCLES:
        matrix.values, matrix.places = turn_cycles(matrix.values), None
        matrix.measure = matrix.measure if is_difference(matrix.measure) else CYCLES
        text = "The values are qPCR cycles, read as 40 - Ct. A gene that was not detected is 0."
        if assumed and not request.measure:
            text += " That is assumed from the model. If they are not, set measure to expression."
        matrix.notes.append(Note(text, "measure"))
    if len({kind, measure_kind(preferred)} - {None, PLAIN}) == 2:
        text = f"The values are {quote(matrix.measure)}, but the model knows {quote(preferred)}."
        matrix.notes.append(Note(text, "measure"))
    return matrix

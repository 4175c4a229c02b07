"""Data frames and annotated matrices become the `Table` that their file would give.

R's objects and h5ad files pass through here too. pandas and anndata are never imported.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lgpsvm.cleaning.objects import cells_for, counts_rows, floats_of, index_of, text_of, texts_of
from lgpsvm.errors import DataError
from lgpsvm.io.cells import NumberStyle
from lgpsvm.io.measures import choose_measure, measure_kind
from lgpsvm.io.request import Request
from lgpsvm.io.size import MOST_WORDS, check_matrix, check_table, too_much_text
from lgpsvm.io.table import Fields, SampleFields, Table, TableBuilder, add_field
from lgpsvm.limits import Limits
from lgpsvm.options import Orientation


def is_table(thing: object) -> bool:
    """Whether this is a pandas or polars data frame, or an AnnData."""
    return hasattr(thing, "obs") or (hasattr(thing, "columns") and hasattr(thing, "dtypes"))


def table_of(thing: Any, request: Request) -> Table:
    if not hasattr(thing, "obs"):
        return frame_table("data frame", thing, request.limits)
    if request.for_labels:
        return fields_table("AnnData", texts_of(thing.obs_names), fields_of(thing.obs))
    matrices = {"X": thing.X} | {name: each for name, each in thing.layers.items() if name}
    layers = [name for name, matrix in matrices.items() if matrix is not None]
    notes: list[str] = []
    name = choose_layer(layers + ["raw"] * (thing.raw is not None), request, notes, "X")
    matrix, var = (thing.raw.X, thing.raw.var) if name == "raw" else (matrices[name], thing.var)
    check_matrix(len(thing.obs), len(var), request.limits)
    values = floats_of(matrix[:]).view()
    values.flags.writeable = False  # or reading would reuse the caller's memory
    table = annotated_table("AnnData", values, "samples_in_rows", thing.obs, var)
    return with_layer(table, name, layers, notes)


def choose_layer(layers: list[str], request: Request, notes: list[str], usual: str) -> str:
    """An object's main matrix, unless `measure` or the model's measure names another."""
    if not layers:
        raise DataError("It holds no matrix of values.")
    if len(layers) == 1 and not measure_kind(layers[0]) and measure_kind(request.measure):
        return layers[0]  # the user says what the one matrix holds
    return choose_measure(layers, request, notes, usual if usual in layers else None)


def with_layer(table: Table, name: str, layers: list[str], notes: list[str]) -> Table:
    table.notes[:0] = notes
    if len(layers) > 1 or measure_kind(name) or name == "raw":
        table.measure, table.measures = name, layers
    return table


def annotated_table(
    format: str, values: Any, orientation: Orientation, samples: Any, genes: Any
) -> Table:
    """A matrix with a pandas frame about its samples and one about its genes."""
    rows, columns = (samples, genes) if orientation == "samples_in_rows" else (genes, samples)
    if values.shape != (len(rows), len(columns)):
        raise DataError(
            f"The matrix has the shape {values.shape}, but the file names {len(samples):,} "
            f"samples and {len(genes):,} genes. Save it again."
        )
    table = Table(format, texts_of(columns.index), values, orientation=orientation, frame=(0, 0))
    table.row_names = texts_of(rows.index)
    table.fields, table.gene_fields = SampleFields(fields_of(samples)), fields_of(genes, text=True)
    return table


def fields_of(frame: Any, *, text: bool = False) -> Fields:
    """A pandas frame's columns as text. With `text`, less those of decimals or truth values."""
    columns = [(n, c) for n, c in frame.items() if not text or c.dtype.kind not in "fb"]
    if len(columns) * len(frame) > MOST_WORDS:
        raise too_much_text()
    fields: Fields = {}
    for name, column in columns:
        add_field(fields, text_of(name), texts_of(column))
    return fields


def fields_table(format: str, samples: list[str], fields: Fields) -> Table:
    """What an object says of its samples, to serve as a labels file."""
    cells = {"sample": samples} | {name: own for name, own in fields.items() if name != "sample"}
    return Table(format, [], np.empty((len(samples), 0)), fields=SampleFields(cells))


def frame_table(format: str, frame: Any, limits: Limits, *, with_index: bool = True) -> Table:
    """A pandas or polars frame, with any index as its first columns."""
    check_table(len(frame), len(frame.columns), limits)
    if any(isinstance(name, tuple) for name in frame.columns):
        raise DataError("The frame has several levels of column names. Keep one.")
    if hasattr(frame, "iloc"):
        index = frame.index
        levels = index.nlevels * with_index
        texts = {level: index.get_level_values(level) for level in range(levels)}
        header = texts_of([*index.names[:levels], *frame.columns])
        numeric = np.array([dtype.kind in "fiu" for dtype in frame.dtypes], bool)
        numbers = floats_of(frame if numeric.all() else frame.iloc[:, numeric])
        texts |= {levels + c: frame.iloc[:, c] for c in np.flatnonzero(~numeric).tolist()}
    else:
        header, series = list(frame.columns), frame.get_columns()
        texts = {c: each.to_list() for c, each in enumerate(series) if not each.dtype.is_numeric()}
        numbers = frame.drop([header[c] for c in texts]).to_numpy()
    return columns_table(format, header, numbers, texts, limits)


def columns_table(
    format: str, header: list[str], numbers: Any, texts: Mapping[int, Sequence[Any]], limits: Limits
) -> Table:
    """The columns at the places in `texts` are read as a file's cells. `numbers` has the rest."""
    rows = max([len(numbers), *map(len, texts.values())])
    builder = TableBuilder(header, rows, NumberStyle(), limits)
    if numeric := [column for column in range(len(header)) if column not in texts]:
        builder.numbers[:, numeric] = numbers
    cells = {column: texts_of(texts[column]) for column in sorted(texts)}
    for row in range(rows):
        builder.new_rows([row + 1])
        for column, own in cells.items():
            builder.numbers[row, column] = builder.read_cell(row, column, own[row])
    return builder.finish(format)


def labels_table(labels: Any, data: Any) -> Table:
    """A series or a mapping from sample to class, or an array of classes in the samples' order."""
    is_mapping = isinstance(labels, Mapping)
    cells = texts_of(labels.values() if is_mapping else labels)
    index = texts_of(labels.keys()) if is_mapping else index_of(labels)
    rows = index_of(data) or []
    is_alike = not is_mapping and len(cells) == len(rows)
    if index and is_alike and (counts_rows(index) or not set(index).isdisjoint(rows)):
        # The frame's index orders the labels, whichever column names its samples.
        index, cells = None, cells_for(labels, "labels", rows)
    columns = {"label": cells} if index is None else {"sample": index, "label": cells}
    table = Table("series", [], np.empty((len(cells), 0)))
    table.fields = SampleFields(columns, label="label")
    return table

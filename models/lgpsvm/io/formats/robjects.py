"""R's .rds and .RData, parsed by rdata, which runs none of R's code. See `isolated`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from types import SimpleNamespace
from typing import IO, Any

import numpy as np
import pandas as pd
from rdata.conversion import SimpleConverter
from rdata.parser import RObject, parse_data
from scipy import sparse

from lgpsvm.cleaning.objects import floats_of, texts_of
from lgpsvm.errors import DataError, LimitError, quote, quote_some
from lgpsvm.io.archives import unpacked
from lgpsvm.io.measures import measure_kind
from lgpsvm.io.memory import (
    annotated_table,
    choose_layer,
    columns_table,
    fields_of,
    fields_table,
    frame_table,
    with_layer,
)
from lgpsvm.io.request import Request, unknown_format
from lgpsvm.io.size import MOST_TEXT, check_matrix, check_table
from lgpsvm.io.table import Table
from lgpsvm.notes import Note

_FORMAT = "R object"
_CODE = ("CLO", "LANG", "PROM", "BCODE", "BUILTIN", "SPECIAL", "EXPR", "EXTPTR", "WEAKREF")
_BLOCK = 1 << 20
_BYTES_PER_VALUE = 16
_VAST = (1 << 50,)
"""The shape that a container counts as having, so that it goes before any loose matrix."""
_GROWTH = 40
"""rdata makes several Python objects of each of R's strings, which takes memory and time."""


class _DataConverter(SimpleConverter):
    """Passes over R's code, which rdata cannot always convert and DESeq2's objects hold."""

    def _convert_next(self, data: Any) -> Any:
        is_code = isinstance(data, RObject) and data.info.type.name in _CODE
        return None if is_code else super()._convert_next(data)


def read(file: IO[bytes], request: Request, allow: Callable[[int], None]) -> Table:
    content = unpacked(file)
    start = content.read(4)
    if not start.startswith((b"RDX", b"X\n")):
        raise unknown_format("compressed with bzip2 or xz, but not by R")
    size, most = 0, _BYTES_PER_VALUE * request.limits.values + MOST_TEXT
    while block := content.read(_BLOCK):
        allow(_BLOCK + 10 * size)
        if (size := size + len(block)) > most:
            raise LimitError(f"It unpacks to over {most >> 20:,} MiB. Save only the matrix.")
    allow(4 * size + _GROWTH * min(size, MOST_TEXT // 4))
    content.seek(0)
    extension = ".rda" if start.startswith(b"RDX") else ".rds"
    try:
        parsed = parse_data(content.read(), extension=extension)
    except (ValueError, NotImplementedError) as error:
        raise _unparsed() from error
    thing = _DataConverter(default_encoding="utf_8").convert(parsed)
    if isinstance(thing, Mapping):
        return _of_several({str(name): each for name, each in thing.items()}, request)
    return _of_one(thing, request)


def _of_one(thing: Any, request: Request) -> Table:
    if isinstance(thing, pd.DataFrame):
        return frame_table(_FORMAT, thing, request.limits, with_index=_is_named(thing))
    if shape := _shape(thing):
        check_table(shape[0], shape[1], request.limits)
        rows, columns = _dimnames(thing)
        if not columns:
            raise DataError("The matrix has no colnames. Name its rows and columns, and save it.")
        header, texts = (["", *columns], {0: rows}) if rows else (columns, {})
        return columns_table(_FORMAT, header, _values(thing), texts, request.limits)
    if parts := _container(thing):
        return _of_container(*parts, request)
    raise _not_a_matrix()


def _of_several(things: dict[str, Any], request: Request) -> Table:
    """A workspace or a list, such as edgeR's: its matrix, with any frame that names its samples."""
    frames = {name: each for name, each in things.items() if isinstance(each, pd.DataFrame)}
    tables = {name: each for name, each in things.items() if _shape(each) or _container(each)}
    if frames and request.for_labels and not any(map(_container, tables.values())):
        return _of_one(min(frames.values(), key=lambda frame: frame.size), request)
    # A frame whose rows are another table's lines describes that table.
    lines = [sorted(names) for each in tables.values() if _shape(each) for names in _dimnames(each)]
    tables |= {n: f for n, f in frames.items() if sorted(texts_of(f.index)) not in lines}
    if not tables:
        nested = [each for each in things.values() if isinstance(each, Mapping)]
        if len(nested) != 1:
            raise _not_a_matrix()
        return _of_several({str(name): each for name, each in nested[0].items()}, request)
    sizes = {
        name: np.prod(_shape(each) or getattr(each, "shape", _VAST))
        for name, each in tables.items()
    }
    rivals = [name for name in tables if 2 * sizes[name] >= max(sizes.values())]
    name, notes = rivals[0], list[str]()
    if request.measure in tables:
        name, request = str(request.measure), replace(request, measure=None)
    elif len(list(filter(measure_kind, rivals))) > 1:  # as in tximport's list
        name, request = choose_layer(rivals, request, notes, ""), replace(request, measure=None)
    elif rivals[1:]:
        raise DataError(f"It holds several tables. Set measure to one of {quote_some(rivals, 12)}.")
    thing = tables[name]
    rows, columns = _dimnames(thing) if _shape(thing) else ([], [])
    frames.pop(name, None)
    samples, genes = (_frame_about(names, frames.values()) for names in (columns, rows))
    if rows and len(samples.columns):
        table = _of_container({name: thing}, samples, genes, replace(request, measure=None))
    else:
        table = _of_one(thing, request)
    if not table.measure and measure_kind(name):
        table.measure = name
    table.notes += notes
    if not notes and tables.keys() - {name} - frames.keys():
        table.notes.append(Note(f"Of the objects in the file, {quote(name)} is read.", "measure"))
    return table


def _is_named(frame: Any) -> bool:
    """R numbers the rows that have no names."""
    return not frame.index.equals(pd.RangeIndex(1, len(frame) + 1))


def _frame_about(names: list[str], frames: Iterable[Any]) -> Any:
    """The first frame whose rows are `names`, in their order, or else one without columns."""
    about = (f.loc[names] for f in frames if names and sorted(texts_of(f.index)) == sorted(names))
    return next(about, pd.DataFrame(index=names))


def _of_container(assays: dict[str, Any], samples: Any, genes: Any, request: Request) -> Table:
    if request.for_labels:
        return fields_table(_FORMAT, texts_of(samples.index), fields_of(samples))
    names, notes = [name for name, assay in assays.items() if _shape(assay)], list[str]()
    # The first assay is the one that Bioconductor's own functions take.
    name = choose_layer(names, request, notes, "exprs" if "exprs" in names else [*names, ""][0])
    if isinstance(genes.index, pd.RangeIndex):
        raise DataError("The object does not name its genes. Set its rownames, and save it again.")
    rows, columns = _shape(assays[name])
    check_matrix(columns, rows, request.limits)
    table = annotated_table(_FORMAT, _values(assays[name]), "genes_in_rows", samples, genes)
    return with_layer(table, name, names, notes)


def _container(thing: Any) -> tuple[dict[str, Any], Any, Any] | None:
    """The assays, samples and genes of an ExpressionSet, a SummarizedExperiment or their kin."""
    if (assays := _slot(thing, "assayData")) is not None:
        return dict(assays), thing.phenoData.data, thing.featureData.data
    if _slot(thing, "assays") is None or _slot(thing, "colData") is None:
        return None
    if (assays := _slot(thing, "assays", "data", "listData")) is None:
        raise _unparsed()
    if not isinstance(assays, Mapping):
        assays = {f"assay {number}": each for number, each in enumerate(assays, 1)}
    names = (
        _slot(thing, *path, "NAMES")
        for path in ((), ("rowRanges", "ranges"), ("rowRanges", "partitioning"))
    )
    about = _slot(thing, "rowRanges", "elementMetadata") or thing.elementMetadata
    genes = _data_frame(about, next((each for each in names if each is not None), None))
    return dict(assays), _data_frame(thing.colData, _slot(thing.colData, "rownames")), genes


def _data_frame(frame: Any, names: Any) -> Any:
    """Bioconductor's DataFrame, less any columns that are lists or tables themselves."""
    columns = frame.listData if isinstance(frame.listData, Mapping) else {}
    plain = {n: texts_of(c) for n, c in columns.items() if getattr(c, "ndim", 0) == 1}
    return pd.DataFrame(plain, pd.RangeIndex(1, frame.nrows[0] + 1) if names is None else names)


def _slot(thing: Any, *path: str) -> Any:
    """A slot of an S4 object, or of one of its slots. None if it is absent or NULL."""
    for name in path:
        thing = vars(thing).get(name) if isinstance(thing, SimpleNamespace) else None
    return None if isinstance(thing, str) else thing


def _shape(thing: Any) -> tuple[int, ...]:
    """The rows and columns of a numeric matrix or data frame. Empty for anything else."""
    if texts_of(_slot(thing, "class") if _slot(thing, "Dim") is not None else []) == ["dgCMatrix"]:
        return tuple(thing.Dim.tolist())
    if isinstance(thing, pd.DataFrame):
        return thing.shape if all(dtype.kind in "fiu" for dtype in thing.dtypes) else ()
    is_matrix = getattr(thing, "ndim", 0) == 2
    return tuple(thing.shape) if is_matrix and thing.dtype.kind in "fiu" else ()


def _dimnames(matrix: Any) -> tuple[list[str], list[str]]:
    if isinstance(matrix, pd.DataFrame):
        names = [matrix.index if _is_named(matrix) else None, matrix.columns]
    elif isinstance(matrix, SimpleNamespace):
        given = matrix.Dimnames
        names = list(given.values() if isinstance(given, Mapping) else given)
    else:
        coords = getattr(matrix, "coords", {})
        names = [coords[d].values if d in coords else None for d in getattr(matrix, "dims", "rc")]
    rows, columns = ([] if each is None else texts_of(each) for each in names)
    return rows, columns


def _values(matrix: Any) -> Any:
    if isinstance(matrix, SimpleNamespace):
        matrix = sparse.csc_array((matrix.x, matrix.i, matrix.p), _shape(matrix))
    return floats_of(matrix)


def _unparsed() -> DataError:
    return DataError(
        "The R object is damaged, or holds compiled functions, as a SummarizedExperiment from "
        "before 2020 does. In R, save just the matrix, or updateObject(x), with saveRDS."
    )


def _not_a_matrix() -> DataError:
    return DataError(
        "It holds no matrix, data frame, ExpressionSet or SummarizedExperiment. "
        "Save one of those with saveRDS."
    )

"""AnnData's h5ad, read with h5py. This runs in a child process: see `isolated`.

The anndata package would load pandas, follow links to other files and allocate any declared shape.
"""

from collections.abc import Callable
from typing import IO, Any

import h5py
import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.errors import DataError, quote
from lgpsvm.io.cells import number_text
from lgpsvm.io.formats.request import Request, unknown_format
from lgpsvm.io.size import MOST_WORDS, check_matrix, check_table, too_much_text
from lgpsvm.io.table import Fields, SampleFields, Table

_STEP = 1 << 20
"""Stored values of a sparse matrix read at a time."""


def read(file: IO[bytes], request: Request, allow: Callable[[int], None]) -> Table:
    with h5py.File(file, "r") as root:
        obs, var, matrix = (_child(root, name) for name in ("obs", "var", "X"))
        if obs is None or var is None:
            raise unknown_format("HDF5, but not AnnData's h5ad")
        if not isinstance(obs, h5py.Group):
            raise DataError("The file is from anndata 0.6 or older. Save it with a newer one.")
        samples, genes = _length(obs), _length(var)
        check_table(samples, 0 if request.for_labels else genes, request.limits)
        if request.for_labels:
            ids = {"sample": _index(obs, samples)}
            fields = SampleFields(ids | _fields(obs, samples))
            return Table("h5ad", [], np.empty((samples, 0)), fields=fields)
        if matrix is None:
            raise DataError("The file has no X. Copy the layer that holds the values to X.")
        shape = _shape(matrix)
        check_table(*shape, request.limits)
        check_matrix(*shape, request.limits)
        if shape != (samples, genes):
            raise DataError(
                f"X is {shape[0]:,} by {shape[1]:,}, but the file names {samples:,} samples and "
                f"{genes:,} genes. Save it again."
            )
        allow(8 * samples * genes + 500 * (samples + genes))
        table = Table("h5ad", _index(var, genes), _values(matrix, shape))
        table.orientation, table.frame = "samples_in_rows", (0, 0)
        table.row_names, table.fields.cells = _index(obs, samples), _fields(obs, samples)
        if any(
            isinstance(extra := _child(root, name), h5py.Group) and len(extra)
            for name in ("raw", "layers")
        ):
            table.notes.append("The values are those of X, not of raw or of a layer.")
        return table


def _child(group: Any, name: str) -> Any:
    """A member that is stored in this file itself, or None."""
    link = None if "/" in name or not name else group.get(name, getlink=True)
    if link is None:
        return None
    member = group[name] if isinstance(link, h5py.HardLink) else None
    if member is None or (
        isinstance(member, h5py.Dataset) and (member.external or member.is_virtual)
    ):
        raise DataError(
            f"{quote(name)} is a link or is stored in another file, which is not followed. "
            f"Save the data in one h5ad file."
        )
    return member


def _length(frame: Any) -> int:
    index = _child(frame, _decoded(frame.attrs["_index"]))
    if isinstance(index, h5py.Group):
        index = _child(index, "codes" if "codes" in index else "values")
    return int(index.shape[0])


def _index(frame: Any, length: int) -> list[str]:
    cells = _column(frame, _decoded(frame.attrs["_index"]), length)
    if cells is None:
        raise DataError(f"The names in {frame.name[1:]} cannot be read. Save the file again.")
    return cells


def _fields(frame: Any, length: int) -> Fields:
    names = [_decoded(name) for name in frame.attrs.get("column-order", [])]
    if len(names) * length > 10 * MOST_WORDS:
        raise too_much_text()
    columns = {name: _column(frame, name, length) for name in names}
    return {name: cells for name, cells in columns.items() if cells is not None}


def _column(frame: Any, name: str, length: int) -> list[str] | None:
    """A column as text, whether plain, categorical or nullable. None for any other kind."""
    member = _child(frame, name)
    if isinstance(member, h5py.Group):
        codes = _child(member, "codes")
        categories = None if codes is None else _column(member, "categories", -1)
        values, mask = _child(member, "values"), _child(member, "mask")
    else:  # anndata 0.7 kept the categories apart
        store = _child(frame, "__categories")
        categories = None if store is None else _column(store, name, -1)
        codes, values, mask = member, member, None
    stored = values if categories is None else codes
    if stored is None or stored.ndim != 1 or length not in (-1, len(stored)):
        return None
    if len(stored) > MOST_WORDS:
        raise too_much_text()
    cells = stored[()].tolist()
    if categories is not None:
        return [categories[code] if code >= 0 else "" for code in cells]
    gaps = [False] * len(cells) if mask is None else mask[: len(cells)].tolist()
    return ["" if gap else _decoded(cell) for cell, gap in zip(cells, gaps, strict=True)]


def _decoded(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return number_text(cell) if isinstance(cell, float) else str(cell)


def _shape(matrix: Any) -> tuple[int, int]:
    rows, columns = matrix.shape if isinstance(matrix, h5py.Dataset) else matrix.attrs["shape"]
    return int(rows), int(columns)


def _values(matrix: Any, shape: tuple[int, int]) -> Floats:
    values = np.zeros(shape)
    if isinstance(matrix, h5py.Dataset):
        if values.size and not matrix.id.get_storage_size():
            raise DataError("X has a shape, but no values were ever written to it.")
        if values.size:
            matrix.read_direct(values)
        return values
    kind = _decoded(matrix.attrs["encoding-type"])
    lines = {"csr_matrix": values, "csc_matrix": values.T}[kind]
    data, indices, pointers = (_child(matrix, name) for name in ("data", "indices", "indptr"))
    starts = pointers[: len(lines) + 2].astype(np.int64)
    broken = DataError("The sparse matrix X contradicts itself. Save the file again.")
    if len(starts) != len(lines) + 1 or starts[0] or (np.diff(starts) < 0).any():
        raise broken
    if starts[-1] > min(len(data), len(indices), values.size):
        raise broken
    for start in range(0, starts[-1], _STEP):
        stop = min(start + _STEP, starts[-1])
        line = np.searchsorted(starts, np.arange(start, stop), side="right") - 1
        place = indices[start:stop]
        if place.min() < 0 or place.max() >= lines.shape[1]:
            raise broken
        np.add.at(lines, (line, place), data[start:stop].astype(float))
    return values

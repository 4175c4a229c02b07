"""AnnData's h5ad. This runs in a child process: see `isolated`.

anndata decodes each element. Only those that are needed are read, after their size is checked.
"""

from collections.abc import Callable
from typing import IO, Any

import h5py
import hdf5plugin  # noqa: F401  (registers zstd and the other filters that anndata can write)
import pandas as pd
from anndata.io import read_elem

from lgpsvm.cleaning.objects import floats_of, texts_of
from lgpsvm.errors import DataError, quote
from lgpsvm.io.memory import annotated_table, choose_layer, fields_of, fields_table, with_layer
from lgpsvm.io.request import Request, unknown_format
from lgpsvm.io.size import check_matrix, check_table
from lgpsvm.io.table import Table

_BYTES_PER_VALUE = 24
"""As stored, with a sparse matrix's indices, and as a double."""
_BYTES_PER_NAME = 2000


def read(file: IO[bytes], request: Request, allow: Callable[[int], None]) -> Table:
    with h5py.File(file, "r") as root:
        _refuse_links(root)
        if "obs" not in root or "var" not in root:
            raise unknown_format("HDF5, but not AnnData's h5ad")
        if not isinstance(root["obs"], h5py.Group):
            raise DataError("The file is from anndata 0.6 or older. Save it with a newer one.")
        if request.for_labels:
            obs = _frame(root["obs"])
            return fields_table("h5ad", texts_of(obs.index), fields_of(obs))

        layers = {"X": root.get("X")} | _layers(root) | {"raw": root.get("raw/X")}
        names = [name for name, matrix in layers.items() if _is_matrix(matrix)]
        notes: list[str] = []
        name = choose_layer(names, request, notes, "X")
        matrix = layers[name]
        rows, columns = map(int, getattr(matrix, "shape", None) or matrix.attrs["shape"])
        check_table(rows, columns, request.limits)
        check_matrix(rows, columns, request.limits)
        allow(_BYTES_PER_VALUE * rows * columns + _BYTES_PER_NAME * (rows + columns))
        obs, var = _frame(root["obs"]), _frame(root["raw/var" if name == "raw" else "var"])
        table = annotated_table("h5ad", _values(matrix), "samples_in_rows", obs, var)
        return with_layer(table, name, names, notes)


def _refuse_links(root: Any) -> None:
    """HDF5 can point at any other file on this machine, and anndata would follow."""

    def leads_away(name: str, link: object) -> str | None:
        member = root[name] if isinstance(link, h5py.HardLink) else None
        is_stored_away = isinstance(member, h5py.Dataset) and (member.external or member.is_virtual)
        return name if member is None or is_stored_away else None

    if name := root.visititems_links(leads_away):
        raise DataError(
            f"{quote(name)} is a link or is stored in another file, which is not followed. "
            f"Save the data in one h5ad file."
        )


def _layers(root: Any) -> dict[str, Any]:
    group = root.get("layers", {})
    if group and group.attrs.get("encoding-version") == "0.2.0":  # anndata 0.14 numbers them
        return {name: group[f"item_{n}"] for n, name in enumerate(read_elem(group["keys"]))}
    return dict(group)


def _is_matrix(element: Any) -> bool:
    return element is not None and element.attrs.get("encoding-type") != "null"


def _frame(group: Any) -> Any:
    if "df:index" not in group.attrs:
        return read_elem(group)
    # anndata 0.14 numbers the columns, and the releases that run on Python 3.11 do not know that.
    names = read_elem(group["columns"])
    columns = {place: read_elem(group[f"column_{place}"]) for place in range(len(names))}
    index = columns.pop(int(group.attrs["df:index"]))
    return pd.DataFrame({names[place]: cells for place, cells in columns.items()}, pd.Index(index))


def _values(element: Any) -> Any:
    if isinstance(element, h5py.Dataset) and element.size and not element.id.get_storage_size():
        raise DataError("The matrix has a shape, but no values were ever written to it.")
    return floats_of(read_elem(element))

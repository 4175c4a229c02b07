"""Arrays, series and data frames become plain floats and text, without importing pandas."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.errors import DataError, quote, quote_some


def text_of(cell: Any) -> str:
    """A name or a class as a file would hold it: 1 for 1.0, and nothing for any kind of gap."""
    if isinstance(cell, str):
        return str(cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    # NaN and NaT differ from themselves, and a comparison with pandas' NA gives no boolean.
    differs = cell != cell
    if cell is None or not isinstance(differs, bool | np.bool_) or differs:
        return ""
    return str(cell).removesuffix(".0") if isinstance(cell, float | np.floating) else str(cell)


def texts_of(cells: Any) -> list[str]:
    if getattr(cells, "ndim", 1) == 2 and cells.shape[1] == 1:  # as frame[["label"]] is
        cells = np.asarray(cells, object)[:, 0]
    elif isinstance(cells, str) or getattr(cells, "ndim", 1) != 1:
        raise DataError("Names and labels are lists, with one entry for each sample or gene.")
    if isinstance(cells, np.ma.MaskedArray):
        cells = cells.tolist()
    return [cell if type(cell) is str else text_of(cell) for cell in cells]


def floats_of(values: Any) -> Floats:
    try:
        if type(values) is np.ndarray:
            return np.asarray(values, np.float64)
        if hasattr(values, "toarray"):
            if hasattr(values, "check_format"):  # or a bad index would write outside the array
                values.check_format(full_check=True)
            values = values.toarray()
        elif hasattr(values, "iloc"):
            values = values.to_numpy(np.float64, na_value=np.nan)
        elif hasattr(values, "filled"):
            values = values.astype(np.float64).filled(np.nan)
        return np.asarray(values, np.float64)
    except (TypeError, ValueError):
        if hasattr(values, "check_format"):
            raise DataError("The sparse matrix contradicts itself. Save it again.") from None
        raise DataError(
            "The values must all be numbers, in rows of one length. To have ids and labels found "
            "among the columns of a data frame, pass it to read_dataset."
        ) from None


def index_of(thing: Any) -> list[str] | None:
    """The row names of a pandas series or frame."""
    return texts_of(thing.index) if hasattr(thing, "iloc") else None


def order_of(own: Iterable[Any], wanted: list[str]) -> list[int] | None:
    """Where each of `wanted` is among a frame's `own` names, if those are the same reordered."""
    names = texts_of(own)
    places = {name: place for place, name in enumerate(names)}
    reordered = names != wanted and len(places) == len(wanted) and places.keys() == set(wanted)
    return [places[name] for name in wanted] if reordered else None


def counts_rows(names: list[str]) -> bool:
    """Whether these are just 0, 1, 2 and so on, or 1, 2, 3."""
    return all(name == str(row) for row, name in enumerate(names, names[:1] == ["1"]))


def cells_for(given: Any, what: str, *row_names: list[str]) -> list[str]:
    """A cell for each sample. A series or a mapping is joined by its index, not by position.

    `row_names` are the ways in which the samples are named: by their ids, and by a frame's index.
    """
    is_mapping = isinstance(given, Mapping)
    cells = texts_of(given.values() if is_mapping else given)
    index = texts_of(given.keys()) if is_mapping else index_of(given)
    if index is None or index in row_names or not row_names:
        return cells
    by_name: dict[str, str] = {}
    repeated = [n for n, c in zip(index, cells, strict=True) if by_name.setdefault(n, c) != c]
    rows = max(row_names, key=lambda names: sum(name in by_name for name in names))
    found = sum(name in by_name for name in rows)
    # An index that only numbers the rows names no sample, unless the samples have those numbers.
    numbered = not is_mapping and given.index.dtype.kind in "iu" and len(cells) == len(rows)
    if numbered and (not found or (counts_rows(index) and found < len(rows))):
        return cells
    if numbered and found < len(rows):
        raise DataError(
            f"The {what} and the samples are numbered differently, as after resetting one index. "
            f"Give both the same index, or pass the {what} as a list in the samples' order."
        )
    if not found:
        raise DataError(
            f"The {what} are indexed by {quote_some(index, 3)}, but the samples are "
            f"{quote_some(rows, 3)}. Index them by sample, or pass a list in the samples' order."
        )
    if repeated:
        raise DataError(f"The {what} give {quote(repeated[0])} two values. Keep one.")
    return [by_name.get(name, "") for name in rows]

"""The matrix's columns: one for each gene that has an id, and only values that can be real."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import as_strided

from lgpsvm.arrays import Floats, Ints
from lgpsvm.cleaning.respelling import symbols_behind_date, without_serials
from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.limits import LARGEST_VALUE
from lgpsvm.notes import Note
from lgpsvm.spelling import clean_name

_NO_GENE = frozenset({"", "-", "--", "---", ".", "#N/A"})
_BLANK = "(no id)"
_STEP = 1 << 17
"""Values handled at a time."""


def clean_genes(genes: list[str], notes: list[str]) -> dict[str, list[int]]:
    """Each gene, in order of first appearance, with its places in `genes`."""
    places: dict[str, list[int]] = {}
    repaired = []
    for place, gene in enumerate(without_serials(list(map(clean_name, genes)))):
        if len(symbols := symbols_behind_date(gene)) == 1:
            repaired.append(f"{genes[place]} to {symbols[0]}")
            gene = symbols[0]
        places.setdefault(gene, []).append(place)
    said = []
    if repaired:
        said.append(f"Dates are turned back into gene symbols: {quote_some(repaired)}.")
    if len(blank := places.get("", [])) == 1 and 0 < blank[0] < len(genes) - 1:
        # One blank among the ids is as good as a name. At an edge it may be no gene at all.
        places = {gene or _BLANK: same for gene, same in places.items()}
        said.append(f"One gene has no id, and is called {quote(_BLANK)}.")
    if unnamed := sum(len(places.pop(gene, [])) for gene in _NO_GENE):
        said.append(f"Genes left out because they have no id: {unnamed:,}.")
    repeated = [gene for gene, same in places.items() if len(same) > 1]
    if dates := [gene for gene in repeated if symbols_behind_date(gene)]:
        said.append(f"Dates that stand for two different genes are left out: {quote_some(dates)}.")
        for gene in dates:
            del places[gene]
    if repeated := [gene for gene in repeated if gene in places]:
        said.append(
            f"Gene ids that are repeated: {len(repeated):,}. "
            f"They take each sample's largest value: {quote_some(repeated, 3)}."
        )
    if not places:
        raise DataError("No gene has an id. Name the genes.")
    notes += [Note(text, "gene_ids") for text in said]
    return places


class Sources(NamedTuple):
    """Which columns of a grid make each gene, worked out once for any number of grids."""

    first: Ints
    repeated: list[int]
    """The genes with several columns. Theirs follow each other in `columns`, from `starts`."""
    columns: Ints
    starts: Ints
    gaps: Floats | None
    """NaN for each gene without a column and 0 for the rest, if there is such a gene."""

    @classmethod
    def of(cls, places: Sequence[Sequence[int]]) -> Self:
        repeated = [gene for gene, same in enumerate(places) if len(same) > 1]
        first = np.array([same[0] if same else -1 for same in places])
        return cls(
            first,
            repeated,
            np.array([place for gene in repeated for place in places[gene]]),
            np.cumsum([0] + [len(places[gene]) for gene in repeated[:-1]]),
            np.where(first < 0, np.nan, 0) if (first < 0).any() else None,
        )


def gather(
    grid: Floats,
    rows: Ints,
    places: list[list[int]] | Sources,
    *,
    overwrite: bool = False,
    merge: np.ufunc = np.fmax,
) -> Floats:
    """A contiguous array of the chosen `rows`, which rise, with a column for each of `places`.

    Several columns for one gene give their largest value, which depends on neither their order nor
    their unit. `overwrite` lets the result reuse the memory of `grid`.
    """
    first, repeated, columns, starts, gaps = (
        places if isinstance(places, Sources) else Sources.of(places)
    )
    shape = len(rows), len(first)
    in_place = overwrite and grid.strides[1] == 8 and grid.strides[0] >= 8 * grid.shape[1]
    if in_place and grid.flags.writeable and 2 * shape[0] * shape[1] > grid.size > _STEP:
        # Rows only move toward the start, so none is overwritten before it is read.
        values = as_strided(grid, shape, (8 * shape[1], 8))
    else:
        values = np.empty(shape)
    step = _STEP // grid.shape[1] + 1
    for start in range(0, len(rows), step):
        block, target = grid[rows[start : start + step]], values[start : start + step]
        np.take(block, first, axis=1, out=target, mode="clip")
        if repeated:
            target[:, repeated] = merge.reduceat(block[:, columns], starts, axis=1)
        if gaps is not None:
            target += gaps
    return values


def count_missing(values: Floats, samples: list[str], genes: list[str]) -> int:
    """How many values are missing. Refuses any that cannot be expression."""
    missing = 0
    step = _STEP // values.shape[1] + 1
    for start in range(0, len(values), step):
        block = values[start : start + step]
        if block.min() >= -LARGEST_VALUE and block.max() <= LARGEST_VALUE:
            continue
        missing += int(np.count_nonzero(np.isnan(block)))
        if (absurd := np.abs(block) > LARGEST_VALUE).any():
            row, gene = divmod(int(absurd.argmax()), len(genes))
            value = block[row, gene]
            hint = " Add 1 before taking logarithms." if value == -np.inf else ""
            raise DataError(
                f"The sample {quote(samples[start + row])} has {value:.3g} for the gene "
                f"{quote(genes[gene])}. Values must be finite and within ±{LARGEST_VALUE:.0e}: "
                f"correct it, or mark it as missing.{hint}"
            )
    return missing

"""The cleaning that every matrix gets, whether it came from a file or from JSON."""

import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import as_strided

from lgpsvm.arrays import Floats, Ints
from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.genes.matching import symbols_behind_date
from lgpsvm.io.size import LARGEST_VALUE

SAVE_AS_UTF8 = 'Save the file as UTF-8; in Excel, choose "CSV UTF-8".'

_LONGEST_NAME = 1000
_NO_GENE = frozenset({"", "---", "#N/A"})
_BLANK = "(no id)"
_JOINERS = "\u200c\u200d"  # invisible, but part of the spelling in some scripts
_STEP = 1 << 17
"""Values handled at a time."""


@dataclass(frozen=True)
class Matrix:
    """Values that still lie among their annotation."""

    grid: Floats
    """Samples run down it, and genes across."""
    sample_lines: Ints
    gene_lines: Ints
    samples: list[str] | None
    genes: list[str]


def clean_name(name: str) -> str:
    if len(name) > _LONGEST_NAME:
        raise DataError(f"The name {quote(name)} is over {_LONGEST_NAME:,} characters. Shorten it.")
    if name.isascii() and name.isprintable():
        return name.strip()
    if "\ufffd" in name:
        raise DataError(f"The name {quote(name)} is not in the UTF-8 encoding. {SAVE_AS_UTF8}")
    spaced = " ".join(unicodedata.normalize("NFC", name).split())
    return "".join(c for c in spaced if c.isprintable() or c in _JOINERS).strip()


def clean_samples(samples: list[str] | None, count: int) -> list[str]:
    if samples is None:
        return [f"sample_{number}" for number in range(1, count + 1)]
    cleaned = list(map(clean_name, samples))
    if "" in cleaned:
        place = cleaned.index("")
        after = f", after {quote(cleaned[place - 1])}," if place else ""
        raise DataError(f"Sample {place + 1:,}{after} has no id. Name it, or remove it.")
    if len(set(cleaned)) < count:
        repeated = [sample for sample, times in Counter(cleaned).items() if times > 1]
        raise DataError(
            f"Sample ids are repeated: {quote_some(repeated)}. Give each sample one row or column "
            f"and an id of its own; group_column keeps a patient's samples together."
        )
    return cleaned


def clean_genes(genes: list[str], notes: list[str]) -> dict[str, list[int]]:
    """Each gene, in order of first appearance, with its places in `genes`."""
    places: dict[str, list[int]] = {}
    repaired = []
    for place, gene in enumerate(map(clean_name, genes)):
        if len(symbols := symbols_behind_date(gene)) == 1:
            repaired.append(f"{gene} to {symbols[0]}")
            gene = symbols[0]
        places.setdefault(gene, []).append(place)
    if repaired:
        notes.append(f"Dates are turned back into gene symbols: {quote_some(repaired)}.")
    if len(blank := places.get("", [])) == 1 and 0 < blank[0] < len(genes) - 1:
        # One blank among the ids is as good as a name. At an edge it may be no gene at all.
        places = {gene or _BLANK: same for gene, same in places.items()}
        notes.append(f"One gene has no id, and is called {quote(_BLANK)}.")
    if unnamed := sum(len(places.pop(gene, [])) for gene in _NO_GENE):
        notes.append(f"Genes left out because they have no id: {unnamed:,}.")
    repeated = [gene for gene, same in places.items() if len(same) > 1]
    if dates := [gene for gene in repeated if symbols_behind_date(gene)]:
        notes.append(f"Dates that stand for two different genes are left out: {quote_some(dates)}.")
        for gene in dates:
            del places[gene]
    if repeated := [gene for gene in repeated if gene in places]:
        notes.append(
            f"Gene ids that are repeated: {len(repeated):,}. "
            f"They take each sample's largest value: {quote_some(repeated, 3)}."
        )
    if not places:
        raise DataError("No gene has an id. Name the genes.")
    return places


def gather(grid: Floats, samples: Ints, gene_lines: Ints, places: list[list[int]]) -> Floats:
    """A contiguous array of the chosen samples and genes. It may overwrite `grid` to save a copy.

    `samples` rises. `places` gives each gene's places in `gene_lines`.
    """
    shape = len(samples), len(places)
    in_place = grid.strides[1] == 8 and grid.strides[0] >= 8 * grid.shape[1]
    if in_place and grid.flags.writeable and 2 * shape[0] * shape[1] > grid.size > _STEP:
        # Rows only move toward the start, so none is overwritten before it is read.
        values = as_strided(grid, shape, (8 * shape[1], 8))
    else:
        values = np.empty(shape)
    first = gene_lines[[same[0] for same in places]]
    repeated = [gene for gene, same in enumerate(places) if len(same) > 1]
    lines = gene_lines[[place for gene in repeated for place in places[gene]]]
    starts = np.cumsum([0] + [len(places[gene]) for gene in repeated[:-1]])
    step = _STEP // grid.shape[1] + 1
    for start in range(0, len(samples), step):
        block, target = grid[samples[start : start + step]], values[start : start + step]
        np.take(block, first, axis=1, out=target, mode="clip")
        if repeated:
            target[:, repeated] = np.fmax.reduceat(block[:, lines], starts, axis=1)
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
            raise DataError(
                f"The sample {quote(samples[start + row])} has {block[row, gene]:.3g} for the gene "
                f"{quote(genes[gene])}. Values must be finite and within ±{LARGEST_VALUE:.0e}: "
                f"correct it, or mark it as missing."
            )
    return missing

"""From a matrix and its labels to a `Dataset`: which samples stay, and what the notes say."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from lgpsvm.data.dataset import Dataset
from lgpsvm.data.matrix import Matrix, clean_genes, count_missing, gather
from lgpsvm.data.size import check_matrix
from lgpsvm.errors import DataError, quote_some
from lgpsvm.limits import Limits


def assemble(
    matrix: Matrix,
    samples: list[str],
    labels: list[str] | None,
    groups: list[str] | None,
    notes: list[str],
    limits: Limits,
    *,
    usable_only: bool,
) -> Dataset:
    """`usable_only` leaves out the samples that have no label or no values."""
    check_matrix(len(samples), len(matrix.genes), limits)
    keep = list(map(bool, labels if usable_only and labels else samples))
    if not any(keep):
        raise DataError("No sample has a label. Fill in the labels, or choose another column.")
    _note_left_out("label", samples, keep, notes)
    places = clean_genes(matrix.genes, notes)
    genes, kept = list(places), list(compress(range(len(samples)), keep))
    values = gather(matrix.grid, matrix.sample_lines[kept], matrix.gene_lines, [*places.values()])
    missing = count_missing(values, _pick(samples, kept), genes)

    measured = missing < len(genes)
    if usable_only and not measured.all():
        if not measured.any():
            raise DataError("Every value is missing. Check the file's columns.")
        _note_left_out("values", _pick(samples, kept), measured.tolist(), notes)
        values, missing, kept = values[measured], missing[measured], list(compress(kept, measured))
    if groups is not None and (lacking := sum(not groups[sample] for sample in kept)):
        notes.append(f"Samples without a group, each taken as a group of its own: {lacking:,}.")
        groups = [group or f"sample {name}" for group, name in zip(groups, samples, strict=True)]
    return Dataset(
        values,
        _pick(samples, kept),
        genes,
        None if labels is None else _pick(labels, kept),
        None if groups is None else _pick(groups, kept),
        notes + missing_note(int(np.sum(missing))),
    )


def missing_note(count: int) -> list[str]:
    values = "value is" if count == 1 else "values are"
    return [f"{count:,} missing {values} imputed from the training samples."] if count else []


def _pick(cells: list[str], places: Sequence[int]) -> list[str]:
    return [cells[place] for place in places]


def _note_left_out(lack: str, samples: list[str], keep: list[bool], notes: list[str]) -> None:
    if gone := [sample for sample, stays in zip(samples, keep, strict=True) if not stays]:
        counted = "1 sample has" if len(gone) == 1 else f"{len(gone):,} samples have"
        verb = "is" if len(gone) == 1 else "are"
        notes.append(f"{counted} no {lack} and {verb} left out: {quote_some(gone, 3)}.")

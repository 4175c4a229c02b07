"""Samples sent as JSON become a `Dataset`, cleaned as a file would be."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.dataset import Dataset, missing_note
from lgpsvm.errors import DataError, quote
from lgpsvm.io.assemble import assemble
from lgpsvm.io.labels import clean_classes
from lgpsvm.io.matrix import Matrix, clean_samples, count_missing
from lgpsvm.io.size import check_matrix
from lgpsvm.limits import DEFAULT_LIMITS, Limits


class SampleRecord(Protocol):
    @property
    def id(self) -> str | int | None: ...
    @property
    def label(self) -> str | int | None: ...
    @property
    def group(self) -> str | int | None: ...
    @property
    def values(self) -> Sequence[float | None] | Mapping[str, float | None]: ...


def dataset_from_records(
    genes: list[str] | None,
    samples: Sequence[SampleRecord],
    *,
    known_genes: list[str] | None = None,
    labelled: bool | None,
    limits: Limits = DEFAULT_LIMITS,
) -> Dataset:
    """A list of values follows `genes`, or without those `known_genes`. None is missing."""
    if not samples:
        raise DataError("There are no samples. Send at least one.")
    given = [_text(sample.id) or f"sample_{number}" for number, sample in enumerate(samples, 1)]
    ids = clean_samples(given, len(samples))
    order = known_genes if genes is None else genes
    every = _all_genes(order, samples, ids)
    check_matrix(len(samples), len(every), limits)
    values = _values(samples, every)

    notes: list[str] = []
    labels = groups = None
    if labelled is not False:
        labels = clean_classes([_text(sample.label) for sample in samples], "Labels", notes)
        groups = clean_classes([_text(sample.group) for sample in samples], "Groups", notes)
        if labelled and not any(labels):
            raise DataError('No sample has a label. Give each sample its class as "label".')
        labels = labels if any(labels) else None
        groups = groups if any(groups) else None
    elif known_genes is not None and (every is known_genes or every == known_genes):
        # A model's genes are clean already, which leaves little to do for the commonest request.
        missing = count_missing(values, ids, every)
        return Dataset(values, ids, known_genes, notes=missing_note(missing))
    matrix = Matrix(values, np.arange(len(ids)), np.arange(len(every)), ids, every)
    dataset = assemble(matrix, ids, labels, groups, notes, limits)
    return dataset.labelled() if labelled else dataset


def _text(cell: str | int | None) -> str:
    return "" if cell is None else str(cell)


def _all_genes(
    order: list[str] | None, samples: Sequence[SampleRecord], ids: list[str]
) -> list[str]:
    """The genes of the lists, and then any others that the objects name."""
    named: dict[str, object] = {}
    listed: list[str] = []
    for sample, name in zip(samples, ids, strict=True):
        if isinstance(sample.values, Mapping):
            named.update(sample.values)
        elif order is None:
            raise DataError(
                f'The values of {quote(name)} have no gene names. Send "genes", or give the '
                f"values as an object from gene to value."
            )
        elif len(sample.values) != len(listed := order):
            raise DataError(
                f"The sample {quote(name)} has {len(sample.values):,} values for {len(order):,} "
                f'genes. Send one for each gene, null where it is missing, or name the "genes".'
            )
    if not named and not listed:
        raise DataError("The samples have no values.")
    if not named:
        return listed
    taken = set(listed)
    return listed + [gene for gene in named if gene not in taken]


def _values(samples: Sequence[SampleRecord], genes: list[str]) -> Floats:
    values = np.full((len(samples), len(genes)), np.nan)
    places: dict[str, int] = {}
    for row, sample in zip(values, samples, strict=True):
        if isinstance(sample.values, Mapping):
            places = places or {gene: place for place, gene in enumerate(genes)}
            row[[places[gene] for gene in sample.values]] = _floats(list(sample.values.values()))
        else:
            row[: len(sample.values)] = _floats(sample.values)
    return values


def _floats(cells: Sequence[float | None]) -> Floats:
    return np.asarray(cells, float)  # None becomes NaN

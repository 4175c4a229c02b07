"""Samples sent as JSON become a `Dataset`, cleaned as a file would be."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.cleaning.objects import text_of
from lgpsvm.cleaning.samples import clean_samples
from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError, quote
from lgpsvm.io.size import check_matrix
from lgpsvm.limits import DEFAULT_LIMITS, Limits
from lgpsvm.spelling import class_key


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
    given = [text_of(sample.id) or f"sample_{number}" for number, sample in enumerate(samples, 1)]
    ids = clean_samples(given, len(samples))
    order = known_genes if genes is None else genes
    every = _all_genes(order, samples, ids)
    check_matrix(len(samples), len(every), limits)
    values = _values(samples, every)

    if labelled is False:
        if known_genes is not None and (every is known_genes or every == known_genes):
            return Dataset.for_model(values, ids, known_genes)
        return Dataset(values, ids, every, overwrite=True)
    labels, groups, batches = (_given(samples, name) for name in ("label", "group", "batch"))
    if labelled and labels is None:
        raise DataError('No sample has a label. Give each sample its class as "label".')
    dataset = Dataset(values, ids, every, labels, groups, batches=batches, overwrite=True)
    return dataset.labelled() if labelled else dataset


def _given(samples: Sequence[SampleRecord], name: str) -> list[str] | None:
    cells = [text_of(getattr(sample, name, None)) for sample in samples]
    return cells if any(map(class_key, cells)) else None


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

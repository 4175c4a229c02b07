"""Samples sent as JSON become a `Dataset`, cleaned as a file would be."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.cleaning.objects import text_of
from lgpsvm.cleaning.samples import clean_samples
from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError, quote
from lgpsvm.genes.matching import index_for
from lgpsvm.io.inspection import Inspection, inspection_of
from lgpsvm.io.measures import CYCLES, LAST_CYCLE, measure_kind, turn_cycles
from lgpsvm.io.relabel import relabelled
from lgpsvm.io.size import check_matrix
from lgpsvm.limits import DEFAULT_LIMITS, Limits
from lgpsvm.notes import Note
from lgpsvm.options import ReadOptions
from lgpsvm.spelling import class_key, is_off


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
    options: ReadOptions | None = None,
    known_genes: list[str] | None = None,
    preferred_measure: str | None = None,
    labelled: bool | None,
    limits: Limits = DEFAULT_LIMITS,
) -> Dataset:
    """A list of values follows `genes`, or without those `known_genes`. None is missing.

    The parameters are those of `read_dataset`. Options about a file's layout are not used.
    """
    if not samples:
        raise DataError("There are no samples. Send at least one.")
    given = [text_of(sample.id) or f"sample_{number}" for number, sample in enumerate(samples, 1)]
    ids = clean_samples(given, len(samples))
    values, every = _matrix(known_genes if genes is None else genes, samples, ids, limits)
    measure = options.measure if options else None
    notes: list[str] = []
    if measure_kind(measure or preferred_measure) == CYCLES:
        values, measure = turn_cycles(values), CYCLES
        notes.append(Note(f"The values are qPCR cycles, taken as {LAST_CYCLE:g} - Ct.", "measure"))
    is_models = known_genes is not None and (every is known_genes or every == known_genes)
    if known_genes and is_models:
        dataset = Dataset.for_model(values, ids, known_genes)
    else:
        dataset = Dataset(values, ids, every, overwrite=True)
        dataset = index_for(known_genes).noted(dataset) if known_genes else dataset
    if measure:
        dataset = dataset.changed(measure=measure, notes=notes + dataset.notes)
    return dataset if labelled is False else _labelled(dataset, samples, options, labelled)


def inspect_records(
    genes: list[str] | None, samples: Sequence[SampleRecord], **how: Any
) -> Inspection:
    """`how` holds the keywords of `dataset_from_records`, but for `labelled`."""
    dataset = dataset_from_records(genes, samples, **how, labelled=None)
    return inspection_of(
        dataset,
        for_model=bool(how.get("known_genes")),
        format="JSON",
        orientation="samples_in_rows",
        label_column="label" if dataset.labels else None,
        label_candidates=["label"] if dataset.labels else [],
    )


def _labelled(
    dataset: Dataset,
    samples: Sequence[SampleRecord],
    options: ReadOptions | None,
    needed: bool | None,
) -> Dataset:
    options = options or ReadOptions()
    fields, source = {}, {}
    for name, key in (("labels", "label"), ("groups", "group"), ("batches", "batch")):
        cells = [text_of(getattr(sample, key, None)) for sample in samples]
        if is_off(getattr(options, f"{key}_column")):
            source[f"{key}_column"], cells = "none", []
        fields[name] = cells if any(map(class_key, cells)) else None
    if needed and fields["labels"] is None:
        raise DataError('No sample has a label. Give each sample its class as "label".')
    dataset = relabelled(dataset.annotated(**fields, source=source), options)
    return dataset.labelled() if needed else dataset


def _matrix(
    order: list[str] | None, samples: Sequence[SampleRecord], ids: list[str], limits: Limits
) -> tuple[Floats, list[str]]:
    """The values, and their genes: those of the lists, and any others that the objects name.

    Each sample's values are taken once, since they may be parsed anew each time.
    """
    listed: Floats | None = None
    places: dict[str, int] = {}
    named = {}
    for row, (sample, name) in enumerate(zip(samples, ids, strict=True)):
        cells = sample.values
        if isinstance(cells, Mapping):
            columns = [places.setdefault(gene, len(places)) for gene in cells]
            check_matrix(len(samples), len(places), limits)
            named[row] = np.array(columns, np.intc), _floats(list(cells.values()))
            continue
        if order is None:
            raise DataError(
                f'The values of {quote(name)} have no gene names. Send "genes", or give the '
                f"values as an object from gene to value."
            )
        if len(cells) != len(order):
            raise DataError(
                f"The sample {quote(name)} has {len(cells):,} values for {len(order):,} "
                f'genes. Send one for each gene, null where it is missing, or name the "genes".'
            )
        if listed is None:
            check_matrix(len(samples), len(order), limits)
            listed = np.full((len(samples), len(order)), np.nan)
        listed[row] = _floats(cells)
    first = order if order and listed is not None else []
    if not places:
        if listed is None or not first:
            raise DataError("The samples have no values.")
        return listed, first
    taken = set(first)
    genes = first + [gene for gene in places if gene not in taken]
    check_matrix(len(samples), len(genes), limits)
    values = np.full((len(samples), len(genes)), np.nan)
    if listed is not None:
        values[:, : len(first)] = listed
    known = {gene: column for column, gene in enumerate(genes)}
    moved = np.array([known[gene] for gene in places])
    for row, (own, numbers) in named.items():
        values[row, moved[own]] = numbers
    return values, genes


def _floats(cells: Sequence[float | None]) -> Floats:
    return np.asarray(cells, float)  # None becomes NaN

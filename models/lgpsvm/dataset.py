"""An expression matrix with what is known of its samples and genes, however it arrived."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import InitVar, dataclass, field
from itertools import compress
from typing import Any, Self

import numpy as np

from lgpsvm.arrays import Floats, Ints, Mask
from lgpsvm.cleaning.columns import clean_genes, count_missing, gather
from lgpsvm.cleaning.objects import cells_for, counts_rows, floats_of, index_of, order_of, texts_of
from lgpsvm.cleaning.samples import patients_in_barcodes
from lgpsvm.errors import DataError, quote_some
from lgpsvm.notes import Note, kind_of, without
from lgpsvm.results.data import DatasetSummary
from lgpsvm.spelling import clean_classes, clean_name, is_off

_PER_SAMPLE = ("labels", "groups", "batches")
NO_BATCH = "(no batch)"


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Samples by genes. Making one cleans it, so every kind of input is cleaned alike.

    Repeated genes take each sample's largest value, spellings of one class are merged, any kind of
    gap is a missing label, and infinite values are refused. `notes` says what was done. A pandas
    series or a mapping of labels, groups or batches is joined to the samples by its index.

    Args:
        values: An array, sparse matrix or data frame of samples by genes. NaN is missing.
        samples: The samples' ids.
        genes: The genes' ids.
        labels: Each sample's class, or "" where it has none.
        groups: Each sample's patient. A patient's samples stay in one fold. Without it, TCGA
            barcodes name the patients.
        notes: What reading merged, dropped or assumed.
        source: What reads it again: the files `data` and `labels`, and the reading options given.
        batches: Each sample's batch, site or study.
        fields: All that the file says of the samples: for each field's name, a cell per sample.
        descriptions: All that it says of the genes: for each column's name, the text by gene id.
            A list in the order of `genes` is taken too.
        measure: What the values are, such as TPM, where the file says so.
        cohorts: Each sample's cohort, where cohorts were joined that have batches of their own.
        overwrite: Whether merging repeated genes may reuse the memory of `values`.
    """

    values: Floats
    samples: list[str]
    genes: list[str]
    labels: list[str] | None = None
    groups: list[str] | None = None
    notes: list[str] = field(default_factory=list)
    source: dict[str, str] = field(default_factory=dict)
    batches: list[str] | None = None
    fields: dict[str, list[str]] = field(default_factory=dict)
    descriptions: dict[str, dict[str, str]] = field(default_factory=dict)
    measure: str | None = None
    cohorts: list[str] | None = None
    overwrite: InitVar[bool] = False

    def __post_init__(self, overwrite: bool) -> None:
        state, frame = vars(self), self.values
        state["notes"] = without(self.notes, "missing")
        own_rows = index_of(frame)
        row_names = [own_rows] if own_rows else []
        samples = cells_for(self.samples, "ids", *row_names) if own_rows else texts_of(self.samples)
        genes, values = texts_of(self.genes), floats_of(frame)
        # Ids like range(n) are made up, and say nothing about the index of a frame or a series.
        is_made_up = counts_rows(samples) and not hasattr(self.samples, "get_loc")
        if own_rows and values.ndim == 2:
            if not is_made_up and (rows := order_of(own_rows, samples)):
                values, row_names = values[rows], []
            if columns := order_of(state["values"].columns, genes):
                values = values[:, columns]
        elif index := index_of(self.samples):
            row_names = [index]

        def joined(cells: Any, what: str) -> list[str]:
            by_id = [samples] if isinstance(cells, Mapping) or not is_made_up else []
            return cells_for(cells, what, *row_names, *by_id)

        state.update({n: joined(state[n], n) for n in _PER_SAMPLE if state[n] is not None})
        state["fields"] = {str(name): joined(own, "fields") for name, own in self.fields.items()}
        state.update(values=values, samples=list(map(clean_name, samples)), genes=genes)
        self._check_shape()
        self._clean_genes(overwrite)
        self._clean_samples()

    def __repr__(self) -> str:
        classes = f", {len(set(self.labels) - {''})} classes" if self.labels else ""
        return (
            f"<lgpsvm.Dataset: {len(self.samples):,} samples, {len(self.genes):,} genes{classes}>"
        )

    @classmethod
    def for_model(cls, values: Floats, samples: list[str], genes: list[str]) -> Self:
        """Unlabelled samples over a model's own gene list, which needs no second cleaning."""
        notes = _missing_note(count_missing(values, samples, genes))
        return cls.restore(values, {"samples": samples, "genes": genes, "notes": notes})

    def state(self) -> dict[str, Any]:
        """Everything but the values, as plain data that JSON can hold. `restore` takes it."""
        names = {name: value for name, value in vars(self).items() if name != "values"}
        return names | {"note_kinds": list(map(kind_of, self.notes))}

    @classmethod
    def restore(cls, values: Floats, state: Mapping[str, Any]) -> Self:
        """The dataset that gave `state`, in this or an earlier release. Nothing is cleaned."""
        dataset = object.__new__(cls)
        own = vars(dataset)
        own.update(notes=[], source={}, fields={}, descriptions={})
        own.update(state, values=values)
        if kinds := own.pop("note_kinds", None):
            own["notes"] = list(map(Note, dataset.notes, kinds))
        return dataset

    def changed(self, **changes: Any) -> Self:
        """A copy with `changes` that are clean already. `dataclasses.replace` cleans them."""
        return self.restore(changes.pop("values", self.values), vars(self) | changes)

    def annotated(self, **changes: Any) -> Self:
        """A copy with other labels, groups, batches or fields, cleaned as the constructor does."""
        dataset = self.changed(**changes)
        dataset._check_shape()
        dataset._clean_samples()
        return dataset

    def take(self, rows: Ints | Mask | Sequence[int]) -> Self:
        """Only the samples at `rows`, which are their numbers or a mask, with all their fields."""
        chosen = np.arange(len(self.samples))[rows].tolist()
        names = {
            name: [cells[row] for row in chosen]
            for name in ("samples", "cohorts", *_PER_SAMPLE)
            if (cells := getattr(self, name)) is not None
        }
        fields = {name: [cells[row] for row in chosen] for name, cells in self.fields.items()}
        return self.changed(values=self.values[chosen], fields=fields, **names).recounted()

    def recounted(self) -> Self:
        """With the note on missing values brought up to date."""
        missing = count_missing(self.values, self.samples, self.genes)
        return self.changed(notes=without(self.notes, "missing") + _missing_note(missing))

    def labelled(self) -> Self:
        """Without the samples that lack a label or all their values, which the notes then count."""
        if not self.labels:
            return self  # whoever needs labels says so
        if not any(self.labels):
            raise DataError("No sample has a label. Fill in the labels, or choose another column.")
        has_label = np.array([label != "" for label in self.labels])
        keep = has_label & np.array([not np.isnan(row).all() for row in self.values])
        if keep.all():
            return self
        if not keep.any():
            raise DataError("Every value is missing. Check the file's columns.")
        notes = self.notes + _left_out_note("label", list(compress(self.samples, ~has_label)))
        notes += _left_out_note("values", list(compress(self.samples, has_label & ~keep)))
        return self.changed(notes=notes).take(keep)

    def summary(self) -> DatasetSummary:
        return DatasetSummary(
            samples=len(self.samples),
            genes=len(self.genes),
            classes=dict(sorted(Counter(filter(None, self.labels or [])).items())),
            notes=self.notes,
        )

    def checksum(self) -> str:
        """SHA-256 of the data as read, so it is the same for every format and orientation."""
        names = [self.samples, self.genes, self.labels, self.groups]
        digest = hashlib.sha256(json.dumps(names + [self.batches] * bool(self.batches)).encode())
        for row in self.values:
            plain = np.where(np.isnan(row), np.nan, row + 0.0)  # one NaN, and no negative zero
            digest.update(np.ascontiguousarray(plain, dtype="<f8").data)
        return digest.hexdigest()

    def _check_shape(self) -> None:
        columns = [self.samples, self.labels, self.groups, self.batches, self.cohorts]
        columns += self.fields.values()
        rows = {len(cells) for cells in columns if cells is not None}
        if len(rows) > 1 or self.values.shape != (len(self.samples), len(self.genes)):
            raise DataError(
                f"The values have shape {self.values.shape}, but need a row for each sample, label "
                f"and group and a column for each of the {len(self.genes):,} genes."
            )

    def _clean_samples(self) -> None:
        state, notes = vars(self), without(self.notes, "missing")
        for name in _PER_SAMPLE:
            if state[name] is not None:
                state[name] = clean_classes(state[name], name.capitalize(), notes)
        if self.groups is None and not is_off(self.source.get("group_column")):
            state["groups"] = patients_in_barcodes(self.samples)
            if self.groups and self.labels:
                notes.append(_BARCODES)
        if self.groups is not None:
            pairs = zip(self.groups, self.labels or [""] * len(self.groups), strict=True)
            if lacking := sum(1 for group, label in pairs if label and not group):
                text = f"Samples without a group, each taken as a group of its own: {lacking:,}."
                notes.append(Note(text, "groups"))
            pairs = zip(self.groups, self.samples, strict=True)
            state["groups"] = [group or f"sample {name}" for group, name in pairs]
        if self.batches is not None and (lacking := self.batches.count("")):
            text = f"Samples without a batch, which cannot help tell class from batch: {lacking:,}."
            notes.append(Note(text, "batch"))
            state["batches"] = [batch or NO_BATCH for batch in self.batches]
        state["notes"] = notes + [note for note in self.notes if kind_of(note) == "missing"]

    def _clean_genes(self, overwrite: bool) -> None:
        state, given = vars(self), self.genes
        places = clean_genes(given, self.notes)
        missing = count_missing(self.values, self.samples, given)
        state["genes"] = list(places)
        if len(places) < len(given):
            rows = np.arange(len(self.samples))
            state["values"] = gather(self.values, rows, list(places.values()), overwrite=overwrite)
            missing = missing and count_missing(self.values, self.samples, self.genes)
        self.notes.extend(_missing_note(missing))
        state["descriptions"] = {
            str(column): {gene: cells[same[0]] for gene, same in places.items() if cells[same[0]]}
            for column, texts in self.descriptions.items()
            if any(cells := _by_gene(texts, given))
        }


_BARCODES = Note(
    "TCGA barcodes name the patients, and each patient's samples stay in one fold. "
    "group_column=none turns that off.",
    "groups",
)


def _by_gene(texts: Any, genes: list[str]) -> list[str]:
    cells = texts_of([texts.get(gene) for gene in genes] if isinstance(texts, Mapping) else texts)
    if len(cells) != len(genes):
        raise DataError(f"Descriptions need a cell for each of the {len(genes):,} genes.")
    return cells


def _missing_note(count: int) -> list[str]:
    if not count:
        return []
    values = "value is" if count == 1 else "values are"
    return [Note(f"{count:,} missing {values} imputed from the training samples.", "missing")]


def _left_out_note(lack: str, samples: list[str]) -> list[str]:
    if not samples:
        return []
    have, are = ("sample has", "is") if len(samples) == 1 else ("samples have", "are")
    text = f"{len(samples):,} {have} no {lack} and {are} left out: {quote_some(samples, 3)}."
    return [Note(text, "left_out")]

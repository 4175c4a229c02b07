"""Files, data frames or AnnData become a `Dataset`. HTTP, the command line and Python read here.

1. `archives` lists the files in folders and archives.
2. `cohorts` has each file read, and sorts them into cohorts.
3. `labelling` gives each cohort its labels files, and `labels` chooses among their fields.
4. `joining` joins the cohorts, and `relabel` drops and renames classes.
"""

import csv
import io
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError, quote_some
from lgpsvm.genes.matching import index_for
from lgpsvm.io.archives import list_files, names_of
from lgpsvm.io.cohorts import CohortReader, ReadCohort
from lgpsvm.io.gene_map import read_gene_map
from lgpsvm.io.inspection import CohortSummary, Inspection, inspection_of
from lgpsvm.io.joining import join_cohorts
from lgpsvm.io.label_file import LabelFile, read_label_file
from lgpsvm.io.labelling import assign_label_files
from lgpsvm.io.labels import ChosenFields, choose_fields
from lgpsvm.io.memory import is_table, labels_table, table_of
from lgpsvm.io.reader import MatrixReader
from lgpsvm.io.relabel import relabelled
from lgpsvm.io.request import Request
from lgpsvm.io.source import Source, errors_about
from lgpsvm.io.table import SampleFields
from lgpsvm.limits import DEFAULT_LIMITS, Limits
from lgpsvm.notes import Note
from lgpsvm.options import ReadOptions
from lgpsvm.signatures import takes_options
from lgpsvm.spelling import is_off

__all__ = ["Inspection", "as_dataset", "inspect_dataset", "read_dataset"]

_COLUMNS = ("label_column", "group_column", "batch_column")
_MOST_NAMES_KEPT = 50


@takes_options(ReadOptions)
def read_dataset(
    data: Any,
    labels: Any = None,
    *,
    gene_map: Any = None,
    known_genes: Sequence[str] | None = None,
    preferred_measure: str | None = None,
    labelled: bool | None = None,
    limits: Limits = DEFAULT_LIMITS,
    **options: Any,
) -> Dataset:
    """Reads expression data in any supported format, with its labels.

    Args:
        data: A path, a binary file, a folder, a zip or tar archive, a data frame, an AnnData, or a
            list of them. Files of one sample each make a cohort. Several matrices are several
            cohorts, which are joined over their genes, each as a batch.
        labels: A file or data frame of sample ids and classes, or a list of them. A pandas series,
            a mapping from sample to class or a list of classes in the samples' order also serves.
        gene_map: A file, data frame or mapping that translates the data's ids into genes.
        known_genes: A model's genes. They settle the orientation and the column of ids, and the
            notes then count what matched.
        preferred_measure: A model's measure, which is taken where a file offers several.
        labelled: With True there must be labels, and samples without one are left out. With False
            labels are ignored. By default, naming `labels` or `label_column` means True. Otherwise
            every sample is kept, with any labels that the data clearly has.
        limits: How large the data may be.
    """
    settings = ReadOptions.checked(**options)
    is_named = settings.label_column and not is_off(settings.label_column)
    if labelled is None and (labels is not None or is_named):
        labelled = True
    reading = _Reading(settings, known_genes, preferred_measure, limits)
    dataset = reading.read(data, labels, gene_map, labelled)
    return dataset.labelled() if labelled else dataset


@takes_options(ReadOptions)
def inspect_dataset(
    data: Any,
    labels: Any = None,
    *,
    gene_map: Any = None,
    known_genes: Sequence[str] | None = None,
    preferred_measure: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    **options: Any,
) -> Inspection:
    """Reads as for training, except that absent or ambiguous labels are no error.

    With `known_genes` the data is for a model that exists, so unlabelled samples are kept.

    Args:
        data, labels, gene_map, known_genes, preferred_measure, limits: As for `read_dataset`.
    """
    reading = _Reading(ReadOptions.checked(**options), known_genes, preferred_measure, limits)
    dataset = reading.read(data, labels, gene_map, None)
    found: dict[str, Any] = {name: reading.taken(name) for name in _COLUMNS}
    for name in ("label_candidates", "group_candidates", "batch_candidates"):
        found[name] = [*dict.fromkeys(n for each in reading.chosen for n in getattr(each, name))]
    cohorts = [
        CohortSummary(
            **cohort.dataset.summary().model_dump(exclude={"notes"}),
            name=cohort.name,
            format=cohort.format,
            orientation=cohort.orientation,
        )
        for cohort in reading.cohorts
    ]
    return inspection_of(
        dataset,
        **found | ({} if dataset.labels else {"label_column": None}),
        format=cohorts[0].format,
        orientation=cohorts[0].orientation,
        measures=[*dict.fromkeys(name for each in reading.cohorts for name in each.measures)],
        cohorts=cohorts,
        for_model=reading.known is not None,
    )


def as_dataset(
    data: Any,
    known_genes: Sequence[str] | None = None,
    preferred_measure: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> Dataset:
    """A `Dataset` as it is, and anything else as `read_dataset` reads it."""
    if isinstance(data, Dataset):
        return data
    return read_dataset(
        data, known_genes=known_genes, preferred_measure=preferred_measure, limits=limits
    )


class _Reading:
    """One request. After `read`, `cohorts` and `chosen` hold what was found on the way."""

    def __init__(
        self,
        options: ReadOptions,
        known_genes: Sequence[str] | None,
        preferred_measure: str | None,
        limits: Limits,
    ) -> None:
        self.options, self.preferred_measure, self.limits = options, preferred_measure, limits
        self.known = (
            index_for(known_genes) if known_genes is not None and len(known_genes) else None
        )
        self.cohorts: list[ReadCohort] = []
        self.chosen: list[ChosenFields] = []

    def read(self, data: Any, labels: Any, gene_map: Any, labelled: bool | None) -> Dataset:
        sources = _listed(data)
        if not sources:
            raise DataError("There is no data. Name a file, a folder or a data frame.")
        sheets = [] if labelled is False else [labels] if _are_classes(labels) else _listed(labels)
        files = [each for sheet in sheets for each in self._label_files(sheet, sources[0])]
        reader = MatrixReader(
            self.options,
            known=self.known,
            preferred_measure=self.preferred_measure,
            label_files=files,
            limits=self.limits,
        )
        table = None if gene_map is None else read_gene_map(gene_map, self.limits)
        found = CohortReader(reader, table, self.known, self.limits)
        self._read_cohorts(sources, found)
        reader.check_options()
        if table and not found.mapped:
            self._refuse_idle_map(table.columns[0], found.notes)

        if found.sheets:
            names = quote_some([sheet.name for sheet in found.sheets])
            use = "skipped, as labels were sent" if files else "read as labels"
            use = "skipped, as they hold labels" if labelled is False else use
            found.notes.append(Note(f"Files among the data that are {use}: {names}.", "files"))
        assigned: list[list[LabelFile]] = []
        if labelled is not False:
            assigned = assign_label_files(self.cohorts, files or found.sheets)
            for cohort, own in zip(self.cohorts, assigned, strict=True):
                self._label(cohort, own, needed=bool(labelled))

        dataset = self.cohorts[0].dataset
        if self.cohorts[1:]:
            parts = {cohort.name: cohort.dataset for cohort in self.cohorts}
            shared = bool(assigned) and any(all(f in own for own in assigned) for f in assigned[0])
            dataset = join_cohorts(parts, self.options, self.known, self.limits, shared_ids=shared)
        source = self._source({"data": sources, "labels": sheets, "gene_map": _listed(gene_map)})
        dataset = dataset.changed(notes=found.notes + dataset.notes, source=source)
        if labelled is not False:
            dataset = relabelled(dataset, self.options)
        return self.known.noted(dataset) if self.known else dataset

    def taken(self, column: str) -> str | None:
        """The field that every cohort took for `column`, if they agree."""
        names = {getattr(each, column) for each in self.chosen}
        return names.pop() if len(names) == 1 else None

    def _label_files(self, labels: Any, data: Any) -> list[LabelFile]:
        if not _is_file(labels):
            request = Request("labels", self.limits, for_labels=True)
            table = table_of(labels, request) if is_table(labels) else labels_table(labels, data)
            return [LabelFile(table, "labels")]
        files = []
        with ExitStack() as stack:
            for entry in list_files([labels], self.limits, stack):
                with entry.open() as file:
                    files.append(read_label_file(file, self.limits))
        return files

    def _read_cohorts(self, sources: list[Any], found: CohortReader) -> None:
        """The cohorts keep the order of `sources`, by which labels files can be paired."""
        places = [place for place, source in enumerate(sources) if _is_file(source)]
        cohorts = [
            (
                place,
                self._in_memory(source, f"cohort {place + 1}" if sources[1:] else "data", found),
            )
            for place, source in enumerate(sources)
            if not _is_file(source)
        ]
        if places:
            with ExitStack() as stack:
                entries = list_files([sources[place] for place in places], self.limits, stack)
                cohorts += [(places[entry.place], each) for entry, each in found.read(entries)]
        self.cohorts = [cohort for _, cohort in sorted(cohorts, key=lambda pair: pair[0])]
        names = [cohort.name for cohort in self.cohorts]
        for number, cohort in enumerate(self.cohorts, 1):
            if names.count(cohort.name) > 1:
                cohort.name = f"{cohort.name} ({number})"

    def _in_memory(self, data: Any, name: str, found: CohortReader) -> ReadCohort:
        if isinstance(data, Dataset):
            name = data.source.get("data", name).partition("\n")[0]
            fields = SampleFields(data.fields, file=name)
            return ReadCohort(name, found.translated(data), fields, "Dataset", "samples_in_rows")
        if not is_table(data):
            raise DataError(
                f"Data of the type {type(data).__name__} has no names for its samples and genes. "
                f"Pass a file or a data frame, or make a Dataset(values, samples, genes)."
            )
        request = Request(name, self.limits, False, self.options.measure, self.preferred_measure)
        with errors_about(name):
            table = table_of(data, request)
        return found.of_matrix(found.reader.from_table(table, name))

    def _refuse_idle_map(self, ids: list[str], notes: list[str]) -> None:
        genes = self.cohorts[0].dataset.genes
        if not (self.known and self.known.find(genes).columns):
            raise DataError(
                f"gene_map translates none of the data's ids, such as {quote_some(genes, 3)}. Its "
                f"first column must hold them, and has {quote_some(ids[:3])}."
            )
        notes.append(Note("gene_map is not needed: the data has the model's ids.", "gene_map"))

    def _label(self, cohort: ReadCohort, files: list[LabelFile], *, needed: bool) -> None:
        dataset = cohort.dataset
        asked = {name: value for name in _COLUMNS if (value := getattr(self.options, name))}
        if (
            cohort.format == "Dataset"
            and not files
            and not asked
            and (dataset.labels or not needed)
        ):
            return
        chosen = choose_fields(
            dataset.samples, cohort.fields, files, self.options, has_ids=cohort.has_ids
        )
        self.chosen.append(chosen)
        # What a Dataset has already stays, unless an option or a labels file replaces it.
        own = dataset if cohort.format == "Dataset" else None
        cells = {}
        for name, column in zip(("labels", "groups", "batches"), _COLUMNS, strict=True):
            kept = None if column in asked else getattr(own, name, None)
            cells[name] = (
                (getattr(chosen, name) or kept) if files else kept or getattr(chosen, name)
            )
        if needed and cells["labels"] is None:
            raise chosen.no_labels()
        taken = {name: value for name in _COLUMNS if (value := getattr(chosen, name))}
        with errors_about(chosen.file):
            dataset = dataset.annotated(
                **cells,
                fields=chosen.fields,
                notes=dataset.notes + chosen.notes,
                source=taken | asked,
            )
            if not any(dataset.labels or []):
                dataset = dataset.labelled() if needed else dataset.changed(labels=None)
        cohort.dataset = dataset

    def _source(self, given: dict[str, list[Any]]) -> dict[str, str]:
        """The files' names a line each, and the options as the command line takes them."""
        source = {}
        if all(map(_is_file, (each for own in given.values() for each in own))):
            for role, files in given.items():
                names = [" ".join(name.splitlines()) for name in names_of(files, role)]
                source[role] = "\n".join(
                    names if len(names) <= _MOST_NAMES_KEPT else _pattern(names)
                )
        source |= {name: self.taken(name) or "" for name in _COLUMNS}
        if self.cohorts[1:]:
            del source["batch_column"]  # naming it would put that field in the cohorts' place
        for name, value in self.options.model_dump(exclude_none=True).items():
            source[name] = value if isinstance(value, str) else _csv_line(value)
        return {name: value for name, value in source.items() if value}


def _listed(given: Any) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def _are_classes(labels: Any) -> bool:
    """Whether a list holds each sample's class. Classes repeat, and are not files."""
    if not isinstance(labels, list | tuple) or not all(c is None or np.isscalar(c) for c in labels):
        return False
    return len(set(labels)) < len(labels) and not os.path.exists(str(labels[0]))  # noqa: PTH110


def _is_file(thing: Any) -> bool:
    is_stream = hasattr(thing, "seek") and not is_table(thing) and not isinstance(thing, Mapping)
    return isinstance(thing, str | os.PathLike | Source) or is_stream


def _pattern(names: list[str]) -> list[str]:
    """Many files as one shell pattern, such as S*/quant.sf."""
    start = os.path.commonprefix(names)  # noqa: RUF071 - by letters
    ends = [name[len(start) :][::-1] for name in names]
    end = os.path.commonprefix(ends)[::-1]  # noqa: RUF071
    return [f"{start}*{end}"]


def _csv_line(cells: list[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(cells)
    return line.getvalue()

"""Sorts a request's files into cohorts: one for each matrix, and one of the one-sample files."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import PurePosixPath

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.cleaning.respelling import is_transcript
from lgpsvm.cleaning.samples import clean_samples
from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError, LimitError, quote, quote_some
from lgpsvm.genes.mapping import GeneMap
from lgpsvm.genes.matching import GeneIndex
from lgpsvm.io.archives import ListedFile
from lgpsvm.io.joining import stack
from lgpsvm.io.label_file import LabelFile, loose_id, read_label_file
from lgpsvm.io.measures import measure_kind
from lgpsvm.io.reader import MatrixReader
from lgpsvm.io.size import check_matrix
from lgpsvm.io.source import errors_about, sample_name
from lgpsvm.io.table import Matrix, SampleFields
from lgpsvm.limits import Limits
from lgpsvm.notes import Note
from lgpsvm.options import Orientation
from lgpsvm.threads import in_parallel, thread_count

# What pipelines and downloads put beside their tables.
_NO_TABLE = re.compile(
    r".*\.(json|ya?ml|xml|html?|md|pdf|png|svg|log|err|sh|py|r|bin|ba[im]|sam|cram|g[tf]f3?|bed"
    r"|f(ast)?[aq]|cel|idat|md5|parcel|summary|cnt|model|theta)(\.gz)?"
    r"|(.*/)?((readme|licen[cs]e)(\.\w+)?|(manifest|filelist)\.txt|thumbs\.db|desktop\.ini)"
    r"|.*/(aux_info|libparams|logs)/[^/]*"
    r"|.*(SJ\.out\.tab|Log(\.\w+)?\.out|abundance\.h5|[ei](_data|2t)\.ctab)",
    re.I,
)
# Two files of one sample: its transcripts, and its genes.
_TWINS = (("quant.sf", "quant.genes.sf"), ("isoforms.results", "genes.results"))
_TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xls", ".gct", ".h5ad", ".rds", ".rdata")
_MOST_FIELDS = 100
_FILES_AT_A_TIME = 32
_MOST_THREADS = 8


@dataclass
class ReadCohort:
    """A cohort's cleaned values, and what its files say that labels can be chosen from."""

    name: str
    dataset: Dataset
    fields: SampleFields
    format: str
    orientation: Orientation
    has_ids: bool = True
    measures: list[str] = field(default_factory=list)


@dataclass
class _ReadFile:
    entry: ListedFile
    matrix: Matrix
    own_name: str
    """What the file's name calls a lone sample."""


class _Rows:
    """One array for the lone samples as they are read, so that a cohort is never held twice."""

    def __init__(self) -> None:
        self._block: Floats = np.empty((0, 0))
        self._kept: list[Floats] = []

    def keep(self, row: Floats, room: int) -> Floats:
        """The row, in the array if it fits. The first gives it `room`, which costs once used."""
        if not self._kept:
            self._block = np.empty((room, row.size))
        place = len(self._kept)
        if row.size != self._block.shape[1] or place == len(self._block):
            return row
        self._block[place] = row
        self._kept.append(self._block[place : place + 1])
        return self._kept[-1]

    def stacked(self, rows: list[Floats]) -> Floats:
        is_all = len(rows) == len(self._kept) and all(map(operator.is_, rows, self._kept))
        return self._block[: len(rows)] if is_all else np.concatenate(rows)


@dataclass
class CohortReader:
    """Reads the data of one request. It gathers `notes`, and `sheets` of labels among the data."""

    reader: MatrixReader
    gene_map: GeneMap | None
    known: GeneIndex | None
    limits: Limits
    notes: list[str] = field(default_factory=list)
    sheets: list[LabelFile] = field(default_factory=list)
    mapped: bool = False
    """Whether the gene map had something to translate."""
    _rows: _Rows = field(default_factory=_Rows)

    def read(self, entries: list[ListedFile]) -> Iterator[tuple[ListedFile, ReadCohort]]:
        """Each cohort, with the first of its files."""
        files = self._tables(entries)
        lone = defaultdict(list)
        for file in files:
            if len(file.matrix.values) == 1:
                lone[file.entry.container].append(file)
        cohorts = defaultdict(list)
        for place, file in enumerate(files):
            # A folder or archive of several samples is a cohort, and so is each kind of measure.
            container = file.entry.container if len(lone[file.entry.container]) > 1 else None
            is_lone = len(file.matrix.values) == 1
            cohorts[(container, measure_kind(file.matrix.measure)) if is_lone else place].append(
                file
            )
        for own in cohorts.values():
            first = own[0]
            cohort = self._of_samples(own) if own[1:] else self.of_matrix(first.matrix)
            yield first.entry, cohort

    def of_matrix(self, matrix: Matrix) -> ReadCohort:
        name, has_ids = matrix.fields.file, matrix.samples is not None
        with errors_about(name):
            dataset = self._dataset(matrix, clean_samples(matrix.samples, len(matrix.values)))
        return ReadCohort(
            name,
            dataset,
            matrix.fields,
            matrix.format,
            matrix.orientation,
            has_ids,
            matrix.measures,
        )

    def translated(self, dataset: Dataset) -> Dataset:
        mapped = self.gene_map.apply(dataset, self.known) if self.gene_map else dataset
        self.mapped |= mapped is not dataset
        return mapped

    def _dataset(self, matrix: Matrix, samples: list[str]) -> Dataset:
        dataset = Dataset(
            matrix.values,
            samples,
            matrix.genes,
            notes=matrix.notes,
            descriptions=matrix.descriptions,  # type: ignore[arg-type]
            measure=matrix.measure,
            overwrite=True,
        )
        return self.translated(dataset)

    def _of_samples(self, files: list[_ReadFile]) -> ReadCohort:
        samples, matrices = _sample_names(files), [file.matrix for file in files]
        first, parts = matrices[0], {}
        notes = list(dict.fromkeys(note for matrix in matrices for note in matrix.notes))
        for _, run in groupby(range(len(files)), lambda row: matrices[row].genes):
            rows = list(run)
            values = self._rows.stacked([matrices[row].values for row in rows])
            run_first = matrices[rows[0]]
            run_first.values, run_first.notes = values, []
            with errors_about(run_first.fields.file):
                parts[samples[rows[0]]] = self._dataset(run_first, [samples[row] for row in rows])
        dataset, *others = parts.values()
        notes += dict.fromkeys(note for part in parts.values() for note in part.notes)
        if others:
            every, genes, descriptions = stack(parts, self.known, self.limits, [])
            dataset = dataset.changed(
                values=every, samples=samples, genes=genes, descriptions=descriptions
            )
            notes.append(Note("The files do not all list the same genes in one order.", "files"))
        notes.append(Note(f"Files of one sample each: {len(files):,}.", "files"))
        headings = dict.fromkeys(name for matrix in matrices for name in matrix.fields.cells)
        cells = {h: [m.fields.cells.get(h, [""])[0] for m in matrices] for h in headings}
        containers = {file.entry.container for file in files}
        name = (
            files[0].entry.argument if containers != {None} and len(containers) == 1 else "samples"
        )
        fields = SampleFields(cells, first.fields.minor, first.fields.label, name)
        dataset = dataset.changed(notes=notes).recounted()
        return ReadCohort(
            name, dataset, fields, first.format, first.orientation, measures=first.measures
        )

    def _tables(self, entries: list[ListedFile]) -> list[_ReadFile]:
        """The files that hold expression. Of the others, each is a sheet, skipped or refused."""
        wanted = self._wanted(entries)
        results = self._read_all(wanted)
        files = [each for each in results if isinstance(each, _ReadFile)]
        if not files:
            raise next(each for each in results if isinstance(each, DataError))

        widest = max(files, key=lambda file: file.matrix.values.size).matrix
        genes = set(widest.genes) if len(wanted) > 1 else set()
        odd = [
            f
            for f in files
            if f.matrix.genes is not widest.genes and genes.isdisjoint(f.matrix.genes)
            if not _is_other_platform(f.matrix, widest)
        ]
        usual = [file for file in files if all(file is not other for other in odd)]
        tables, skipped = [], sorted({e.name for e in entries} - {e.name for e in wanted})
        for entry, result in zip(wanted, results, strict=True):
            is_odd = isinstance(result, DataError) or any(result is other for other in odd)
            if is_odd and (sheet := self._as_sheet(entry, usual, widest.genes)):
                self.sheets.append(sheet)
            elif isinstance(result, _ReadFile):
                tables.append(result)
            elif _is_side_file(entry, usual):
                skipped.append(entry.name)
            else:
                raise result
        if skipped:
            text = (
                f"Files skipped, as they are not the expression tables: {quote_some(skipped, 3)}."
            )
            self.notes.append(Note(text, "files"))
        return tables

    def _wanted(self, entries: list[ListedFile]) -> list[ListedFile]:
        if len(entries) == 1:
            return entries
        names = {entry.name for entry in entries}
        ids = self.gene_map.columns[0] if self.gene_map else self.known.genes if self.known else []
        by_transcript = any(map(is_transcript, ids[:2]))
        twins = [pair[::-1] if by_transcript else pair for pair in _TWINS]
        wanted = [
            entry
            for entry in entries
            if not _NO_TABLE.fullmatch(entry.name)
            if not any(
                other in entry.name and entry.name.replace(other, better) in names
                for other, better in twins
            )
        ]
        if not wanted:
            raise DataError(f"None of the files is a table: {quote_some(sorted(names))}.")
        return wanted

    def _read_all(self, entries: list[ListedFile]) -> list[_ReadFile | DataError]:
        threads = min(thread_count(None), _MOST_THREADS) if len(entries) > 2 else 1
        results: list[_ReadFile | DataError] = []
        total, step = 0, 1
        while batch := entries[len(results) : len(results) + step]:
            results += in_parallel(self._try, batch, threads)
            # Threads start after the first lone sample, whose layout speeds up the others. Large
            # matrices are read one at a time, so that the limit stops them early.
            step = 1
            for file in results[-len(batch) :]:
                if isinstance(file, _ReadFile):
                    matrix, width = file.matrix, len(file.matrix.genes)
                    total += matrix.values.size
                    check_matrix(total // width, width, self.limits)
                    if len(matrix.values) == 1:
                        room = min(len(entries), self.limits.values // width)
                        matrix.values, step = self._rows.keep(matrix.values, room), _FILES_AT_A_TIME
        return results

    def _try(self, entry: ListedFile) -> _ReadFile | DataError:
        try:
            with entry.open() as file:
                read = _ReadFile(entry, self.reader.read(file), sample_name(file))
        except LimitError:
            raise
        except DataError as error:
            return error
        return read

    def _as_sheet(
        self, entry: ListedFile, files: list[_ReadFile], genes: list[str]
    ) -> LabelFile | None:
        """The file as labels, if it lists the samples of the other `files` and not their genes."""
        lone = [f for f in files if len(f.matrix.values) == 1]
        lists = [f.matrix.samples or [] for f in files if len(f.matrix.values) > 1]
        lists += [[f.own_name for f in lone], [(f.matrix.samples or [""])[0] for f in lone]]
        with suppress(DataError), entry.open() as file:
            sheet = read_label_file(file, self.limits)
            if sheet.table.format == "CLS":
                return sheet
            # A damaged table may name the same samples, but it names their genes too.
            if any(map(sheet.knows, filter(None, lists))) and not sheet.knows(genes):
                return sheet
        return None


def _is_other_platform(matrix: Matrix, other: Matrix) -> bool:
    """Whether a table has far more numbers for the `other`'s sample ids than a sheet would."""
    own, others = (set(map(loose_id, each.samples or [])) for each in (matrix, other))
    return len(matrix.genes) > _MOST_FIELDS and not own.isdisjoint(others)


def _is_side_file(entry: ListedFile, files: Sequence[_ReadFile]) -> bool:
    """Whether an unreadable file in a folder is plainly not one more of the tables beside it."""
    beside = [PurePosixPath(f.entry.name) for f in files if f.entry.container == entry.container]
    if entry.container is None or not beside:
        return False
    path, names = PurePosixPath(entry.name), {each.name for each in beside}
    if len(names) == 1 < len(beside):  # as in S1/quant.sf and S2/quant.sf
        return path.name not in names
    return _ending(path) not in {*map(_ending, beside), *_TABLE_ENDINGS}


def _ending(path: PurePosixPath) -> str:
    return PurePosixPath(path.name.casefold().removesuffix(".gz")).suffix


def _sample_names(files: list[_ReadFile]) -> list[str]:
    """The first way of naming the samples that tells them all apart."""
    ways: list[Callable[[_ReadFile], str]] = [
        lambda file: (file.matrix.samples or [file.own_name])[0],
        lambda file: file.own_name,
        lambda file: PurePosixPath(file.entry.name).parent.name,
        lambda file: file.entry.name,
    ]
    for way in ways:
        names = list(map(way, files))
        if all(names) and len(set(names)) == len(names):
            return clean_samples(names, len(names))
    repeated = next(name for place, name in enumerate(names) if name in names[:place])
    raise DataError(
        f"Two files are both named {quote(repeated)}, so their samples cannot be told apart. Name "
        f"each after its sample, or send their folders in a zip."
    )

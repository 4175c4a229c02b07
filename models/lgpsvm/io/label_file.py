"""A second file of labels, joined to the matrix by sample id."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.io import names
from lgpsvm.io.formats import read_table
from lgpsvm.io.request import Request
from lgpsvm.io.size import MOST_WORDS, too_much_text
from lgpsvm.io.source import File, errors_about, name_of, opened
from lgpsvm.io.table import Fields, SampleFields, Table, add_field
from lgpsvm.limits import DEFAULT_LIMITS, Limits
from lgpsvm.notes import Note
from lgpsvm.spelling import class_key, clean_name

_FILE_ENDINGS = re.compile(
    r"([._-]?(aligned|sortedbycoord|sorted|out|dedup|htseq|counts?))*(\.(bam|sam|cel|rcc|txt|tsv|gz))+$"
)
_PART_END = re.compile(r"\.|(?<=\d)(?=[a-z])")
_TCGA_NORMAL = re.compile(r"tcga\.\w\w\.\w{4}\.[12]\d")
_NAMES_JUDGED = 200


class NoSharedSampleError(DataError):
    """A labels file lists none of the matrix's samples."""


def loose_id(sample: str) -> str:
    """What is left of an id after R, a spreadsheet or a pipeline has had it."""
    text = unicodedata.normalize("NFC", sample).casefold()
    text = re.split(r"[/\\]", text)[-1] if "." in text[-5:] else text
    text = re.sub(r"[\W_]+", ".", _FILE_ENDINGS.sub("", text[-200:]).removesuffix(".0"))
    return re.sub(r"^x?0*(?=\d)", "", text.strip("."))


def _leading_parts(loose: str) -> list[str]:
    """The ids that this one may have been made from, longest first: its patient's, say."""
    return [loose[: end.start()] for end in _PART_END.finditer(loose)][::-1]


def join_label_files(
    files: Sequence["LabelFile"], samples: list[str] | None, count: int, notes: list[str]
) -> SampleFields:
    """The fields of all the files that list some of the `count` samples, as if of one file."""
    joined, errors = [], []
    for file in files:
        try:
            joined.append(file.join(samples, count, notes))
        except NoSharedSampleError as error:
            errors.append(error)
    if not joined:
        raise errors[0]
    merged, *others = joined
    for other in others:
        merged.minor = merged.minor | other.minor
        merged.conflicts |= other.conflicts
        merged.label = merged.label if merged.label == other.label else None
        for name, cells in other.cells.items():
            pairs = list(zip(merged.cells.get(name, cells), cells, strict=True))
            merged.cells[name] = [first if class_key(first) else second for first, second in pairs]
            if clash := next((p for p in pairs if len({*map(class_key, p)} - {""}) > 1), None):
                merged.conflicts[name] = (
                    f"It gives a sample {quote(name)} as {quote(clash[0])}, where "
                    f"{quote(other.file)} has {quote(clash[1])}. Keep the one that is right."
                )
    return merged


def read_label_file(file: File, limits: Limits = DEFAULT_LIMITS) -> "LabelFile":
    name = name_of(file, "labels")
    with errors_about(name), opened(file) as stream:
        return LabelFile(read_table(stream, Request(name, limits, for_labels=True)), name)


class LabelFile:
    def __init__(self, table: Table, name: str) -> None:
        if table.numbers.size > MOST_WORDS:
            raise too_much_text()
        self.table, self.name = table, name

    def counts(self, count: int) -> bool:
        """Whether the file has this many samples."""
        return count == len(next(iter(self._listed(self._fields).values()), []))

    def knows(self, samples: list[str]) -> bool:
        """Whether these are mostly the file's samples, or the file's samples mostly among them."""
        some = map(loose_id, samples[:: len(samples) // _NAMES_JUDGED + 1])
        spellings = [{loose, *_leading_parts(loose)[:3]} for loose in some]
        for cells in self._id_lists:
            ids = set(map(loose_id, cells))
            if 2 * sum(not ids.isdisjoint(own) for own in spellings) > len(spellings):
                return True
            # Many genes and few samples share numbers by chance, so here only names count.
            named = {cell for cell in cells if not cell.isdigit()}
            if 2 * len(named.intersection(samples)) > len(cells) > 2:
                return True
        return False

    def is_like_matrix(self) -> bool:
        numbers = self.table.numbers
        return min(numbers.shape) > 4 and bool(np.isnan(numbers[:, 1:]).mean() < 0.1)

    def join(self, samples: list[str] | None, count: int, notes: list[str]) -> SampleFields:
        """The file's fields, in the order of the matrix's `count` samples."""
        fields = self._arranged(samples or [])
        conflicts: dict[str, str] = {}
        with errors_about(self.name):
            if len(fields) == 1 and samples and set(samples) <= set(*self._columns[:1]):
                raise DataError(
                    "The file lists sample ids, but no classes. Add a column of labels."
                )
            if samples is None or len(fields) == 1:
                fields = self._by_position(fields, count, notes)
            else:
                fields = _by_id(fields, samples, conflicts, notes)
        notes.extend(Note(f"In the labels file: {note}", "labels") for note in self.table.notes)
        label = self.table.fields.label or (next(iter(fields)) if len(fields) == 1 else None)
        return SampleFields(fields, self.table.fields.minor, label, self.name, conflicts)

    @cached_property
    def _columns(self) -> list[list[str]]:
        """Each with its heading first."""
        columns = ([name, *self.table.column(c)] for c, name in enumerate(self.table.header))
        return [column for column in columns if any(column)]

    @cached_property
    def _fields(self) -> Fields:
        return self.table.fields.cells or _named(self._columns)

    @cached_property
    def _id_lists(self) -> list[list[str]]:
        columns = [
            cells
            for place, (name, cells) in enumerate(self._fields.items())
            if names.is_id(name) or name == "title" or (place < 2 and _mostly_differ(cells))
        ]
        return [self.table.header, *columns]

    def _arranged(self, samples: list[str]) -> Fields:
        """The fields, also where the samples are the columns or the file has no header."""
        wanted = set(map(loose_id, samples)) - {""}
        if not any(wanted.intersection(map(loose_id, column)) for column in self._columns[:3]):
            wanted |= {
                part
                for loose in wanted
                for part in _leading_parts(loose)
                if part[-1].isdigit() and not part.isdigit()
            }
        heads = sum(loose_id(column[0]) in wanted for column in self._columns)
        if not heads or self.table.fields.cells:
            return self._fields
        best = max(self._columns, key=lambda column: len(wanted & set(map(loose_id, column))))
        if heads > len(wanted & set(map(loose_id, best))):
            return _named([list(row) for row in zip(*self._columns, strict=True)])
        if loose_id(best[0]) in wanted:
            return _named([["", *column] for column in self._columns])
        return self._fields

    def _listed(self, fields: Fields) -> Fields:
        """A bare list of labels may have no heading, and then its first line is a label too."""
        if len(fields) == 1 and self.table.header:
            ((name, cells),) = fields.items()
            if class_key(name) in map(class_key, set(cells)):
                return {"label": [name, *cells]}
        return fields

    def _by_position(self, fields: Fields, count: int, notes: list[str]) -> Fields:
        fields = self._listed(fields)
        rows = len(next(iter(fields.values()), []))
        if rows != count:
            raise DataError(
                f"There are {rows:,} labels for {count:,} samples, and no sample ids to join them "
                f"by. Give one label for each sample, in order, or put ids in both files."
            )
        text = "Labels are matched to samples by position, as one of the files has no ids."
        notes.append(Note(text, "labels"))
        return fields


def _mostly_differ(cells: list[str]) -> bool:
    """As ids do and classes do not."""
    return 2 * len(set(cells)) > len(cells)


def _named(columns: list[list[str]]) -> Fields:
    fields: Fields = {}
    for place, (name, *cells) in enumerate(columns, 1):
        add_field(fields, name or f"column {place}", cells)
    return fields


def _by_id(
    fields: Fields, samples: list[str], conflicts: dict[str, str], notes: list[str]
) -> Fields:
    key, ids = _id_field(fields, samples)
    _refuse_shifted(fields[key], samples)
    rows_of: dict[str, list[int]] = {}
    for row, cell in enumerate(map(clean_name, fields[key])):
        rows_of.setdefault(cell, []).append(row)
    rows = [rows_of[ids[sample]] if sample in ids else [] for sample in samples]
    if respelled := [pair for pair in ids.items() if pair[0] != pair[1]]:
        example = " and ".join(map(quote, respelled[0]))
        text = f"Ids joined though spelled differently, like {example}: {len(respelled):,}."
        notes.append(Note(text, "labels"))
    if unused := len(fields[key]) - len({row for places in rows for row in places}):
        notes.append(Note(f"Rows of the labels that match no sample: {unused:,}.", "labels"))

    joined: Fields = {}
    repeated = [sample for sample, places in enumerate(rows) if len(places) > 1]
    for name, cells in fields.items():
        joined[name] = [cells[places[0]] if places else "" for places in rows]
        for sample in repeated:
            values = {class_key(cells[row]): cells[row] for row in rows[sample]}
            values.pop("", None)
            if len(values) > 1:
                conflicts[name] = (
                    f"The sample {quote(samples[sample])} is listed more than once, with "
                    f"{quote(name)} as {quote_some(list(values.values()))}. Keep the right row."
                )
            joined[name][sample] = next(iter(values.values()), "")
    if len(joined) == 2 and len(set(ids.values())) == len(ids):  # else it names the patients
        del joined[key]
    return joined


def _refuse_shifted(ids: list[str], samples: list[str]) -> None:
    """pandas numbers rows from 0 and R from 1. Joined, the labels would be one row off."""
    numbers = list(map(str, range(len(samples) + 1)))
    if {frozenset(ids), frozenset(samples)} == {frozenset(numbers[:-1]), frozenset(numbers[1:])}:
        raise DataError(
            "One file numbers the samples from 0 and the other from 1, so these are row numbers "
            "and not ids. Use the same ids in both, or send the labels alone, in order."
        )


def _id_field(fields: Fields, samples: list[str]) -> tuple[str, dict[str, str]]:
    """The field that names the samples, and the id in it of each sample that it has."""
    wanted = set(map(loose_id, samples)) - {""}
    found = {name: len(wanted & set(map(loose_id, set(cells)))) for name, cells in fields.items()}
    most = max(found.values(), default=0)
    # Numbered samples also match row numbers, ages and class codes. A heading tells them apart.
    numbered = all(map(str.isdigit, wanted))
    headed = [name for name in fields if names.is_id(name) and 2 * found[name] >= most]
    first = next(iter(fields), "")
    choices = (headed or [first]) if numbered else list(fields)
    key = max(choices, key=lambda name: (found.get(name, 0), names.is_sample_id(name)), default="")
    ids = _by_spelling(fields.get(key, []), samples)
    if 2 * len(ids) < min(len(samples), len(fields.get(key, []))) and not numbered:
        for name in sorted(fields, key=lambda name: not names.is_sample_id(name)):
            is_ids = _mostly_differ(fields[name])
            if is_ids and len(parts := _by_leading_part(fields[name], samples)) > 2 * len(ids):
                key, ids = name, parts
    if not ids:
        shown = next((cells for name, cells in fields.items() if names.is_id(name)), None)
        raise NoSharedSampleError(
            f"No sample of the matrix is in this file. The matrix has ids such as "
            f"{quote_some(samples, 3)}; this file has "
            f"{quote_some(shown or fields.get(first) or [*fields], 3)}. Use the same ids in both, "
            f"with a row for each sample."
        )
    return key, ids


def _by_loose_id(ids: Iterable[str]) -> dict[str, str]:
    """Each id under its loose spelling, unless another has the same."""
    loose = {cell: loose_id(cell) for cell in ids}
    times = Counter(loose.values())
    return {key: cell for cell, key in loose.items() if key and times[key] == 1}


def _by_spelling(cells: list[str], samples: list[str]) -> dict[str, str]:
    exact = set(map(clean_name, cells))
    ids = _by_loose_id(exact)
    respelled = {name: ids[key] for key, name in _by_loose_id(samples).items() if key in ids}
    return respelled | {sample: sample for sample in samples if sample in exact}


def _by_leading_part(cells: list[str], samples: list[str]) -> dict[str, str]:
    """Joins GSM1_x.CEL to GSM1, or a barcode to its patient, where that can mean only one thing."""
    ids, own = _by_loose_id(map(clean_name, cells)), _by_loose_id(samples)
    found = _by_spelling(cells, samples)
    for part, longer in _by_part(own, ids).items():
        # A patient's row describes the tumour, not the normal tissue beside it.
        if part.startswith("tcga."):
            longer = [
                loose
                for loose in longer
                if not _TCGA_NORMAL.match(loose) or _TCGA_NORMAL.match(part)
            ]
        # P1_1 and P1_2 are repeats of one thing. P1_T and P1_N are not.
        elif len({re.sub(r"\d+", "", loose[len(part) :]) for loose in longer}) > 1:
            continue
        found |= {own[loose]: ids[part] for loose in longer}
    for part, longer in _by_part(ids, own).items():
        if len(longer) == 1:
            found.setdefault(own[part], ids[longer[0]])
    return found


def _by_part(longer: dict[str, str], shorter: dict[str, str]) -> dict[str, list[str]]:
    """For each of the `shorter` ids, the `longer` ones that start with it."""
    found: dict[str, list[str]] = {}
    for loose in longer:
        parts = [] if loose in shorter else _leading_parts(loose)
        if part := next((p for p in parts if p in shorter and not p.isdigit()), None):
            found.setdefault(part, []).append(loose)
    return found

"""A second file of labels, joined to the matrix by sample id."""

import re
import unicodedata
from collections import Counter
from functools import cached_property

from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.io import names
from lgpsvm.io.formats import read_table
from lgpsvm.io.formats.request import Request
from lgpsvm.io.size import MOST_WORDS, too_much_text
from lgpsvm.io.source import File, errors_about, name_of, opened
from lgpsvm.io.table import Fields, SampleFields, Table, add_field
from lgpsvm.limits import DEFAULT_LIMITS, Limits
from lgpsvm.spelling import class_key, clean_name

_FILE_ENDINGS = re.compile(
    r"([._-]?(aligned|sortedbycoord|sorted|out|dedup|htseq|counts?))*(\.(bam|sam|cel|txt|tsv|gz))+$"
)


def loose_id(sample: str) -> str:
    """What is left of an id after R, a spreadsheet or a pipeline has had it."""
    text = unicodedata.normalize("NFC", sample).casefold()
    text = re.split(r"[/\\]", text)[-1] if "." in text[-5:] else text
    text = re.sub(r"[\W_]+", ".", _FILE_ENDINGS.sub("", text[-200:]).removesuffix(".0"))
    return re.sub(r"^x?0*(?=\d)", "", text.strip("."))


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
        """Whether most of these are the file's samples."""
        return 2 * sum(loose_id(sample) in self._ids for sample in samples) > len(samples)

    def join(self, samples: list[str] | None, count: int, notes: list[str]) -> SampleFields:
        """The file's fields, in the order of the matrix's `count` samples."""
        fields = self._arranged(samples or [])
        conflicts: dict[str, str] = {}
        notes.extend(f"In the labels file: {note}" for note in self.table.notes)
        with errors_about(self.name):
            if len(fields) == 1 and samples and set(samples) <= set(*self._columns[:1]):
                raise DataError(
                    "The file lists sample ids, but no classes. Add a column of labels."
                )
            if samples is None or len(fields) == 1:
                fields = self._by_position(fields, count, notes)
            else:
                fields = _by_id(fields, samples, conflicts, notes)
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
    def _ids(self) -> set[str]:
        columns = [
            cells
            for place, (name, cells) in enumerate(self._fields.items())
            if names.is_id(name) or name == "title" or (place < 2 and _mostly_differ(cells))
        ]
        return {loose_id(cell) for cells in [self.table.header, *columns] for cell in cells}

    def _arranged(self, samples: list[str]) -> Fields:
        """The fields, also where the samples are the columns or the file has no header."""
        wanted = set(map(loose_id, samples)) - {""}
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
        notes.append("Labels are matched to samples by position, as one of the files has no ids.")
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
    key = _id_field(fields, samples)
    _refuse_shifted(fields[key], samples)
    exact: dict[str, list[int]] = {}
    loose: dict[str, set[str]] = {}
    for row, cell in enumerate(map(clean_name, fields[key])):
        exact.setdefault(cell, []).append(row)
        loose.setdefault(loose_id(cell), set()).add(cell)
    alike = Counter(map(loose_id, samples))
    rows, respelled = [], []
    for sample in samples:
        spellings = loose.get(loose_id(sample), set())
        if sample not in exact and len(spellings) == 1 == alike[loose_id(sample)]:
            respelled.append((sample, sample := min(spellings)))
        rows.append(exact.get(sample, []))
    if respelled:
        example = " and ".join(map(quote, respelled[0]))
        notes.append(f"Ids joined though spelled differently, like {example}: {len(respelled):,}.")
    if unused := len(fields[key]) - sum(map(len, rows)):
        notes.append(f"Rows of the labels that match no sample: {unused:,}.")

    joined: Fields = {}
    for name, cells in fields.items():
        joined[name] = []
        for sample, places in zip(samples, rows, strict=True):
            values = {class_key(cells[row]): cells[row] for row in places}
            values.pop("", None)
            if len(values) > 1:
                conflicts[name] = (
                    f"The sample {quote(sample)} is listed more than once, with {quote(name)} "
                    f"as {quote_some(list(values.values()))}. Keep the row that is right."
                )
            joined[name].append(next(iter(values.values()), ""))
    if len(joined) == 2:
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


def _id_field(fields: Fields, samples: list[str]) -> str:
    wanted = set(map(loose_id, samples)) - {""}
    found = {name: len(wanted & set(map(loose_id, set(cells)))) for name, cells in fields.items()}
    most = max(found.values(), default=0)
    # Numbered samples also match row numbers, ages and class codes. A heading tells them apart.
    numbered = all(map(str.isdigit, wanted))
    headed = [name for name in fields if names.is_id(name) and 2 * found[name] >= most]
    first = next(iter(fields), "")
    choices = (headed or [first]) if numbered else list(fields)
    key = max(choices, key=lambda name: (found.get(name, 0), names.is_sample_id(name)), default="")
    if not found.get(key):
        ids = next((cells for name, cells in fields.items() if names.is_id(name)), None)
        raise DataError(
            f"No sample of the matrix is in this file. The matrix has ids such as "
            f"{quote_some(samples, 3)}; this file has {quote_some(ids or fields.get(first, []), 3)}"
            f". Use the same ids in both."
        )
    return key

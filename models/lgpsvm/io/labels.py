"""Choosing the fields that hold each sample's class, patient and batch."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.io import names
from lgpsvm.io.cells import resembles_number
from lgpsvm.io.label_file import LabelFile, join_label_files
from lgpsvm.io.source import errors_about
from lgpsvm.io.table import Fields, SampleFields, written_name
from lgpsvm.notes import Note
from lgpsvm.options import ReadOptions
from lgpsvm.spelling import class_key, is_off

FROM_SAMPLE_NAMES = "sample name prefix"

_MOST_CLASSES_OFFERED = 200
_MOST_ODD_CODES = 5
"""More different numbers than this are classes only if they count up from 0 or 1."""


@dataclass
class ChosenFields:
    """The cells, as written, of the fields that were taken, and what else could have been."""

    file: str
    """Where the labels were expected."""
    fields: Fields
    label_candidates: list[str]
    notes: list[str]
    labels: list[str] | None = None
    groups: list[str] | None = None
    batches: list[str] | None = None
    label_column: str | None = None
    group_column: str | None = None
    batch_column: str | None = None
    group_candidates: list[str] = field(default_factory=list)
    batch_candidates: list[str] = field(default_factory=list)
    doubt: str = ""
    """Why the only field of a labels file was not taken."""

    def no_labels(self) -> DataError:
        """The error for a caller that needs labels, when there are none."""
        name = quote(self.file, 80)
        if self.doubt:
            return DataError(f"{name}: {self.doubt}")
        if self.label_candidates:
            return DataError(
                f"{name}: It is not clear which field holds the labels. Set label_column to one of "
                f"{quote_some(self.label_candidates, 15)}, or send the labels in a file of their "
                f"own."
            )
        return DataError(
            f"{name}: No labels were found. Add a column or row named label, name yours with "
            f"label_column, or send a labels file of sample ids and classes. In a workbook, only "
            f"one sheet is read."
        )


def choose_fields(
    samples: list[str],
    own: SampleFields,
    label_files: Sequence[LabelFile],
    options: ReadOptions,
    *,
    has_ids: bool = True,
) -> ChosenFields:
    """Chooses among the fields of `label_files` and the matrix's `own`, in that order."""
    notes: list[str] = []
    ids = samples if has_ids else None
    files = [join_label_files(label_files, ids, len(samples), notes)] if label_files else []
    dropped = {name.strip().casefold() for name in options.drop_columns or []}
    for file in files:
        file.cells = {n: cells for n, cells in file.cells.items() if n.casefold() not in dropped}
    fields = {name: cells for file in (own, *files[::-1]) for name, cells in file.cells.items()}
    prefixes = _from_sample_names(samples)
    files.append(replace(own, cells=own.cells | prefixes, minor=own.minor | prefixes.keys()))
    chosen = ChosenFields(files[0].file, fields, [], notes)
    _doubt_lone_field(files[0], chosen)
    chosen.label_candidates = [*dict.fromkeys(n for file in files for n in _label_candidates(file))]

    label = options.label_column or _evident_label(files, options, notes)
    chosen.label_column, chosen.labels = _field(files, "label_column", label)
    if chosen.doubt and not label:
        notes.append(Note(chosen.doubt, "label"))

    filled = {
        name: _filled_keys(cells)
        for file in files[::-1]
        for name, cells in file.cells.items()
        if name not in (*file.conflicts, chosen.label_column, FROM_SAMPLE_NAMES)
    }
    usable = {name: keys for name, keys in filled.items() if 1 < len(set(keys)) < len(keys)}
    minor = {name for file in files for name in file.minor}
    chosen.group_candidates = _ranked(usable, names.patient_rank)
    # Two different values are "patient" and "control", not two patients.
    patients = [n for n in chosen.group_candidates if n not in minor and len(set(usable[n])) > 2]
    group = options.group_column or _first_named(patients, names.patient_rank)
    chosen.group_column, chosen.groups = _field(files, "group_column", group)
    if group and not options.group_column:
        text = (
            f"The patients are taken from {quote(group)}, and each one's samples stay in one fold. "
            f"Set group_column to none if that is wrong."
        )
        notes.append(Note(text, "group"))

    few = {name: keys for name, keys in usable.items() if 2 * len(set(keys)) <= len(keys)}
    for name, keys in filled.items():  # people often name one batch, and leave the rest empty
        if len(set(keys)) == 1 < len(keys) < len(samples) and names.batch_rank(name) is not None:
            few[name] = keys
    chosen.batch_candidates = [
        n for n in _ranked(few, names.batch_rank) if n != chosen.group_column
    ]
    batches = [name for name in chosen.batch_candidates if name not in minor]
    batch = options.batch_column or _first_named(batches, names.batch_rank)
    chosen.batch_column, chosen.batches = _field(files, "batch_column", batch)
    if batch and not options.batch_column:
        text = (
            f"The batches are taken from {quote(batch)}. Set batch_column to none if that is wrong."
        )
        notes.append(Note(text, "batch"))
    return chosen


def _filled_keys(cells: list[str]) -> list[str]:
    keys = {cell: class_key(cell) for cell in set(cells)}
    return [keys[cell] for cell in cells if keys[cell]]


def _ranked(fields: Fields, rank: Callable[[str], int | None]) -> list[str]:
    """The fields that are no quantity, with those first whose names have a `rank`."""
    ranks = {name: rank(written_name(name)) for name in fields}
    named = sorted(
        (found, place, n) for place, (n, found) in enumerate(ranks.items()) if found is not None
    )
    others = [n for n in fields if ranks[n] is None and not _is_quantity(n, fields[n])]
    return [name for *_, name in named] + others


def _first_named(candidates: list[str], rank: Callable[[str], int | None]) -> str | None:
    return next((name for name in map(written_name, candidates) if rank(name) is not None), None)


def _doubt_lone_field(file: SampleFields, chosen: ChosenFields) -> None:
    """A labels file's only field is its labels, unless it is an amount, a patient or a batch."""
    name = file.label
    if not name or len(file.cells) > 1 or names.is_class(name):
        return
    is_other = names.patient_rank(name) is not None or names.batch_rank(name) == 0
    if name not in file.cells or is_other or _is_quantity(name, file.cells[name]):
        file.label = None
        chosen.doubt = (
            f"The field {quote(name)} does not look like classes. Add a column of labels, or set "
            f"label_column to {quote(name)} if it is one."
        )


def _field(
    files: list[SampleFields], option: str, asked: str | None
) -> tuple[str | None, list[str] | None]:
    """The name and the cells of the field that is asked for."""
    if not asked or is_off(asked):
        return None, None
    for file in files:
        if (name := _find(file, asked)) is not None:
            with errors_about(file.file):
                if name in file.conflicts:
                    raise DataError(file.conflicts[name])
                _refuse_rivals(file.cells, name, option)
            return name, file.cells[name]
    every = dict.fromkeys(name for f in files for name in [*_label_candidates(f), *f.cells])
    choices = f"Choose from {quote_some(list(every), 12)}." if every else ""
    raise DataError(
        f"{quote(files[0].file, 80)}: No column, row or field is named {quote(asked)}, which "
        f"{option} asks for. {choices or 'There is none besides the values.'}"
    )


def _refuse_rivals(fields: Fields, name: str, option: str) -> None:
    """Refuses a field if another of its name says something else of a sample."""
    for other in (other for other in fields if other != name == written_name(other)):
        for first, second in zip(fields[name], fields[other], strict=False):
            if class_key(second) not in ("", class_key(first)):
                raise DataError(
                    f"Two columns or rows are named {quote(name)}, and one has {quote(first)} "
                    f"where the other has {quote(second)}. Rename or remove one of them, or set "
                    f"{option} to another field or to none."
                )


def _find(file: SampleFields, asked: str) -> str | None:
    # GEOquery calls a characteristic "grade:ch1", and h5ad keeps its fields under "obs/".
    loose = names.squashed(asked.removeprefix("obs/").removesuffix(":ch1"))
    alike = [name for name in file.cells if names.squashed(name) == loose]
    return asked if asked in file.cells else alike[0] if len(alike) == 1 else None


def _evident_label(files: list[SampleFields], options: ReadOptions, notes: list[str]) -> str | None:
    """The field to take for the labels unasked, if just one could be meant."""
    others = [name for name in (options.group_column, options.batch_column) if name]
    likely = [_likely_labels(file, others) for file in files]
    # A second file that gives only the patients or the batches leaves the labels to the matrix.
    gives_others = any(
        names.patient_rank(name) is not None or names.batch_rank(name) is not None
        for name in files[0].cells
    )
    found = likely[0] or (likely[-1] if others or gives_others else [])
    if len(found) != 1:
        return None
    if len(likely) > 1 and all(likely):
        notes.append(
            Note("The labels are those of the second file, not the matrix's own.", "label")
        )
    if not names.is_class(found[0]):
        notes.append(Note(f"The labels are taken from {quote(found[0])}.", "label"))
    return found[0]


def _likely_labels(file: SampleFields, others: list[str]) -> list[str]:
    taken = {_find(file, name) for name in others}
    return [name for name in _declared_labels(file) if name not in taken] or [
        name
        for name in _label_candidates(file)
        if name not in (*file.minor, *taken) and not names.is_nuisance(name)
        if names.patient_rank(name) is None and names.batch_rank(name) is None
    ]


def _declared_labels(file: SampleFields) -> list[str]:
    """The fields that the format or their own name declares to be the labels."""
    named = [name for name in file.cells if name not in file.minor and names.is_class(name)]
    return [file.label] if file.label else named


def _label_candidates(file: SampleFields) -> list[str]:
    """The fields that look like classes, the likeliest first."""
    declared = _declared_labels(file)
    found = [
        name
        for name, cells in file.cells.items()
        if name in declared
        or (_is_class_like(cells) and not names.is_id(name) and not _is_quantity(name, cells))
    ]
    return sorted(found, key=lambda name: (name not in declared, names.is_nuisance(name)))


def _is_class_like(cells: list[str]) -> bool:
    if len(set(cells)) > 3 * _MOST_CLASSES_OFFERED:
        return False
    keys = _filled_keys(cells)
    classes, filled = len(set(keys)), len(keys)
    return 2 <= classes <= min(max(filled // 2, 2), filled - 1, _MOST_CLASSES_OFFERED)


def _is_quantity(name: str, cells: list[str]) -> bool:
    """Whether a field holds amounts, such as ages, and not numbers that stand for classes."""
    keys = set(_filled_keys(cells))
    if len(keys) < 3 or not all(map(resembles_number, keys)):
        return False
    counts_up = all(key.isdecimal() and int(key[:9]) <= 2 * len(keys) for key in keys)
    return names.is_quantity(name) or not (counts_up or len(keys) <= _MOST_ODD_CODES)


def _from_sample_names(samples: list[str]) -> Fields:
    """Classes written into the ids, as in N1 and T1 or in mapping/HBR_1/HBR_1.bam."""
    paths = [re.split(r"[/\\]", sample)[::-1] for sample in samples]
    parts = next((part for part in zip(*paths, strict=False) if len(set(part)) > 1), ())
    for pattern in (
        r"(\d*[^\W\d_].*?)[ _.-]?(?:rep(?:licate)?[ _.-]?)?\d+(?:[._][A-Za-z._]+)?$",
        r"([^\W_]+)[ _.-]",
        r"([^\W\d_]+)",
    ):
        matches = [re.match(pattern, part[:100], re.I) for part in parts]
        prefixes = [match[1] for match in matches if match]
        whole = len(prefixes) == len(samples) and _is_class_like(prefixes)
        if whole and min(Counter(prefixes).values()) > 1:
            return {FROM_SAMPLE_NAMES: prefixes}
    return {}

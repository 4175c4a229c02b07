"""Choosing the fields that hold each sample's class, patient and batch."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.io import names
from lgpsvm.io.label_file import LabelFile
from lgpsvm.io.source import errors_about
from lgpsvm.io.table import Fields, SampleFields
from lgpsvm.notes import Note
from lgpsvm.options import ReadOptions
from lgpsvm.spelling import class_key

FROM_SAMPLE_NAMES = "sample name prefix"

_MOST_CLASSES_OFFERED = 200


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

    def no_labels(self) -> DataError:
        """The error for a caller that needs labels, when there are none."""
        name = quote(self.file, 80)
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
    files = [file.join(samples if has_ids else None, len(samples), notes) for file in label_files]
    fields = {name: cells for file in (own, *files[::-1]) for name, cells in file.cells.items()}
    prefixes = _from_sample_names(samples)
    files.append(replace(own, cells=own.cells | prefixes, minor=own.minor | prefixes.keys()))
    candidates = dict.fromkeys(name for file in files for name in _label_candidates(file))
    chosen = ChosenFields(files[0].file, fields, list(candidates), notes)
    if label := options.label_column or _evident_label(files, options, notes):
        chosen.label_column, chosen.labels = _field(files, "label_column", label)
    if group := options.group_column:
        chosen.group_column, chosen.groups = _field(files, "group_column", group)
    return chosen


def _field(files: list[SampleFields], option: str, asked: str) -> tuple[str, list[str]]:
    for file in files:
        if (name := _find(file, asked)) is not None:
            with errors_about(file.file):
                if name in file.conflicts:
                    raise DataError(file.conflicts[name])
            return name, file.cells[name]
    every = dict.fromkeys(name for f in files for name in [*_label_candidates(f), *f.cells])
    choices = f"Choose from {quote_some(list(every), 12)}." if every else ""
    raise DataError(
        f"{quote(files[0].file, 80)}: No column, row or field is named {quote(asked)}, which "
        f"{option} asks for. {choices or 'There is none besides the values.'}"
    )


def _find(file: SampleFields, asked: str) -> str | None:
    # GEOquery calls a characteristic "grade:ch1", and h5ad keeps its fields under "obs/".
    loose = names.squashed(asked.removeprefix("obs/").removesuffix(":ch1"))
    alike = [name for name in file.cells if names.squashed(name) == loose]
    return asked if asked in file.cells else alike[0] if len(alike) == 1 else None


def _evident_label(files: list[SampleFields], options: ReadOptions, notes: list[str]) -> str | None:
    """The field to take for the labels unasked, if just one could be meant."""
    likely = [_likely_labels(file, options.group_column) for file in files]
    # A second file that only gives the groups leaves the labels to the matrix.
    found = likely[0] or (likely[-1] if options.group_column else [])
    if len(found) != 1:
        return None
    if len(likely) > 1 and all(likely):
        notes.append(
            Note("The labels are those of the second file, not the matrix's own.", "label")
        )
    if not names.is_class(found[0]):
        notes.append(Note(f"The labels are taken from {quote(found[0])}.", "label"))
    return found[0]


def _likely_labels(file: SampleFields, group_column: str | None) -> list[str]:
    group = group_column and _find(file, group_column)
    return [name for name in _declared_labels(file) if name != group] or [
        name
        for name in _label_candidates(file)
        if name not in file.minor and name != group and not names.is_nuisance(name)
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
        if name in declared or (_is_class_like(cells) and not names.is_id(name))
    ]
    return sorted(found, key=lambda name: (name not in declared, names.is_nuisance(name)))


def _is_class_like(cells: list[str]) -> bool:
    distinct = set(cells)
    if len(distinct) > 3 * _MOST_CLASSES_OFFERED:
        return False
    keys = {cell: class_key(cell) for cell in distinct}
    classes = len(set(keys.values()) - {""})
    filled = sum(1 for cell in cells if keys[cell])
    return 2 <= classes <= min(max(filled // 2, 2), filled - 1, _MOST_CLASSES_OFFERED)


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

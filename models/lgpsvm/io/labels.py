"""Choosing the field that holds the classes, and cleaning its cells."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.io import names
from lgpsvm.io.cells import MISSING
from lgpsvm.io.matrix import SAVE_AS_UTF8, clean_name
from lgpsvm.io.table import Fields

FROM_SAMPLE_NAMES = "sample name prefix"

_NO_LABEL = MISSING | {"[notavailable]", "[notapplicable]", "[unknown]", "[notevaluated]", "'--"}
_WHOLE = re.compile(r"(-?\d+)[.,]0+")
_MOST_CLASSES_OFFERED = 200


@dataclass(frozen=True)
class Offer:
    """The fields that one file has for the samples."""

    fields: Fields
    minor: Fields = field(default_factory=dict)
    """Offered as labels, but never taken unasked."""
    default: str | None = None
    conflicts: dict[str, str] = field(default_factory=dict)
    """For a field that gives one sample two values, the error that using it is."""

    def cells(self, name: str) -> list[str]:
        if name in self.conflicts:
            raise DataError(self.conflicts[name])
        return self.fields[name] if name in self.fields else self.minor[name]

    def find(self, asked: str) -> str | None:
        every = [*self.fields, *self.minor]
        # GEOquery calls a characteristic "grade:ch1", and h5ad keeps its fields under "obs/".
        loose = names.squashed(asked.removeprefix("obs/").removesuffix(":ch1"))
        alike = [name for name in every if names.squashed(name) == loose]
        return asked if asked in every else alike[0] if len(alike) == 1 else None

    def candidates(self) -> list[str]:
        """The fields that look like classes, the likeliest first."""
        found = [
            name
            for name, cells in (self.fields | self.minor).items()
            if name in self._declared or (_is_class_like(cells) and not names.is_id(name))
        ]
        return sorted(found, key=lambda n: (n not in self._declared, names.is_nuisance(n)))

    def likely(self, group_column: str | None) -> list[str]:
        """The fields that could be taken for the labels unasked. Only a lone one is."""
        group = group_column and self.find(group_column)
        return [name for name in self._declared if name != group] or [
            name
            for name in self.candidates()
            if name in self.fields and name != group and not names.is_nuisance(name)
        ]

    @cached_property
    def _declared(self) -> list[str]:
        """The fields that the format or their own name declares to be the labels."""
        return [self.default] if self.default else list(filter(names.is_class, self.fields))


def class_key(cell: str) -> str:
    """What spellings of one class have in common. Empty if the cell is no label."""
    key = "".join(unicodedata.normalize("NFKC", cell).casefold().split())
    return "" if key in _NO_LABEL else whole[1] if (whole := _WHOLE.fullmatch(key)) else key


def clean_classes(cells: Sequence[str], what: str, notes: list[str]) -> list[str]:
    """Each class under its commonest spelling, and "" where there is none."""
    spellings: dict[str, list[str]] = {}
    for cell, _ in sorted(Counter(cells).items(), key=lambda pair: (-pair[1], pair[0])):
        spellings.setdefault(class_key(cell), []).append(cell)
    cleaned = dict.fromkeys(spellings.pop("", []), "")
    merged = []
    for key, same in spellings.items():
        written = list(dict.fromkeys(" ".join(clean_name(cell).split()) for cell in same))
        cleaned |= dict.fromkeys(same, key if _WHOLE.fullmatch(written[0]) else written[0])
        merged += [" = ".join(written)] * (len(written) > 1)
    if merged:
        notes.append(
            f"{what} that differ only in case or spacing are merged: {quote_some(merged)}."
        )
    return [cleaned[cell] for cell in cells]


def from_sample_names(samples: list[str]) -> Fields:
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


def not_found(option: str, asked: str, offers: list[Offer]) -> DataError:
    every = [name for offer in offers for name in [*offer.candidates(), *offer.fields]]
    if not asked.isascii() and any("\ufffd" in name for name in every):
        return DataError(f"The headings are not in the UTF-8 encoding. {SAVE_AS_UTF8}")
    choices = f"Choose from {quote_some(list(dict.fromkeys(every)), 12)}." if every else ""
    return DataError(
        f"No column, row or field is named {quote(asked)}, which {option} asks for. "
        f"{choices or 'There is none besides the values.'}"
    )


def _is_class_like(cells: list[str]) -> bool:
    distinct = set(cells)
    if len(distinct) > 3 * _MOST_CLASSES_OFFERED:
        return False
    keys = {cell: class_key(cell) for cell in distinct}
    classes = len(set(keys.values()) - {""})
    filled = sum(1 for cell in cells if keys[cell])
    return 2 <= classes <= min(max(filled // 2, 2), filled - 1, _MOST_CLASSES_OFFERED)

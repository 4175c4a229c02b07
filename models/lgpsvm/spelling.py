"""One spelling for each name and each class, however it was typed or saved."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from lgpsvm.errors import DataError, quote, quote_some

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "-nan", "null", "?", "#n/a", "#na", "<na>", "\\n"}
)

_SAVE_AS_UTF8 = 'Save the file as UTF-8; in Excel, choose "CSV UTF-8".'
_LONGEST_NAME = 1000
_JOINERS = "\u200c\u200d"  # invisible, but part of the spelling in some scripts
# What clinical tables write besides. A bare "unknown" or "-" can be a class, so those are not here.
_NO_LABEL = re.compile(
    r"'?--+|\[(unknown|discrepancy|pending)\]"
    r"|\[?not[_.]?(available|applicable|reported|evaluated|recorded|provided|collected)\]?"
)
_WHOLE = re.compile(r"(-?\d+)[.,]0+")


def clean_name(name: str) -> str:
    """A name without outer spaces or invisible characters, and with its accents composed."""
    if len(name) > _LONGEST_NAME:
        raise DataError(f"The name {quote(name)} is over {_LONGEST_NAME:,} characters. Shorten it.")
    if name.isascii() and name.isprintable():
        return name.strip()
    if "\ufffd" in name:
        raise DataError(f"The name {quote(name)} has a damaged character. {_SAVE_AS_UTF8}")
    spaced = " ".join(unicodedata.normalize("NFC", name).split())
    return "".join(c for c in spaced if c.isprintable() or c in _JOINERS).strip()


def is_off(column: str | None) -> bool:
    """Whether an option such as group_column is "none", which asks for no such field."""
    return (column or "").strip().casefold() == "none"


def class_key(cell: str) -> str:
    """What spellings of one class have in common. Empty if the cell is no label."""
    key = "".join(unicodedata.normalize("NFKC", cell).casefold().split())
    bare = key.rstrip(".")
    if key in MISSING or bare in MISSING or _NO_LABEL.fullmatch(bare):
        return ""
    return whole[1] if (whole := _WHOLE.fullmatch(key)) else bare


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

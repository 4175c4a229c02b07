"""The ways in which programs respell a gene's name."""

import re

_ENSEMBL_VERSION = re.compile(r"(ens[a-z]*\d{6,})\.\d+(?:_\d+)?(_par_y)?")
# HGNC renamed the families that spreadsheets mangle; a repaired date must match either name.
_RENAMED = re.compile(r"(septin|marchf|mtarc|delec)(\d+)")
_OLD_NAMES = {"septin": "sept", "marchf": "march", "mtarc": "marc", "delec": "dec"}

_MONTHS = {"mar": 3, "mär": 3, "mrz": 3, "sep": 9, "oct": 10, "okt": 10, "dec": 12, "dez": 12}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})t?\.?"
_DATES = [
    re.compile(rf"(?P<day>\d\d?)(?:[-/]|\. ?){_MONTH}(?:-\d\d(?:\d\d)?)?"),
    re.compile(rf"{_MONTH}-(?P<day>0\d|1\d)"),
    re.compile(r"\d{4}-(?P<month>\d\d)-(?P<day>\d\d)(?:[ t]00:00:00)?"),
]
_SYMBOLS = {
    **{(3, day): [f"MARCH{day}"] for day in range(3, 12)},
    **{(3, day): [f"MARCH{day}", f"MARC{day}"] for day in (1, 2)},
    **{(9, day): [f"SEPT{day}"] for day in range(1, 15)},
    **{(10, day): [f"OCT{day}"] for day in range(1, 12)},
    **{(12, day): [f"DEC{day}"] for day in (1, 2)},
    (9, 15): ["SEP15"],
}


def symbols_behind_date(name: str) -> list[str]:
    """The gene symbols that a spreadsheet would have turned into this text, such as 2-Sep."""
    if "-" not in name and "." not in name and "/" not in name:
        return []
    text = name.casefold()
    for pattern in _DATES:
        if date := pattern.fullmatch(text):
            month = _MONTHS.get(date["month"]) or int(date["month"])
            return _SYMBOLS.get((month, int(date["day"])), [])
    return []


def gene_key(name: str) -> str:
    """What two spellings of one gene have in common."""
    key = name.strip().casefold()
    if versioned := _ENSEMBL_VERSION.fullmatch(key):
        return versioned[1] + (versioned[2] or "")
    if renamed := _RENAMED.fullmatch(key):
        return _OLD_NAMES[renamed[1]] + renamed[2]
    return key

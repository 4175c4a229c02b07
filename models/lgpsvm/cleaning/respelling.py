"""The ways in which programs respell a gene's name."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

_ENSEMBL_VERSION = re.compile(r"(ens[a-z]*\d{6,})\.\d+(?:_\d+)?(_par_y)?")
# HGNC renamed the families that spreadsheets mangle; a repaired date must match either name.
_RENAMED = re.compile(r"(septin|marchf|mtarc|delec)(\d+)")
_OLD_NAMES = {"septin": "sept", "marchf": "march", "mtarc": "marc", "delec": "dec"}

_MONTHS = {"mar": 3, "mär": 3, "mrz": 3, "sep": 9, "oct": 10, "okt": 10, "dec": 12, "dez": 12}
_MONTH_NAMES = {3: "Mar", 9: "Sep", 10: "Oct", 12: "Dec"}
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
_SERIAL_ZERO = date(1899, 12, 30)
_SERIALS = range(36526, 50000)  # the years from 2000

_NOT_IN_R = re.compile(r"[^\w.]")
_ENSEMBL_GENE = r"ENS[A-Z]*G\d{6,}(?:\.\d+)?"
_STABLE_ID = rf"\d{{1,10}}|{_ENSEMBL_GENE}"
_ONE_ID = re.compile(r"[A-Za-z\d-]++(\.\d+)?")
_COMPOUNDS = [
    # TP53|7157 and TP53 (7157), and what R makes of the second.
    re.compile(rf"(?P<symbol>[^|()]+?)(?: ?\| ?| ?\(|\.\.)(?P<id>{_STABLE_ID})[).]?"),
    re.compile(rf"(?P<symbol>[^|()]+?)[_:. ](?P<id>{_ENSEMBL_GENE})"),
    re.compile(rf"(?P<id>{_STABLE_ID})(?: ?\| ?| ?\()(?P<symbol>[A-Za-z][^|()]*)\)?"),
    re.compile(rf"(?P<id>{_ENSEMBL_GENE})[_: ](?!PAR_Y)(?P<symbol>[A-Za-z].*)"),
]
_TRANSCRIPT = re.compile(
    r"(ENS[A-Z]*T\d{6,}|[NX][MR]_\d+|uc\d{3}[a-z]{3}|FBtr\d+|TCONS_\d+)(\.\d+)?(\|.*)?"
)


def symbols_behind_date(name: str) -> list[str]:
    """The gene symbols that a spreadsheet would have turned into this text, such as 2-Sep."""
    text = name.casefold()
    if text.isalnum() or not (text[:1].isdigit() or text[:3] in _MONTHS):
        return []
    for pattern in _DATES:
        if found := pattern.fullmatch(text):
            month = _MONTHS.get(found["month"]) or int(found["month"])
            return _SYMBOLS.get((month, int(found["day"])), [])
    return []


def gene_key(name: str) -> str:
    """What two spellings of one gene have in common."""
    key = name.strip().casefold()
    if versioned := _ENSEMBL_VERSION.fullmatch(key):
        return versioned[1] + (versioned[2] or "")
    if renamed := _RENAMED.fullmatch(key):
        return _OLD_NAMES[renamed[1]] + renamed[2]
    return key


def without_serials(names: Sequence[str]) -> Sequence[str]:
    """Among symbols, a number like 44448 is a spreadsheet's serial of a date. It becomes 9-Sep."""
    numbers = list(filter(str.isdecimal, names))
    if not numbers or 2 * len(numbers) > len(names):
        return names
    days = {
        number: _SERIAL_ZERO + timedelta(int(number))
        for number in numbers
        if len(number) == 5 and int(number) in _SERIALS
    }
    dates = {}
    # SEPT9 becomes the 9th of September or, in other locales, the 1st of September 2009.
    by_day = any(day.day > 1 for day in days.values())
    for number, day in days.items():
        place = day.day if by_day or day.year > 2015 else day.year - 2000
        if (day.month, place) in _SYMBOLS and (place == day.day or len(days) > 1):
            dates[number] = f"{place}-{_MONTH_NAMES[day.month]}"
    return [dates.get(name, name) for name in names]


def r_key(name: str) -> str:
    """A name as R's `make.names` leaves it: HLA.DRA for HLA-DRA, X200039_s_at for 200039_s_at."""
    key = _NOT_IN_R.sub(".", name).casefold()
    return key if name[:1].isalpha() else f"x{key}"


def id_parts(name: str) -> list[str]:
    """The ids of one gene that a name holds, the most lasting first. Most names hold one."""
    if name.isalnum():
        return [name[1:] if name[0] == "X" and name[1:].isdecimal() else name]
    if _ONE_ID.fullmatch(name):
        return [name]
    if "|" in name and is_transcript(name):  # GENCODE's transcript|gene|...|symbol|length|type|
        parts = name.split("|")
        return parts[1:2] + parts[5:6]
    for pattern in _COMPOUNDS:
        if found := pattern.fullmatch(name):
            return [found["id"], found["symbol"]]
    return [name]


def is_stable_id(name: str) -> bool:
    """Whether this could be an Ensembl or an Entrez gene id."""
    return re.fullmatch(_STABLE_ID, name) is not None


def is_transcript(name: str) -> bool:
    return _TRANSCRIPT.fullmatch(name) is not None


def bare_id(name: str) -> str:
    """A transcript without its version and what GENCODE appends, and any other name's key."""
    found = _TRANSCRIPT.fullmatch(name)
    return found[1].casefold() if found else gene_key(name)

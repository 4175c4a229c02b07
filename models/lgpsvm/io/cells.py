"""What one cell holds: a number, nothing, or a word."""

import math
import re
from dataclasses import dataclass
from itertools import chain, compress

from lgpsvm.errors import DataError, quote
from lgpsvm.spelling import MISSING

MISSING_NUMBER = MISSING | {"-", "--", "---", ".", "none", "missing", "\u2013", "\u2014"}
"""These too mean no value, but they can be the name of a class."""

USUAL_GAPS = frozenset({*MISSING, *map(str.upper, MISSING), "NaN"})
_SAMPLED = 4000
_LIKE_NUMBER = re.compile(
    r"[<>~\u2264\u2265]? ?[-+]?(\d[\d.,'\s]*(e[-+]?\d+)?%?|inf(inity)?)", re.I
)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_POINT_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+,\d+")
_SPACED = re.compile(r"[-+]?[1-9]\d{0,2}([ '\u00a0\u202f\u2019]\d{3})+([.,]\d*)?")
_DECIMAL = re.compile(r"[-+]?\d*([.,])\d+(e[-+]?\d+)?", re.I)
_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in MISSING


def resembles_number(cell: str) -> bool:
    """True also of a number that cannot be used as it stands: <0.5, 12%, 1,5 or Inf."""
    return _LIKE_NUMBER.fullmatch(cell.strip()) is not None


def number_text(number: float) -> str:
    """A number as a name or a class: 1, not 1.0."""
    return "" if math.isnan(number) else repr(number).removesuffix(".0")


@dataclass(frozen=True)
class NumberStyle:
    decimal: str = "."
    grouped: bool = False
    """Commas mark thousands."""

    def parse(self, cell: str) -> float | None:
        """The cell's finite number, NaN if it is missing, or None if it is a word."""
        text = cell.strip()
        if text.casefold() in MISSING:
            return math.nan
        if text[0].isalpha() or text[-1].isalpha():
            return None
        text = text.replace("\u2212", "-")
        if self.decimal == "," and _POINT_GROUPED.fullmatch(text):
            text = text.replace(".", "")
        elif _SPACED.fullmatch(text):
            text = re.sub(r"[^-+\d.,]", "", text)
        if self.decimal == ",":
            text = text.replace(".", "_").replace(",", ".")
        elif self.grouped and _GROUPED.fullmatch(text):
            text = text.replace(",", "")
        numbers = _floats([text], text)
        return numbers[0] if numbers else None

    def parse_plain(self, cells: list[str]) -> list[float] | None:
        """All the cells at once, which is much faster, if each is a plain number or a gap."""
        joined = "\0".join(cells)
        if self.decimal == ",":
            joined = joined.replace(".", "_").replace(",", ".")
            cells = joined.split("\0", len(cells) - 1)
        if numbers := _floats(cells, joined):
            return numbers
        gaps = [place for place, cell in enumerate(cells) if cell in USUAL_GAPS]
        if gaps and (numbers := _floats(["0" if c in USUAL_GAPS else c for c in cells], joined)):
            for place in gaps:
                numbers[place] = math.nan
        return numbers


def _floats(cells: list[str], joined: str) -> list[float] | None:
    # float() also takes 1_000, nan and inf, which here are a name, a gap and an error.
    try:
        numbers = list(map(float, cells))
    except ValueError:
        return None
    return numbers if "_" not in joined and math.isfinite(sum(numbers)) else None


def number_style(rows: list[list[str]], delimiter: str | None = None) -> NumberStyle:
    """How a file writes its numbers, judged from its first rows.

    Where 1,234 could be either of two numbers the style leaves it a word, which is then an error.
    """
    sure, unsure = {".": 0, ",": 0}, {".": 0, ",": 0}
    grouped = whole = 0
    example = ""
    each = _SAMPLED // max(len(rows), 1) + 1
    sampled = [[cell.strip() for cell in row[1 :: len(row) // each + 1]] for row in rows]
    for cell in chain(*sampled):
        if decimal := _DECIMAL.fullmatch(cell):
            either = _THOUSANDS_OR_DECIMAL.fullmatch(cell)
            (unsure if either else sure)[decimal[1]] += 1
            example = cell if either else example
        else:
            sure[","] += _POINT_GROUPED.fullmatch(cell) is not None
            grouped += _GROUPED.fullmatch(cell) is not None
            whole += cell.isdigit() and len(cell) <= 3
    if sure[","] > sure["."] + unsure["."] + grouped:
        return NumberStyle(",")
    if sure["."] or grouped:
        return NumberStyle(".", grouped=grouped > 0)
    # Semicolons suggest a language in which the comma is decimal and the point marks thousands.
    if unsure["."] and whole > unsure["."] / 2 and (delimiter == ";" or _among_counts(sampled)):
        raise DataError(
            f"In {quote(example)} the point could mark decimals or thousands. "
            f"Save the file without thousands separators."
        )
    return NumberStyle("." if delimiter != ";" or unsure["."] > unsure[","] else ",")


def _among_counts(rows: list[list[str]]) -> bool:
    """Whether numbers like 1.234 share rows and columns with many different whole ones.

    A table with three decimals has whole numbers only in lines of their own, or as a 0 or a 40.
    """
    dotted = [
        {column for column, cell in enumerate(row) if _THOUSANDS_OR_DECIMAL.fullmatch(cell)}
        for row in rows
    ]
    columns = set[int]().union(*dotted)
    beside = (
        cell for row in compress(rows, dotted) for at, cell in enumerate(row) if at in columns
    )
    return len(set(filter(str.isdigit, beside))) > 3

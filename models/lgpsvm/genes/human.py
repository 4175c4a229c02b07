"""The shipped table of human genes, which tells that two different ids name one gene."""

import gzip
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from lgpsvm.cleaning.respelling import gene_key, id_parts

KINDS = ("symbol", "Ensembl id", "Entrez id", "former symbol", "alias")
"""The table's columns, the surest first."""
SYMBOL, ENSEMBL, ENTREZ, FORMER, ALIAS = range(len(KINDS))

_KNOWN_SHARE = 0.8
"""Of real Entrez ids the table knows over 90%. Of other numbers it knows at most three in four."""

_WORD_OR_MOUSE = re.compile("[A-Z]?[a-z]{2}")
"""SEX and AGE are old human names, but sex, Age and the mouse's Abc1 are not."""

Gene = tuple[int, str]
"""The kind of id that was given, and the gene's current symbol."""


def identify(names: Sequence[str]) -> list[Gene | None]:
    """The human gene that each name means, if any. Numbers are judged together."""
    symbols, ensembl, entrez, former, aliases = load_table()
    parts = [id_parts(name) for name in names]
    numbers = entrez if _are_entrez([p for own in parts for p in own if p.isdecimal()]) else {}

    def look_up(part: str) -> Gene | None:
        if part.isdecimal():
            return (ENTREZ, numbers[part]) if part in numbers else None
        if symbol := ensembl.get(gene_key(part).upper() if part[:3].upper() == "ENS" else ""):
            return ENSEMBL, symbol
        upper = part.upper()
        dashed = upper.replace(".", "-")  # as R respells HLA-DRA
        if symbol := symbols.get(upper) or symbols.get(dashed):
            return SYMBOL, symbol
        if not _WORD_OR_MOUSE.match(part):
            for kind, table in ((FORMER, former), (ALIAS, aliases)):
                if symbol := table.get(upper) or table.get(dashed):
                    return kind, symbol
        stem, _, number = upper.rpartition(".")  # as R respells TP53|7157
        if stem and (symbol := entrez.get(number)) and symbol.upper() == stem.replace(".", "-"):
            return ENTREZ, symbol
        unnamed = entrez.get(upper[3:]) if upper.startswith("LOC") else None
        return (FORMER, unnamed) if unnamed else None

    # In TP53|7157 the number outlasts the symbol, and `id_parts` puts it first.
    return [next(filter(None, map(look_up, own)), None) for own in parts]


def _are_entrez(numbers: list[str]) -> bool:
    """Whether these are Entrez ids, and not row numbers or another platform's ids."""
    distinct, entrez = set(numbers), load_table()[ENTREZ]
    counted = sum(str(row) in distinct for row in range(len(distinct) + 1))
    is_counter = 2 * counted > len(distinct) and not distinct.isdisjoint("01")
    return not is_counter and len(distinct & entrez.keys()) >= _KNOWN_SHARE * len(distinct)


@cache
def load_table() -> list[dict[str, str]]:
    """For each of `KINDS`, the symbol by upper-case id."""
    text = gzip.decompress(Path(__file__).with_name("human.tsv.gz").read_bytes()).decode()
    cells = text.replace("\n", "\t").split("\t")[len(KINDS) : -1]
    symbols, *others = (cells[column :: len(KINDS)] for column in range(len(KINDS)))
    return [{symbol.upper(): symbol for symbol in symbols}] + [
        {name: symbol for ids, symbol in zip(column, symbols, strict=True) for name in ids.split()}
        for column in others
    ]

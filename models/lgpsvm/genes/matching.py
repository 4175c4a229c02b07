"""Matching a file's genes to a model's, by name."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError, quote_some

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


class GeneIndex:
    """A model's genes, ready to be looked up."""

    def __init__(self, model_genes: Sequence[str]) -> None:
        self.genes = model_genes

    def align(self, dataset: Dataset) -> Floats:
        """The dataset's values as samples by model genes, with NaN for absent genes."""
        if dataset.genes is self.genes or dataset.genes == self.genes:
            return dataset.values
        pairs = self.match(dataset.genes)
        if not pairs:
            raise DataError(
                f"None of the model's genes is in the data. The model has ids such as "
                f"{quote_some(self.genes, 3)}; the data has {quote_some(dataset.genes, 3)}. "
                f"Send the same kind of id as the model was trained on."
            )
        columns = np.full(len(self.genes), -1)
        columns[[gene for _, gene in pairs]] = [column for column, _ in pairs]
        aligned = dataset.values.take(columns, axis=1)
        aligned[:, columns < 0] = np.nan
        chosen = columns.tolist()
        for column, gene in pairs:
            if chosen[gene] != column:  # two spellings of one gene: see REPEATED_GENES
                aligned[:, gene] = np.fmax(aligned[:, gene], dataset.values[:, column])
        return aligned

    def match(self, names: Sequence[str]) -> list[tuple[int, int]]:
        """(place in `names`, place in the model) for each name that means one model gene.

        The exact spelling goes first, since some organisms have genes that differ only in case.
        """
        exact = self.places
        pairs = [(column, exact[name]) for column, name in enumerate(names) if name in exact]
        if len(pairs) in (len(names), len(self.genes)):
            return pairs
        taken = {gene for _, gene in pairs}
        for column, name in enumerate(names):
            if name not in exact:
                found = {gene for key in _keys(name) for gene in self._by_key.get(key, ())}
                if len(found := found - taken) == 1:
                    pairs.append((column, found.pop()))
        return pairs

    def count(self, *lists: Sequence[str]) -> list[int]:
        """About how many of the model's genes each list has, well enough to compare them."""
        exact = [len(self.places.keys() & names) for names in lists]
        if 2 * max(exact, default=0) >= len(self.genes):
            return exact
        return [len(self._by_key.keys() & map(gene_key, names)) for names in lists]

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: gene for gene, name in enumerate(self.genes)}

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for gene, name in enumerate(self.genes):
            if not symbols_behind_date(name):  # a model's own 1-Mar could be either of two genes
                places[gene_key(name)].append(gene)
        return dict(places)


def _keys(name: str) -> list[str]:
    return [gene_key(symbol) for symbol in symbols_behind_date(name) or [name]]

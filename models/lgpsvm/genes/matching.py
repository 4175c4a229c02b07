"""Matching a file's genes to a model's: by name, then by spelling, then through the human table."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.cleaning.columns import Sources, gather
from lgpsvm.cleaning.respelling import (
    bare_id,
    gene_key,
    id_parts,
    is_stable_id,
    is_transcript,
    r_key,
    symbols_behind_date,
    without_serials,
)
from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError, quote_some
from lgpsvm.genes import human
from lgpsvm.genes.merging import can_add_up
from lgpsvm.notes import Note, without

_BY_NAME = "name"
_NEARLY_ALL = 0.95
_REMEMBERED = 3
"""Lists of names: a file's columns of ids, and its genes once they are cleaned."""


@dataclass
class Match:
    """Which of a list's names mean which of a model's genes."""

    total: int
    """How many genes the model has."""
    columns: dict[int, list[int]] = field(default_factory=dict)
    """For each model gene that was found, its places in the list."""
    ways: Counter[str] = field(default_factory=Counter)
    """How many genes were found in each way."""
    ambiguous: list[str] = field(default_factory=list)
    of_transcripts: bool = False

    def add(self, found: dict[int, list[int]], way: str) -> None:
        self.columns |= found
        self.ways[way] += len(found)

    def pairs(self) -> list[tuple[int, int]]:
        return [(column, gene) for gene, same in self.columns.items() for column in same]

    def how(self) -> str:
        """As in "3 by name, 2 by Entrez id"."""
        return ", ".join(f"{count:,} by {way}" for way, count in self.ways.items() if count)

    def merged(self, values: Floats) -> Floats:
        """A column for each gene in `columns`, in that order."""
        return self._gather(values, list(self.columns.values()))

    def aligned(self, values: Floats) -> Floats:
        """A column for each of the model's genes, with NaN for one that is absent."""
        return self._gather(values, self._sources)

    @cached_property
    def _sources(self) -> Sources:
        return Sources.of([self.columns.get(gene, ()) for gene in range(self.total)])

    def _gather(self, values: Floats, places: list[list[int]] | Sources) -> Floats:
        merge = np.add if self.of_transcripts and can_add_up(values) else np.fmax
        return gather(values, np.arange(len(values)), places, merge=merge)


class GeneIndex:
    """A model's genes, ready to be looked up."""

    def __init__(self, model_genes: Sequence[str]) -> None:
        self.genes = model_genes
        _indexes[id(model_genes)] = self
        self._by_way: dict[str, dict[str, list[int]]] = {}
        self._recent: list[tuple[list[str], Match]] = []

    def align(self, dataset: Dataset) -> Floats:
        """The dataset's values as samples by model genes, with NaN for absent genes."""
        if dataset.genes is self.genes or dataset.genes == self.genes:
            return dataset.values
        return self.require(dataset.genes).aligned(dataset.values)

    def aligned(self, dataset: Dataset) -> Dataset:
        """The dataset over the model's genes, with the notes of `noted`."""
        return self.noted(dataset).changed(values=self.align(dataset), genes=self.genes)

    def noted(self, dataset: Dataset) -> Dataset:
        """The same data, with a note on what matched and how unless every gene did by name."""
        if dataset.genes is self.genes or dataset.genes == self.genes:
            return dataset
        match, total = self.find(dataset.genes), len(self.genes)
        notes = without(dataset.notes, "matching")
        if match.columns and match.ways[_BY_NAME] < total:
            found = len(match.columns)
            text = f"Of the model's {total:,} genes, {found:,} are in the data: {match.how()}."
            if absent := [name for g, name in enumerate(self.genes) if g not in match.columns]:
                text += f" Absent: {quote_some(absent)}."
            if match.ambiguous:
                text += f" Ambiguous ids match nothing: {quote_some(match.ambiguous, 3)}."
            notes.append(Note(text, "matching"))
        return dataset.changed(notes=notes)

    def require(self, names: list[str]) -> Match:
        match = self.find(names)
        if not match.columns:
            raise DataError(
                f"None of the model's genes is in the data. The model has ids such as "
                f"{quote_some(self.genes, 3)}; the data has {quote_some(names, 3)}. Send the kind "
                f"of id that the model was trained on, or a gene_map from yours to those."
            )
        return match

    def match(self, names: Sequence[str]) -> list[tuple[int, int]]:
        """(place in `names`, place in the model) for each name that spells one model gene.

        The human table is left out, since a clinical column can be named like an alias.
        """
        return self._find(names, translate=False).pairs()

    def count(self, *lists: Sequence[str]) -> list[int]:
        """About how many of the model's genes each list has, well enough to compare them."""
        return self._counts(lists, enough=math.inf)

    def best(self, *lists: Sequence[str]) -> int | None:
        """Which list has the most of the model's genes. Translating stops at nearly all."""
        counts = self._counts(lists, enough=_NEARLY_ALL * len(self.genes))
        return counts.index(max(counts)) if any(counts) else None

    def find(self, names: Sequence[str]) -> Match:
        """Remembers its last answers, since one lab sends the same file time after time."""
        recent = self._recent
        match = next((match for own, match in recent if own == names), None)
        if match is None:
            match = self._find(names)
            self._recent = [(list(names), match), *recent[: _REMEMBERED - 1]]
        return match

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: gene for gene, name in enumerate(self.genes)}

    def _counts(self, lists: Sequence[Sequence[str]], enough: float) -> list[int]:
        counts = [len(self.places.keys() & names) for names in lists]
        if 2 * max(counts, default=0) >= len(self.genes):
            return counts
        for place, names in enumerate(lists):
            # A few sample names are not worth loading the table for, and some are a gene's alias.
            is_worth = 2 * len(names) >= len(self.genes) or any(map(is_stable_id, names[:20]))
            match = self.find(names) if is_worth else self._find(names, translate=False)
            counts[place] = len(match.columns) - match.ways[human.KINDS[human.ALIAS]]
            if counts[place] >= enough:
                break
        return counts

    def _find(self, names: Sequence[str], *, translate: bool = True) -> Match:
        """Each way in turn matches what the surer ones left.

        The exact spelling goes first, since some organisms have genes that differ only in case.
        """
        match, exact = Match(len(self.genes)), self.places
        match.add({exact[name]: [c] for c, name in enumerate(names) if name in exact}, _BY_NAME)
        left = [column for column, name in enumerate(names) if name not in exact]
        for way, keys in _SPELLINGS.items():
            if not left or len(match.columns) == len(self.genes):
                return match
            index = self._index(way, keys)
            choices = ((c, [g for key in keys(names[c]) for g in index.get(key, ())]) for c in left)
            used = _settle(match, names, choices, way)
            left = [column for column in left if column not in used]
        if translate and left and len(match.columns) < len(self.genes):
            self._translate(match, names, left)
        return match

    def _translate(self, match: Match, names: Sequence[str], left: list[int]) -> None:
        """A gene's current ids go before its former symbols, and those before its aliases."""
        identities = human.identify(names)
        choices = defaultdict(list)
        for column in left:
            kind, symbol = identities[column] or (0, "")
            if own := self._by_symbol.get(symbol):
                surest = min(own)[0]
                choices[max(kind, surest)].append((column, [g for k, g in own if k == surest]))
        for kind in sorted(choices):
            _settle(match, names, choices[kind], human.KINDS[kind])

    def _index(self, way: str, keys: Callable[[str], list[str]]) -> dict[str, list[int]]:
        if way not in self._by_way:
            index = defaultdict(list)
            for gene, name in enumerate(self._spelled):
                # A model's own 1-Mar could be either of two genes, and a transcript is no gene.
                is_whole = symbols_behind_date(name) or is_transcript(name)
                for key in [bare_id(name)] if is_whole else keys(name):
                    index[key].append(gene)
            self._by_way[way] = dict(index)
        return self._by_way[way]

    @cached_property
    def _spelled(self) -> list[str]:
        """A model from release 1.0.0 can still hold dates that reading now turns into symbols."""
        return [
            symbols[0] if len(symbols := symbols_behind_date(name)) == 1 else name
            for name in without_serials(self.genes)
        ]

    @cached_property
    def _by_symbol(self) -> dict[str, list[tuple[int, int]]]:
        """The model's genes by current symbol, each with the kind of id that the model has."""
        places = defaultdict(list)
        for gene, identity in enumerate(human.identify(self._spelled)):
            if identity and not is_transcript(self.genes[gene]):
                places[identity[1]].append((identity[0], gene))
        return dict(places)


_indexes: WeakValueDictionary[int, GeneIndex] = WeakValueDictionary()


def index_for(genes: Sequence[str]) -> GeneIndex:
    """The index that a model keeps of this very list, with what it has worked out, or a new one."""
    return _indexes.get(id(genes)) or GeneIndex(genes if isinstance(genes, list) else [*genes])


def _settle(
    match: Match, names: Sequence[str], choices: Iterable[tuple[int, list[int]]], way: str
) -> set[int]:
    """Adds each column that has one free gene to choose. Returns those, and the ambiguous ones."""
    found, used = defaultdict(list), set()
    for column, genes in choices:
        if free := genes and set(genes).difference(filter(match.columns.__contains__, genes)):
            used.add(column)
            if len(free) == 1:
                found[free.pop()].append(column)
            else:
                match.ambiguous.append(names[column])
    match.of_transcripts |= any(len(s) > 1 and is_transcript(names[s[0]]) for s in found.values())
    match.add(found, way)
    return used


def _plain_keys(name: str) -> list[str]:
    return list(map(gene_key, symbols_behind_date(name))) or [bare_id(name)]


def _part_keys(name: str) -> list[str]:
    """A number is no key by itself: only the human table can tell that it is a gene's."""
    return [gene_key(part) for part in id_parts(name) if not part.isdecimal() and part != "?"]


_SPELLINGS: dict[str, Callable[[str], list[str]]] = {
    "another spelling": _plain_keys,
    "R's spelling": lambda name: [r_key(name)],
    "a part of the id": _part_keys,
}

"""A user's own table of gene ids, for probes, transcripts or another species."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lgpsvm.cleaning.columns import gather
from lgpsvm.cleaning.respelling import bare_id, is_transcript, r_key, symbols_behind_date
from lgpsvm.dataset import Dataset
from lgpsvm.genes import human
from lgpsvm.genes.matching import GeneIndex
from lgpsvm.genes.merging import can_add_up
from lgpsvm.genes.symbols import SYMBOL_HEADING
from lgpsvm.notes import Note
from lgpsvm.spelling import MISSING, clean_name

# The headings of a gene's ids, the best first.
_GENE_HEADINGS = [
    re.compile(r".*symbols?", re.I),
    SYMBOL_HEADING,
    re.compile(r"gene|ilmn.gene|gene.assignment", re.I),
    re.compile(
        r"(ensembl|entrez|ncbi)?.?(gene)?.?(stable)?.?(?<=...)id|entrez(.?gene)?|ensembl", re.I
    ),
]
_NOT_SYMBOLS = 2
"""The first of those ranks that is no symbol's."""
_TRANSCRIPT_HEADING = re.compile(r"(?!.*(cluster|probe)).*(transcript|isoform|\btx).*", re.I)
_SEQUENCED = re.compile(r"count|reads|tpm|[fr]pkm", re.I)
_SEVERAL = re.compile(r"\s*(?:///|[;,])\s*")
_NO_GENE = MISSING | {"-", "--", "---", "."}
_SAMPLED = 2000


@dataclass(frozen=True)
class GeneMap:
    headings: list[str]
    columns: list[list[str]]

    def apply(self, dataset: Dataset, known: GeneIndex | None = None) -> Dataset:
        """The dataset under the map's gene ids, or `dataset` itself if the map has nothing for it.

        The column with the most of the data's ids is translated into the one with the most of the
        `known` genes, or else into the one that is headed as symbols or genes. The first column
        is always meant to be translated, and another only if that gains something.
        """
        some = dataset.genes[:: len(dataset.genes) // _SAMPLED + 1]
        found = [sum(_key(gene) in keys for gene in some) for keys in self._keys]
        source = found.index(max(found))
        target = self._target(source, dataset, known) if found[source] else None
        if target is None:
            return dataset

        targets: dict[str, set[str]] = defaultdict(set)
        for name, cell in zip(self.columns[source], self.columns[target], strict=True):
            targets[_key(name)].update(_genes_in(cell))
        # An id that is a gene's already stays, so a map may list just the ids to change.
        ready = set().union(*targets.values())
        if known:
            ready.update(dataset.genes[column] for column, _ in known.find(dataset.genes).pairs())
        elif any(_key(name) not in targets for name in dataset.genes):
            ready.update(human.load_table()[human.SYMBOL].values())
        places, ambiguous = defaultdict(list), 0
        for column, name in enumerate(dataset.genes):
            genes = targets.get(_key(name)) or ready & {name}
            ambiguous += len(genes) > 1
            if len(genes) == 1:
                places[min(genes)].append(column)
        if not places:
            return dataset
        adds = self._has_transcripts(source, dataset) and can_add_up(dataset.values)
        rows = np.arange(len(dataset.samples))
        merge = np.add if adds else np.fmax
        return dataset.changed(
            values=gather(dataset.values, rows, list(places.values()), merge=merge),
            genes=list(places),
            descriptions=self._symbols(target),
            notes=[*dataset.notes, _note(len(dataset.genes), places, ambiguous, adds)],
        ).recounted()

    def _target(self, source: int, dataset: Dataset, known: GeneIndex | None) -> int | None:
        """None if the data's ids are as good as any that the map has."""
        ranked = sorted(range(len(self.columns)), key=lambda c: (self._rank(c), c == 0))
        if known:
            others = [c for c in ranked if c != source]
            lists = [
                list({g for cell in set(self.columns[c]) for g in _genes_in(cell)}) for c in others
            ]
            own, *counts = known.count(dataset.genes, *lists)
            if own or any(counts):
                return (
                    others[counts.index(max(counts))] if max(counts) > own * bool(source) else None
                )
        return (
            next(c for c in ranked if c)
            if source == 0
            else (None if ranked[0] == source else ranked[0])
        )

    def _rank(self, column: int) -> int:
        fits = [bool(pattern.fullmatch(self.headings[column])) for pattern in _GENE_HEADINGS]
        return [*fits, True].index(True)

    def _has_transcripts(self, source: int, dataset: Dataset) -> bool:
        return bool(
            _TRANSCRIPT_HEADING.fullmatch(self.headings[source])
            or _SEQUENCED.search(dataset.measure or "")
            or 2 * sum(map(is_transcript, dataset.genes)) > len(dataset.genes)
        )

    def _symbols(self, target: int) -> dict[str, dict[str, str]]:
        pairs = (
            zip(self.columns[target], cells, strict=True)
            for column, cells in enumerate(self.columns)
            if column != target and self._rank(column) < _NOT_SYMBOLS <= self._rank(target)
        )
        return {"symbol": dict(first)} if (first := next(pairs, None)) else {}

    @cached_property
    def _keys(self) -> list[set[str]]:
        return [{_key(cell) for cell in set(cells) if cell} for cells in self.columns]


def _key(name: str) -> str:
    return r_key(bare_id(name.strip()))


def _genes_in(cell: str) -> Iterable[str]:
    """GEO parts several genes with ///, and Affymetrix writes each as accession // symbol // ..."""
    parts = [each.split(" // ")[1] for each in cell.split("///") if " // " in each]
    genes = (clean_name(gene[:200]) for gene in parts or _SEVERAL.split(cell))
    named = (gene for gene in genes if gene.casefold() not in _NO_GENE)
    return [symbol for gene in named for symbol in symbols_behind_date(gene) or [gene]]


def _note(total: int, places: dict[str, list[int]], ambiguous: int, adds: bool) -> Note:
    used = sum(map(len, places.values()))
    text = f"gene_map turns {used:,} of {total:,} ids into {len(places):,} genes."
    if used > len(places):
        text += (
            " A gene's transcripts are added up."
            if adds
            else " A gene with several ids takes each sample's largest value."
        )
    if used < total:
        text += (
            f" Left out are {total - used - ambiguous:,} ids that it gives no gene for, "
            f"and {ambiguous:,} that it gives several for."
        )
    return Note(text, "gene_map")

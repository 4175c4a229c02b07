"""Matching a file's genes to a model's, by name."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError, quote_some
from lgpsvm.genes.respelling import gene_key, symbols_behind_date

__all__ = ["GeneIndex", "symbols_behind_date"]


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
            if chosen[gene] != column:  # two spellings of one gene take the larger value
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

"""Symbols to show beside ids that people cannot read."""

import re

from lgpsvm.cleaning.respelling import is_stable_id
from lgpsvm.dataset import Dataset
from lgpsvm.genes import human

SYMBOL_HEADING = re.compile(
    r".*symbols?|(external|associated)?.?gene.?(short.?)?name|hugo|hgnc", re.I
)
_SAMPLED = 200


def gene_symbols(dataset: Dataset) -> dict[str, str]:
    """By gene id, the symbol that the file, a gene map or the human table adds to it."""
    symbols: dict[str, str] = {}
    if any(map(is_stable_id, dataset.genes[:: len(dataset.genes) // _SAMPLED + 1])):
        for gene, identity in zip(dataset.genes, human.identify(dataset.genes), strict=True):
            if identity and identity[0] in (human.ENSEMBL, human.ENTREZ):
                symbols[gene] = identity[1]
    for heading, texts in reversed(dataset.descriptions.items()):
        if _holds_symbols(heading, list(texts.values())):
            symbols |= {
                g: text for g in dataset.genes if any(map(str.isalpha, text := texts.get(g, "")))
            }
    return {g: symbol for g, symbol in symbols.items() if symbol not in (g, "NA", "na")}


def _holds_symbols(heading: str, cells: list[str]) -> bool:
    """GCT files, for one, keep symbols under Description."""
    some = cells[:: len(cells) // _SAMPLED + 1]
    if 2 * sum(" " in cell.replace(" /// ", "") for cell in some) >= len(some):
        return False
    if SYMBOL_HEADING.fullmatch(heading):
        return True
    known = [each for each in human.identify(some) if each and each[0] == human.SYMBOL]
    return 2 * len(known) > len(some)

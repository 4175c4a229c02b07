"""A model's tables as CSV, by the names that the routes and `lgpsvm show` give them."""

from collections.abc import Callable

from lgpsvm.card import ModelCard
from lgpsvm.io.export import driving_genes_csv, gene_weights_csv, held_out_csv, panel_csv


def _predictions(card: ModelCard) -> str:
    """Each training sample, as called by a model that never saw it."""
    return held_out_csv(card.classes, card.result.predictions)


def _genes(card: ModelCard) -> str:
    """The genes that drive each class most. For a panel of genes, train with `max_genes`."""
    return driving_genes_csv(card.result.driving_genes, card.symbols)


TABLES: dict[str, Callable[[ModelCard], str]] = {
    "predictions": _predictions,
    "genes": _genes,
    "weights": gene_weights_csv,
    "panel": panel_csv,
}

"""Results as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

from lgpsvm.card import ModelCard
from lgpsvm.errors import DataError
from lgpsvm.results.estimates import HeldOutPrediction
from lgpsvm.results.fit import DrivingGene
from lgpsvm.results.prediction import GeneEvidence, Prediction

Cell = str | float | int | None

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
# Classes named -1 and +1, or - and +, are common, and no spreadsheet can run them.
_HARMLESS = re.compile(r"[+-](\d+(\.\d+)?)?")
# A spreadsheet set to split at semicolons or tabs starts a new cell there, quotes or not.
_INNER_FORMULA = re.compile(r"(?<=[;\t\r\n])(?=[ \"]*[=+\-@])")


def write_csv(rows: Iterable[Sequence[Cell]]) -> str:
    """Text that would start a formula gets a leading apostrophe. Numbers stay numbers."""
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([_inert(cell) for cell in row] for row in rows)
    return out.getvalue()


def predictions_csv(classes: Sequence[str], predictions: Sequence[Prediction], model: str) -> str:
    """`model` is the model's identity. It is in every row, so that it survives cutting and pasting.

    New columns go at the end, since programs may read the others by position.
    """
    header = ["sample", "label", "top_class", *_headings(classes), "gene_coverage", "novelty"]
    header += ["reasons", "novelty_percentile", "model"]
    if any(call.explanation for call in predictions):
        header += ["runner_up", "genes_for", "genes_against"]
    rows: list[Sequence[Cell]] = [header]
    for call in predictions:
        row: list[Cell] = [call.sample, call.label, call.top_class]
        row += [*_chances(classes, call.probabilities), call.gene_coverage, call.novelty]
        row += [" ".join(call.reasons), call.novelty_percentile, model]
        if why := call.explanation:
            row += [why.runner_up, _listed(why.genes_for), _listed(why.genes_against)]
        rows.append(row + [None] * (len(header) - len(row)))
    return write_csv(rows)


def held_out_csv(classes: Sequence[str], predictions: Iterable[HeldOutPrediction]) -> str:
    rows: list[list[Cell]] = [["sample", "true_class", "top_class", *_headings(classes), "fold"]]
    for call in predictions:
        chances = _chances(classes, call.probabilities)
        rows.append([call.sample, call.true_class, call.top_class, *chances, call.fold])
    return write_csv(rows)


def driving_genes_csv(
    driving_genes: Mapping[str, Sequence[DrivingGene]], symbols: Mapping[str, str] = {}
) -> str:
    rows: list[list[Cell]] = [["class", "rank", "gene", "direction", "weight", "symbol"]]
    for name, genes in driving_genes.items():
        for rank, gene in enumerate(genes, 1):
            rows.append(
                [name, rank, gene.gene, gene.direction, gene.weight, symbols.get(gene.gene)]
            )
    return write_csv(rows)


def gene_weights_csv(card: ModelCard) -> str:
    """Every gene's pull toward each class."""
    if card.gene_weights is None:
        raise DataError(
            "This model is from a release that did not keep every gene's weight. Train it again."
        )
    rows: list[list[Cell]] = [["gene", "symbol", *(f"weight_{name}" for name in card.classes)]]
    for gene, pulls in zip(card.genes, card.gene_weights.T.tolist(), strict=True):
        rows.append([gene, card.symbols.get(gene), *(float(f"{pull:.6g}") for pull in pulls)])
    return write_csv(rows)


def panel_csv(card: ModelCard) -> str:
    """The genes that the model needs. With `max_genes`, they are in the order chosen."""
    chosen, needed = card.result.panel.genes if card.result.panel else {}, set(card.genes)
    ordered = dict.fromkeys([*(gene for gene in chosen if gene in needed), *card.genes])
    rows: list[list[Cell]] = [["gene", "symbol", "share_of_folds"]]
    shares = chosen if card.result.folds else {}
    rows += [[gene, card.symbols.get(gene), shares.get(gene)] for gene in ordered]
    return write_csv(rows)


def _listed(evidence: Iterable[GeneEvidence]) -> str:
    return ", ".join(each.symbol or each.gene for each in evidence)


def _headings(classes: Sequence[str]) -> list[str]:
    return [f"probability_{name}" for name in classes]


def _chances(classes: Sequence[str], probabilities: Mapping[str, float] | None) -> list[Cell]:
    return [probabilities[name] if probabilities else None for name in classes]


def _inert(cell: Cell) -> Cell:
    if not isinstance(cell, str) or _HARMLESS.fullmatch(cell):
        return cell
    # Python's writer leaves a bare carriage return unquoted, which would end the row.
    text = _INNER_FORMULA.sub("'", cell.replace("\r\n", "\n").replace("\r", "\n"))
    return "'" + text if _FORMULA.match(text) else text

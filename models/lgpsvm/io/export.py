"""Results as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

from lgpsvm.results.estimates import HeldOutPrediction
from lgpsvm.results.fit import DrivingGene
from lgpsvm.results.prediction import Prediction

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


def predictions_csv(classes: Sequence[str], predictions: Iterable[Prediction]) -> str:
    header = ["sample", "label", "top_class", *_headings(classes)]
    rows: list[list[Cell]] = [[*header, "gene_coverage", "novelty", "reasons"]]
    for call in predictions:
        chances = _chances(classes, call.probabilities)
        checks: list[Cell] = [call.gene_coverage, call.novelty, " ".join(call.reasons)]
        rows.append([call.sample, call.label, call.top_class, *chances, *checks])
    return write_csv(rows)


def held_out_csv(classes: Sequence[str], predictions: Iterable[HeldOutPrediction]) -> str:
    rows: list[list[Cell]] = [["sample", "true_class", "top_class", *_headings(classes), "fold"]]
    for call in predictions:
        chances = _chances(classes, call.probabilities)
        rows.append([call.sample, call.true_class, call.top_class, *chances, call.fold])
    return write_csv(rows)


def driving_genes_csv(driving_genes: Mapping[str, Sequence[DrivingGene]]) -> str:
    rows: list[list[Cell]] = [["class", "rank", "gene", "direction", "weight"]]
    for name, genes in driving_genes.items():
        for rank, gene in enumerate(genes, 1):
            rows.append([name, rank, gene.gene, gene.direction, gene.weight])
    return write_csv(rows)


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

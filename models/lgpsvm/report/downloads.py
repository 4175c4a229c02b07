"""Files carried inside the report, as data URIs."""

import base64
import gzip
from collections.abc import Sequence
from dataclasses import dataclass

from lgpsvm.card import ModelCard
from lgpsvm.io.export import driving_genes_csv, gene_weights_csv, held_out_csv, panel_csv
from lgpsvm.results.estimates import HeldOutPrediction

# These keep a report to a few megabytes at the largest cohort allowed.
MOST_PROBABILITIES = 100_000
MOST_WEIGHTS = 300_000
MOST_PLAIN_BYTES = 750_000


@dataclass(frozen=True)
class Download:
    title: str
    file_name: str
    uri: str


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def model_downloads(model: ModelCard) -> list[Download]:
    result, files = model.result, []
    if result.predictions:
        files.append(calls_download("Held-out predictions", model.classes, result.predictions))
    if result.panel:
        files.append(_csv("The panel", "panel.csv", panel_csv(model)))
    driving = driving_genes_csv(result.driving_genes, model.symbols)
    files.append(_csv("Driving genes", "genes.csv", driving))
    if model.gene_weights is not None and model.gene_weights.size <= MOST_WEIGHTS:
        files.append(_csv("Every gene's weight", "weights.csv", gene_weights_csv(model)))
    return files


def calls_download(
    title: str, classes: Sequence[str], predictions: Sequence[HeldOutPrediction]
) -> Download:
    if len(predictions) * len(classes) > MOST_PROBABILITIES:
        title, classes = f"{title}, without probabilities", []
    return _csv(title, "predictions.csv", held_out_csv(classes, predictions))


def _csv(title: str, file_name: str, text: str) -> Download:
    content = text.encode()
    if len(content) <= MOST_PLAIN_BYTES:
        return Download(title, file_name, data_uri("text/csv;charset=utf-8", content))
    packed = gzip.compress(content, compresslevel=4, mtime=0)
    return Download(title, file_name + ".gz", data_uri("application/gzip", packed))

"""Files carried inside the report, as data URIs."""

import base64
import gzip
from collections.abc import Sequence
from dataclasses import dataclass

from lgpsvm.io.export import driving_genes_csv, held_out_csv
from lgpsvm.results.estimates import TrainingResult

# These two keep a report to a few megabytes at the largest cohort allowed.
MOST_PROBABILITIES = 100_000
MOST_PLAIN_BYTES = 750_000


@dataclass(frozen=True)
class Download:
    title: str
    file_name: str
    uri: str


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def downloads(classes: Sequence[str], result: TrainingResult) -> list[Download]:
    genes = _csv("Driving genes", "genes.csv", driving_genes_csv(result.driving_genes))
    predictions = result.predictions
    if not predictions:
        return [genes]
    title = "Held-out predictions"
    if len(predictions) * len(classes) > MOST_PROBABILITIES:
        title, classes = f"{title}, without probabilities", []
    return [_csv(title, "predictions.csv", held_out_csv(classes, predictions)), genes]


def _csv(title: str, file_name: str, text: str) -> Download:
    content = text.encode()
    if len(content) <= MOST_PLAIN_BYTES:
        return Download(title, file_name, data_uri("text/csv;charset=utf-8", content))
    packed = gzip.compress(content, compresslevel=6, mtime=0)
    return Download(title, file_name + ".gz", data_uri("application/gzip", packed))

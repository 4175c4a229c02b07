"""A file becomes a `Dataset`."""

import csv
import gzip
import io
from pathlib import Path

import numpy as np

from lgpsvm.data.dataset import Dataset
from lgpsvm.data.source import Source
from lgpsvm.errors import DataError
from lgpsvm.limits import DEFAULT_LIMITS
from lgpsvm.results import DatasetSummary


class Inspection(DatasetSummary):
    format: str
    orientation: str
    label_column: str | None
    label_candidates: list[str]
    first_samples: list[str]
    first_genes: list[str]


def read_dataset(
    data,
    labels=None,
    *,
    label_column=None,
    group_column=None,
    orientation=None,
    known_genes=None,
    labelled=None,
    limits=DEFAULT_LIMITS,
):
    if isinstance(data, str | Path):
        data = Source(Path(data).name, io.BytesIO(Path(data).read_bytes()))
    elif not isinstance(data, Source):
        data = Source("data", data)
    data.file.seek(0)
    raw = data.file.read()
    text = (gzip.decompress(raw) if raw[:2] == b"\x1f\x8b" else raw).decode("utf-8-sig", "replace")
    try:
        header, *rows = csv.reader(io.StringIO(text), delimiter="\t" if "\t" in text else ",")
        meta = {
            n: [r[header.index(n)] for r in rows]
            for n in (label_column or "label", group_column)
            if n in header
        }
        keep = [i for i, n in enumerate(header) if i and n not in meta]
        values = np.array([[float(r[i] or "nan") for i in keep] for r in rows])
    except (ValueError, IndexError) as error:
        raise DataError(f"{data.name} cannot be read.") from error
    genes = list(dict.fromkeys(header[i] for i in keep))
    if len(genes) < len(keep):
        place = {g: i for i, g in enumerate(genes)}
        merged = np.full((len(genes), len(rows)), np.nan)
        np.fmax.at(merged, [place[header[i]] for i in keep], values.T)
        values = np.ascontiguousarray(merged.T)
    found = None if labelled is False else meta.get(label_column or "label")
    if labelled and not found:
        raise DataError(f"{data.name} has no label column.")
    return Dataset(
        values,
        [r[0] for r in rows],
        genes,
        found,
        meta.get(group_column),
        source={"data": data.name},
    )


def inspect_dataset(data, labels=None, **options):
    dataset = read_dataset(data, labels, **options)
    return Inspection(
        **dataset.summary().model_dump(),
        format="delimited text",
        orientation="samples_in_rows",
        label_column="label" if dataset.labels else None,
        label_candidates=["label"] if dataset.labels else [],
        first_samples=dataset.samples[:5],
        first_genes=dataset.genes[:5],
    )

"""Times every reader, kernel and recipe from Python, on a small and a large simulated cohort."""

import gzip
import tempfile
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import openpyxl
from tests import simulated

import lgpsvm
from benchmarks import cohorts
from benchmarks.serving_tools import seconds
from lgpsvm.warm_up import warm_up

SIZES = [((20, 20), 500), ((80,) * 5, 8_000)]


def table(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def write_files(data, folder):
    """The dataset in each format, unlabelled."""
    samples, genes, values = data.samples, data.genes, data.values.round(3)
    by_sample = [["sample", *genes]] + [[s, *row] for s, row in zip(samples, values, strict=True)]
    by_gene = [[gene, *row] for gene, row in zip(genes, values.T.tolist(), strict=True)]
    called = [["", gene, *(c for v in row for c in (v, "P"))] for gene, *row in by_gene]
    texts = {
        "samples.csv": table(by_sample, ","),
        "genes.tsv": table([["gene", *samples], *by_gene]),
        "commas.csv": table(by_sample, ";").replace(".", ","),
        "data.gct": table([["#1.2"], [len(genes), len(samples)], ["Name", "Description", *samples]])
        + table([gene, "na", *row] for gene, *row in by_gene),
        "data.res": table([["Description", "Accession", "\t\t".join(samples)], [""], [len(genes)]])
        + table(called),
        "series_matrix.txt": table([["!Sample_geo_accession", *samples]])
        + table([["!series_matrix_table_begin"], ["ID_REF", *samples], *by_gene])
        + "!series_matrix_table_end\n",
        "data.arff": table([["@relation r"], *([f"@attribute {g} real"] for g in genes), ["@data"]])
        + table(values.tolist(), ","),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    (folder / "samples.csv.gz").write_bytes(gzip.compress(texts["samples.csv"].encode(), 6))
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [["gene", *samples], *by_gene]:
        sheet.append(row)
    book.save(folder / "data.xlsx")
    with h5py.File(folder / "data.h5ad", "w") as file:
        file["X"] = values
        for axis, names in (("obs", samples), ("var", genes)):
            file[f"{axis}/_index"] = np.array(names, h5py.string_dtype())
            file[axis].attrs["_index"] = "_index"


def times(sizes, n_genes, folder):
    data, found = simulated.cohort(sizes, n_genes, effect=0.6), {}
    write_files(data, folder)
    for path in sorted(folder.iterdir()):
        assert lgpsvm.read_dataset(path).values.shape == data.values.shape
        found[f"Read `{path.name}`"] = seconds(partial(lgpsvm.read_dataset, path))
    for recipe in ("auto", "paper"):
        for kernel in ("lgp", "linear", "gaussian", "polynomial"):
            work = partial(lgpsvm.train, data, recipe=recipe, kernel=kernel)
            found[f"Train `{recipe}`, `{kernel}`, nested"] = seconds(work)
    return found


def main():
    cohorts.parser(__doc__).parse_args()
    warm_up()
    columns = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(times(*size, Path(folder)))
    cohorts.header("Seconds", *(f"{sum(sizes)} x {n_genes:,}" for sizes, n_genes in SIZES))
    for work in columns[0]:
        cohorts.row(work, *(f"{column[work]:.3f}" for column in columns))


if __name__ == "__main__":
    main()

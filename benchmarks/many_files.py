"""Reads a folder of GDC count files with lgpsvm and with a pandas loop: time and peak memory."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

HEADER = (
    "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\tstranded_first\t"
    "stranded_second\ttpm_unstranded\tfpkm_unstranded\tfpkm_uq_unstranded\n"
)
SUMMARIES = ("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous")
DISTINCT = 10
"""So many files are made, and the rest are links to them, which both readers read anew."""


def write_files(folder: Path, files: int, genes: int) -> None:
    rng = np.random.default_rng(0)
    levels = rng.lognormal(2, 3, genes)
    for number in range(files):
        path = folder / f"case{number:04}" / f"s{number:04}.rna_seq.augmented_star_gene_counts.tsv"
        path.parent.mkdir()
        if number >= DISTINCT:
            path.hardlink_to(next((folder / f"case{number % DISTINCT:04}").iterdir()))
            continue
        rows = (
            f"ENSG{gene:011}.{gene % 17}\tGENE{gene}\tprotein_coding\t{count}\t{count // 2}\t"
            f"{count - count // 2}\t{count / 37:.4f}\t{count / 91:.4f}\t{count / 83:.4f}\n"
            for gene, count in enumerate(rng.poisson(levels).tolist())
        )
        summaries = "".join(f"{name}\t\t\t9\t9\t9\t\t\t\n" for name in SUMMARIES)
        path.write_text(HEADER + summaries + "".join(rows))


def with_lgpsvm(folder: Path) -> np.ndarray:
    import lgpsvm

    return lgpsvm.read_dataset(folder).values


def with_pandas(folder: Path, engine: str = "c") -> np.ndarray:
    """Parses only the two columns that are needed, and holds one copy of the gene ids."""
    import pandas as pd

    columns, genes = {}, None
    for path in sorted(folder.glob("*/*.tsv")):
        table = pd.read_csv(
            path, sep="\t", header=1, usecols=["gene_id", "unstranded"], engine=engine
        )
        genes = table["gene_id"] if genes is None else genes
        assert table["gene_id"].equals(genes)
        columns[path.name] = table["unstranded"].to_numpy()[len(SUMMARIES) :]
    return pd.DataFrame(columns).to_numpy().T


def with_pyarrow(folder: Path) -> np.ndarray:
    return with_pandas(folder, "pyarrow")


READERS = {"lgpsvm": with_lgpsvm, "pandas": with_pandas, "pandas, pyarrow engine": with_pyarrow}


def measure(reader: str, folder: Path) -> None:
    start = time.perf_counter()
    values = READERS[reader](folder)
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(
        f"| {reader} | {seconds:.1f} | {time.process_time():.1f} | {peak / 1024:,.0f} "
        f"| {values.shape[0]} x {values.shape[1]:,}, sum {values.sum():,.0f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=500)
    parser.add_argument("--genes", type=int, default=60_660)
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.child:
        measure(given.child[0], Path(given.child[1]))
        return
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), given.files, given.genes)
        print(
            "| Reader | Seconds | CPU seconds | Peak MiB | Result |\n|---|---|---|---|---|",
            flush=True,
        )
        for reader in READERS:
            subprocess.run(
                [sys.executable, "-m", __spec__.name, "--child", reader, folder], check=False
            )


if __name__ == "__main__":
    main()

"""From a matrix and its labels to a `Dataset` of every sample."""

from lgpsvm.dataset import Dataset, missing_note
from lgpsvm.io.matrix import Matrix, clean_genes, count_missing, gather
from lgpsvm.io.size import check_matrix
from lgpsvm.limits import Limits


def assemble(
    matrix: Matrix,
    samples: list[str],
    labels: list[str] | None,
    groups: list[str] | None,
    notes: list[str],
    limits: Limits,
) -> Dataset:
    check_matrix(len(samples), len(matrix.genes), limits)
    places = clean_genes(matrix.genes, notes)
    genes = list(places)
    values = gather(matrix.grid, matrix.sample_lines, matrix.gene_lines, list(places.values()))
    missing = count_missing(values, samples, genes)
    if groups is not None:
        pairs = zip(groups, labels or samples, strict=True)
        if lacking := sum(1 for group, label in pairs if label and not group):
            notes.append(f"Samples without a group, each taken as a group of its own: {lacking:,}.")
        groups = [group or f"sample {name}" for group, name in zip(groups, samples, strict=True)]
    return Dataset(values, samples, genes, labels, groups, notes + missing_note(missing))

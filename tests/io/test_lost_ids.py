"""A table whose column of ids was deleted or emptied is refused, not read in another shape."""

import io

import pytest

from lgpsvm import DataError, read_dataset

SAMPLES = ["Ann", "Bo", "Cy", "Di"]
GENES = ["TP53", "MYC", *(f"ABC{number}" for number in range(118))]


def value(sample, gene):
    return f"{len(sample) + GENES.index(gene) / 8:.3f}"


BY_GENE = [["gene", *SAMPLES], *([g, *(value(s, g) for s in SAMPLES)] for g in GENES)]
WITH_CHROMOSOME = [
    [row[0], f"chr{place % 3}" if place else "Chr", *row[1:]] for place, row in enumerate(BY_GENE)
]
LONG = [["sample", "gene", "value"], *([s, g, value(s, g)] for s in SAMPLES for g in GENES)]
WELLS = [["Well", "Sample Name", "Target Name", "Ct"]]
WELLS += [[f"A{well}", *row] for well, row in enumerate(LONG[1:])]


def read(rows):
    return read_dataset(io.BytesIO("\n".join(map("\t".join, rows)).encode()))


@pytest.mark.parametrize(
    ("rows", "column", "deleted", "emptied"),
    [
        (BY_GENE, 0, "No column names the rows", "No column names the genes"),
        (WITH_CHROMOSOME, 0, "No column names the genes", "No column names the genes"),
        (LONG, 0, "'TP53' has 4 rows", "'sample' is empty"),
        (LONG, 1, "'Ann' has 120 rows", "'gene' is empty"),
        (WELLS, 2, "names several samples", "'Target Name' is empty"),
    ],
)
def test_a_table_without_its_ids_is_refused(rows, column, deleted, emptied):
    assert read(rows).values.shape == (4, 120)
    with pytest.raises(DataError, match=deleted):
        read(row[:column] + row[column + 1 :] for row in rows)
    with pytest.raises(DataError, match=emptied):
        read([rows[0], *([*row[:column], "", *row[column + 1 :]] for row in rows[1:])])


def test_a_dash_is_no_gene():
    rows = [*BY_GENE[:4], ["-", *"1234"], ["-", *"5678"]]
    assert read(rows).genes == GENES[:3]

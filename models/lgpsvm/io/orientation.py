"""Which way a table lies, where its format does not say."""

from collections.abc import Callable

from lgpsvm.errors import DataError, quote_some
from lgpsvm.genes.matching import GeneIndex
from lgpsvm.io import names
from lgpsvm.io.ids import IdColumns
from lgpsvm.io.label_file import LabelFile
from lgpsvm.io.table import Table, near_edges
from lgpsvm.options import Orientation

_SOME = 200


def find_orientation(
    table: Table,
    ids: IdColumns,
    asked: set[str],
    known: GeneIndex | None,
    label_file: LabelFile | None,
) -> Orientation:
    """A model's genes settle it. Otherwise the signs are weighed, and one side must win clearly."""
    column = ids.of_genes()
    rows = [] if column is None else ids.cells[column]
    columns = [name for place, name in enumerate(table.header) if place not in ids.cells]
    if known:
        across, down = known.count(columns, rows)
        if across > 2 * down or down > 2 * across:
            return "samples_in_rows" if across > down else "genes_in_rows"

    edge_columns = [table.header[place] for place in near_edges(table.header)]
    edge_rows = [rows[place] for place in near_edges(rows)]
    corner = "" if column is None else table.header[column]
    samples_in_rows = _weigh(rows, columns, edge_columns, len(table.numbers), asked, label_file)
    genes_in_rows = _weigh(columns, rows, edge_rows, len(columns), asked, label_file)
    # A transposed table often keeps "sample" in its corner, so that counts for little.
    samples_in_rows += names.is_sample_or_patient_id(corner) + 4 * (not rows)
    genes_in_rows += 3 * names.is_gene_id(corner) + 2 * any(map(_describes_genes, edge_columns))
    if samples_in_rows >= max(1, 2 * genes_in_rows):
        return "samples_in_rows"
    if genes_in_rows >= max(1, 2 * samples_in_rows):
        return "genes_in_rows"
    raise DataError(
        f"It is not clear whether the samples are the rows ({quote_some(rows, 3)}) or the columns "
        f"({quote_some(columns, 3)}). Set orientation to samples_in_rows or genes_in_rows."
    )


def _weigh(
    samples: list[str],
    genes: list[str],
    edge: list[str],
    count: int,
    asked: set[str],
    label_file: LabelFile | None,
) -> int:
    """The weight of the signs that these are the `count` samples and those the genes."""
    signs = [
        (12, label_file is not None and label_file.knows(_some(samples))),
        (2, label_file is not None and label_file.counts(count)),
        (6, any(name.casefold() in asked for name in edge)),
        (4, any(map(names.is_class, edge))),
        (2, any(names.is_sample_fact(name) and not names.is_gene_fact(name) for name in edge)),
        (4, _share(genes, names.is_like_gene) > 0.03),
        (4, _share(samples, names.is_like_sample) > 0.5),
        (1, len(genes) >= max(100, 2 * count)),
        (2, len(genes) >= max(2000, 5 * count)),
    ]
    return sum(weight for weight, seen in signs if seen)


def _describes_genes(name: str) -> bool:
    return names.is_gene_fact(name) and not names.is_id(name) and not names.is_sample_fact(name)


def _some(items: list[str]) -> list[str]:
    return items[:: len(items) // _SOME + 1]


def _share(items: list[str], test: Callable[[str], bool]) -> float:
    some = _some(items)
    return sum(map(test, some)) / max(len(some), 1)

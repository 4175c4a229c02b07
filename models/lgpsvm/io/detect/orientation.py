"""Which way a table lies, where its format does not say."""

from collections.abc import Callable

from lgpsvm.errors import DataError, quote_some
from lgpsvm.io import names
from lgpsvm.io.detect.ids import Hints, IdColumns
from lgpsvm.io.measures import measure_kind
from lgpsvm.io.table import near_edges
from lgpsvm.options import Orientation

# How much each sign counts. One way wins with twice the weight of the other.
_PROOF, _ASKED_FOR, _STRONG, _GENE_HEADING, _FAIR, _WEAK = 12, 6, 4, 3, 2, 1
_NAMES_JUDGED = 200


def find_orientation(ids: IdColumns, hints: Hints) -> Orientation:
    """A model's genes settle it. Otherwise the signs are weighed, and one side must win clearly."""
    header, column = ids.table.header, ids.gene_column
    rows = [] if column is None else ids.cells[column]
    columns = [name for place, name in enumerate(header) if place not in ids.cells]
    if ids.table.subheader:
        return "genes_in_rows"
    has_no_known_gene = False
    if hints.known:
        across, down = hints.known.count(columns, rows)
        if across > 2 * down or down > 2 * across:
            return "samples_in_rows" if across > down else "genes_in_rows"
        has_no_known_gene = not across

    edge_columns = [header[place] for place in near_edges(header)]
    edge_rows = [rows[place] for place in near_edges(rows)]
    corner, count = header[column or 0], len(ids.table.numbers)
    samples_in_rows = (
        _weigh(rows, columns, edge_columns, count, hints)
        + _WEAK * names.is_sample_or_patient_id(corner)  # a transposed table often keeps it
        # Samples can do without ids, but very many unnamed rows may be genes that lost theirs.
        + _STRONG
        * (not rows and not names.is_gene_id(corner) and not _are_many(count, len(columns)))
    )
    genes_in_rows = (
        _weigh(columns, rows, edge_rows, len(columns), hints)
        + _GENE_HEADING * names.is_gene_id(corner)
        + _FAIR * any(map(_describes_genes, edge_columns))
    )
    if samples_in_rows >= max(1, 2 * genes_in_rows):
        return "samples_in_rows"
    if genes_in_rows >= max(1, 2 * samples_in_rows):
        return "genes_in_rows"
    if has_no_known_gene:  # the ids are the trouble, as matching them to the model will say
        longer = len(columns) > len(rows)
        return "samples_in_rows" if longer else "genes_in_rows"
    if not rows:
        raise DataError(
            "No column names the rows. If they are genes, put their ids in the first column. "
            "If they are samples, set orientation to samples_in_rows."
        )
    raise DataError(
        f"It is not clear whether the samples are the rows ({quote_some(rows, 3)}) or the columns "
        f"({quote_some(columns, 3)}). Set orientation to samples_in_rows or genes_in_rows."
    )


def _weigh(samples: list[str], genes: list[str], edge: list[str], count: int, hints: Hints) -> int:
    """The weight of the signs that these are the `count` samples and those the genes."""
    size = 0 if _share(genes, names.is_like_sample) > 0.5 else len(genes)
    signs = [
        (_PROOF, any(file.knows(samples) for file in hints.label_files)),
        (_FAIR, any(file.counts(count) for file in hints.label_files)),
        (_ASKED_FOR, any(map(hints.asks, edge))),
        (_ASKED_FOR, _share(samples, lambda name: bool(measure_kind(name))) > 0.3),
        (_STRONG, any(map(names.is_class, edge))),
        (_FAIR, any(names.is_sample_fact(name) and not names.is_gene_fact(name) for name in edge)),
        (_STRONG, _share(genes, names.is_like_gene) > 0.03),
        (_STRONG, _share(samples, names.is_like_sample) > 0.5),
        (_WEAK, _are_many(size, count)),
        (_FAIR, size >= max(2000, 5 * count)),
    ]
    return sum(weight for weight, seen in signs if seen)


def _are_many(genes: int, samples: int) -> bool:
    return genes >= max(100, 2 * samples)


def _describes_genes(name: str) -> bool:
    return names.is_gene_fact(name) and not names.is_id(name) and not names.is_sample_fact(name)


def _some(items: list[str]) -> list[str]:
    return items[:: len(items) // _NAMES_JUDGED + 1]


def _share(items: list[str], test: Callable[[str], bool]) -> float:
    some = _some(items)
    return sum(map(test, some)) / max(len(some), 1)

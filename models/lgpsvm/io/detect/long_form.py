"""The long form, with a row for each sample and gene, becomes a matrix. qPCR exports are such."""

import re
from itertools import combinations

import numpy as np

from lgpsvm.arrays import Floats, Ints, Mask
from lgpsvm.errors import DataError, quote
from lgpsvm.io import names
from lgpsvm.io.detect.ids import Hints, IdColumns
from lgpsvm.io.measures import (
    CYCLES,
    LAST_CYCLE,
    PLAIN,
    choose_measure,
    is_difference,
    measure_kind,
)
from lgpsvm.io.request import Request
from lgpsvm.io.size import check_matrix
from lgpsvm.io.table import Fields, SampleFields, Table, add_field
from lgpsvm.notes import Note

_MOST_COLUMNS = 100
_MORE_THAN_SAMPLES = 1000
_REPLICATE = re.compile(r"c[tq][ _.(-]*(rep[ _.]?)?\d\)?", re.I)
_WELL_HEADINGS = frozenset(["well", "wellposition", "pos", "position", "chamberid", "chamber"])
# A heading and a cell under it that rule a well out.
_UNUSED_WELLS = {
    *(("omit", "true"), ("omitted", "true")),
    *((heading, "ntc") for heading in ("task", "content", "sampletype")),
}
_NUMBERING = "-0123456789"
"""Bio-Rad numbers its sets of replicates, as in NTC-01."""


def pivoted(ids: IdColumns, hints: Hints, request: Request) -> Table | None:
    """The table with a row for each sample, or None if it is not in the long form."""
    table = ids.table
    if len(table.header) > _MOST_COLUMNS:
        return None
    below = table.subheader or [""] * len(table.header)
    headings = {
        column: f"{above} {under}".strip() if above != under else above
        for column, (above, under) in enumerate(zip(table.header, below, strict=True))
        if not hints.drops(above)
    }
    replicates = [column for column, heading in headings.items() if _REPLICATE.fullmatch(heading)]
    if replicates and any(map(names.is_sample_or_patient_id, headings.values())):
        headings = {c: heading for c, heading in headings.items() if c not in replicates}
        headings[replicates[0]] = "Ct"
    if not (keys := _key_columns(ids, headings, hints)):
        return None
    if CYCLES in map(measure_kind, headings.values()):
        table.mark_undetected()
    if empty := [headings[column] for column in keys if not any(table.column(column))]:
        raise DataError(f"The column {quote(empty[0])} is empty. Fill it in, or remove it.")
    rows = _used_rows(table, headings, keys)
    *named, genes = (_Key(table.column(column), rows) for column in keys)
    samples = named[0] if named else _Key([request.sample] * len(table.numbers), rows)
    if not samples.names or 2 * len(samples.names) > len(rows):
        return None
    check_matrix(len(samples.names), len(genes.names), request.limits)
    others = {c: h for c, h in headings.items() if c not in keys and not _is_well(h)}
    fields, gene_fields, offered = _sort_columns(table, others, samples, genes, hints)
    if not offered:
        return None

    result = Table(table.format, genes.names, np.empty((0, 0)), notes=table.notes)
    says_nothing = len(offered) == 1 and measure_kind(*offered) in (None, PLAIN)
    measure = min(offered) if says_nothing else choose_measure(list(offered), request, table.notes)
    result.measure = None if says_nothing else measure
    result.measures = list(offered) if len(offered) > 1 else []
    columns = replicates if offered[measure] in replicates else [offered[measure]]
    table.refuse_words(rows, columns, None)
    values = table.numbers[:, columns][rows]
    kind = measure_kind(result.measure or request.measure or request.preferred_measure)
    is_cycles = kind == CYCLES
    if is_cycles and not is_difference(measure):
        values = _with_empty_wells(table, headings, rows, values)
    result.numbers = _matrix_of(values, samples, genes, is_cycles, table.notes)
    result.orientation, result.frame, result.row_names = "samples_in_rows", (0, 0), samples.names
    result.fields, result.gene_fields = SampleFields(fields), gene_fields
    shown = " and ".join(quote(headings[column]) for column in keys)
    table.notes.append(Note(f"The table is in long form, with a row for each {shown}.", "layout"))
    return result


class _Key:
    """The different names in some rows of a column, and each of those rows' place among them."""

    def __init__(self, cells: list[str], rows: Ints) -> None:
        used = list(map(cells.__getitem__, rows.tolist()))
        self._rows, self.names = rows, list(dict.fromkeys(used))
        places = {name: place for place, name in enumerate(self.names)}
        self.places = np.fromiter(map(places.__getitem__, used), np.intp)

    def shared(self, cells: list[str]) -> list[str] | None:
        """The cell of each name, if all its rows that have one agree."""
        found = [""] * len(self.names)
        for place, row in zip(self.places.tolist(), self._rows.tolist(), strict=True):
            if cells[row] and found[place] not in ("", cells[row]):
                return None
            found[place] = found[place] or cells[row]
        return found if any(found) else None


def _sort_columns(
    table: Table, headings: dict[int, str], samples: _Key, genes: _Key, hints: Hints
) -> tuple[Fields, Fields, dict[str, int]]:
    """What these columns say of the samples, what of the genes, and which of them hold values."""
    fields: Fields = {}
    gene_fields: Fields = {}
    measures: dict[str, int] = {}
    for column, heading in headings.items():
        if not names.squashed(heading):
            continue
        is_measure = measure_kind(heading) or heading == hints.options.measure
        cells = [] if is_measure else table.column(column)
        if cells and (same := samples.shared(cells)):
            add_field(fields, heading, same)
        elif cells and (hints.asks(heading) or names.is_class(heading)):
            raise DataError(f"One sample has two values of {quote(heading)}. Give each its own id.")
        elif cells and len(samples.names) > 1 and (same := genes.shared(cells)):
            add_field(gene_fields, heading, same)
        elif _holds_numbers(table, column) or (is_measure and not measures):
            measures[heading] = column
    return fields, gene_fields, measures


def _key_columns(ids: IdColumns, headings: dict[int, str], hints: Hints) -> tuple[int, ...] | None:
    """The columns of samples and of genes, known by their headings or by how they cross."""
    table = ids.table
    samples = [c for c, heading in headings.items() if names.is_sample_or_patient_id(heading)]
    samples.sort(key=lambda c: ("sample" not in headings[c].casefold(), c))
    genes = [c for c, heading in headings.items() if names.is_target_id(heading)]
    if len(headings) > 4 and not any(map(_is_well, headings.values())):
        # In a wide table, "target" heads the labels.
        genes = [column for column in genes if not names.is_class(headings[column])]
    genes.sort(key=lambda c: (c != ids.gene_column, c))
    targets = [column for column in genes if names.is_qpcr_target(headings[column])]
    if targets and not samples and CYCLES in map(measure_kind, headings.values()):
        return (targets[0],)  # the wells of one sample
    words = np.bincount(table.texts.columns[table.texts.is_word], minlength=len(table.header))
    texts = [
        c
        for c in headings
        if c in (*samples, *genes, *ids.cells) or 2 * words[c] > len(table.numbers)
    ]
    others = [c for c in headings if c not in texts]
    has_value = any(map(measure_kind, headings.values())) or len(others) == 1
    if samples and genes:
        pair = samples[0], genes[0]
        is_long = has_value or (names.is_gene_id(headings[genes[0]]) and _crosses(ids, *pair))
        return pair if is_long else None
    # The finest ids go first: a sample's before its donor's.
    texts = sorted(texts[:8] if has_value else [], key=lambda c: -len(set(table.column(c))))
    for pair in combinations(texts[:5], 2):
        if _crosses(ids, *pair):
            first, second = (_like_genes(ids, c, samples, genes, hints) for c in pair)
            if first == second:
                shown = " and ".join(quote(headings[column]) for column in pair)
                raise DataError(
                    f"The table is in long form, but it is not clear which of {shown} names the "
                    f"genes. Head the two columns sample and gene."
                )
            return pair if second > first else (pair[1], pair[0])
    return None


def _crosses(ids: IdColumns, one: int, other: int) -> bool:
    """Whether the rows have most of the ways to pair the two columns' names."""
    first, second = ids.table.column(one), ids.table.column(other)
    sizes, rows = (len(set(first)), len(set(second))), len(first)
    if min(sizes) < 2 or 2 * max(sizes) > rows:
        return False
    pairs, possible = len(set(zip(first, second, strict=True))), sizes[0] * sizes[1]
    if pairs == rows:
        return 2 * pairs > possible
    # Categories such as chromosome and strand cross too, many times over.
    return ids.gene_column in (one, other) and 4 * pairs > 3 * possible


def _like_genes(
    ids: IdColumns, column: int, samples: list[int], genes: list[int], hints: Hints
) -> tuple[int, ...]:
    """The signs that a column names genes and not samples, the surest first."""
    cells = list(dict.fromkeys(ids.table.column(column)))
    return (
        hints.known.count(cells)[0] if hints.known else 0,
        (column in genes) - (column in samples),
        -any(file.knows(cells) for file in hints.label_files),
        any(map(names.is_like_gene, cells[:200])) - all(map(names.is_like_sample, cells[:200])),
        len(cells) if len(cells) >= _MORE_THAN_SAMPLES else 0,
    )


def _used_rows(table: Table, headings: dict[int, str], keys: tuple[int, ...]) -> Ints:
    """The rows that name a sample and a gene, less repeated headers, controls and omitted wells."""
    used = np.ones(len(table.numbers), bool)
    for column in keys:
        unnamed = {"", table.header[column]}
        used &= ~np.fromiter(map(unnamed.__contains__, table.column(column)), bool)
    for column, heading in headings.items():
        if unused := {cell for name, cell in _UNUSED_WELLS if name == names.squashed(heading)}:
            used &= [c.casefold().rstrip(_NUMBERING) not in unused for c in table.column(column)]
    # What follows the last value is a footer.
    valued = np.flatnonzero(~np.isnan(table.numbers).all(axis=1))
    if table.is_ragged and len(valued):
        used[valued[-1] + 1 :] &= _in_wells(table, headings)[valued[-1] + 1 :]
    if unused_count := len(used) - int(used.sum()):
        text = f"Rows skipped as unnamed, omitted or without template: {unused_count:,}."
        table.notes.append(Note(text, "skipped"))
    return np.flatnonzero(used)


def _in_wells(table: Table, headings: dict[int, str]) -> Mask:
    """Which rows stand for a well of a plate."""
    wells = [c for c, heading in headings.items() if _is_well(heading)]
    cells = table.column(wells[0]) if wells else [""] * len(table.numbers)
    return np.array([cell[-1:].isdigit() for cell in cells])


def _is_well(heading: str) -> bool:
    return names.squashed(heading) in _WELL_HEADINGS


def _holds_numbers(table: Table, column: int) -> bool:
    words = np.count_nonzero(table.texts.is_word & (table.texts.columns == column))
    return bool(np.count_nonzero(~np.isnan(table.numbers[:, column])) > words)


def _with_empty_wells(table: Table, headings: dict[int, str], rows: Ints, cycles: Floats) -> Floats:
    """A well that was run and has no cycle, or 0, detected nothing. Its value is not missing."""
    is_empty = (np.nan_to_num(cycles) == 0) & _in_wells(table, headings)[rows, None]
    return np.where(is_empty, LAST_CYCLE, cycles)


def _matrix_of(
    values: Floats, samples: _Key, genes: _Key, is_cycles: bool, notes: list[str]
) -> Floats:
    matrix = np.full((len(samples.names), len(genes.names)), np.nan)
    cells = np.repeat(samples.places * len(genes.names) + genes.places, values.shape[1])
    values = values.ravel()
    distinct, first, pair, rows = np.unique(cells, True, True, True)
    repeated = int(np.count_nonzero(rows > 1))
    if is_cycles:
        detected = values < LAST_CYCLE
        wells = np.bincount(pair, detected)
        means = np.bincount(pair, np.where(detected, values, 0)) / np.maximum(wells, 1)
        was_run = np.bincount(pair, ~np.isnan(values)) > 0
        matrix.flat[distinct] = np.where(wells, means, np.where(was_run, LAST_CYCLE, np.nan))
        text = f"Replicate wells take the mean of those that detected the gene: {repeated:,} sets."
    elif 2 * repeated > len(distinct):
        row = first[rows.argmax()]
        raise DataError(
            f"The sample {quote(samples.names[samples.places[row]])} has {rows.max():,} rows for "
            f"the gene {quote(genes.names[genes.places[row]])}, and most others have several too. "
            f"Give each sample an id of its own. If these are qPCR wells, set measure to ct."
        )
    else:
        np.fmax.at(matrix.reshape(-1), cells, values)
        text = f"Genes listed twice for a sample take their largest value: {repeated:,}."
    if repeated:
        notes.append(Note(text, "replicates"))
    return matrix

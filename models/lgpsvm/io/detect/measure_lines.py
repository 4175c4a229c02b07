"""Tables that give each sample several columns, or rows: counts and FPKM, signal and p-value."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.io import names
from lgpsvm.io.detect.annotation import Axis
from lgpsvm.io.measures import (
    PLAIN,
    STRANDS,
    choose_measure,
    choose_strand,
    is_companion,
    measure_kind,
)
from lgpsvm.io.request import Request
from lgpsvm.io.table import Table

_SEPARATOR = re.compile(r"[\s._:|/(\[-]+|(?<=\d)(?=[A-Z])")
_NUMBER = re.compile(r"\d\d")
_LONGEST_HEADING = 200
_MOST_MEASURES = 25

Parts = dict[int, tuple[str, str]]
"""For a line, its sample and its measure."""


@dataclass
class SampleLines:
    """The lines that are read as samples, and the lines that describe the genes."""

    samples: dict[int, str]
    annotation: set[int]
    measures: dict[str, int] = field(default_factory=dict)
    """For a file of one sample, the line of each measure."""


def sample_lines(table: Table, axis: Axis, annotation: set[int], request: Request) -> SampleLines:
    """One line for each sample, out of those that are not `annotation`. Sets `table.measure`."""
    lines = [line for line in axis.lines if line not in annotation]
    if table.subheader and axis.kind == "columns":
        parts = _from_two_rows(table.header, table.subheader, axis.lines)
    else:
        parts = _from_names(axis)
        if _is_one_sample(table, axis, lines, parts):
            return _one_sample(table, axis, lines, request)
    others = [line for line in lines if line not in parts]
    if len({sample for sample, _ in parts.values()}) == len(parts):
        measures = {measure for _, measure in parts.values()}
        if len(measures) == 1 and not others and measure_kind(only := measures.pop()):
            table.measure = only
        return SampleLines({line: axis.names[line] for line in lines}, annotation)
    if len(others) > len(parts):  # an ordinary matrix, with a few columns about its samples
        annotation = annotation | {n for n, (_, m) in parts.items() if m != PLAIN and _is_known(m)}
        return SampleLines({n: axis.names[n] for n in lines if n not in annotation}, annotation)

    numeric = (measure for line, (_, measure) in parts.items() if line not in axis.text_lines)
    table.measures = list(dict.fromkeys(numeric))
    default = PLAIN if PLAIN in table.measures else None
    table.measure = choose_measure(table.measures, request, table.notes, default)
    samples = {line: sample for line, (sample, kind) in parts.items() if kind == table.measure}
    if lacking := sorted({sample for sample, _ in parts.values()} - set(samples.values())):
        raise DataError(
            f"The measure {quote(table.measure)} is missing for {quote_some(lacking)}. Set measure "
            f"to one that every sample has, or leave their columns out with drop_columns."
        )
    return SampleLines(samples, set(axis.lines) - parts.keys())


def _is_one_sample(table: Table, axis: Axis, lines: list[int], parts: Parts) -> bool:
    """Whether the lines are headed by measures, as in a quantifier's file, and not by samples."""
    headings = [axis.names[line] for line in lines]
    if table.sample or (table.header[0] == "ID_REF" and "VALUE" in headings):
        return True
    if not any(map(measure_kind, headings)) or len(set(headings)) < len(headings):
        return False
    if len(set(map(measure_kind, headings)) - {None}) > 1 and len(lines) < _MOST_MEASURES:
        return True
    measures = [n for n in lines if _is_known(axis.names[n])]
    unknown = set(lines) - {*measures, *parts, *axis.text_lines}
    samples = {sample for sample, measure in parts.values() if measure_kind(measure)}
    return len(unknown) < len(measures) >= len(samples)


def _one_sample(table: Table, axis: Axis, lines: list[int], request: Request) -> SampleLines:
    offered = {axis.names[line]: line for line in lines if line not in axis.text_lines}
    if not offered:
        return SampleLines(dict.fromkeys(lines[:1], request.sample), set())  # its words are errors
    if list(offered) == STRANDS:
        genes = [not (names.is_count_summary(n) or names.is_total(n)) for n in axis.other_names]
        totals = [float(np.nansum(axis.values(line)[genes])) for line in offered.values()]
        table.measure = choose_strand(totals, request, table.notes)
    elif len(offered) == 1 and measure_kind(only := next(iter(offered))) == PLAIN:
        table.measure = only  # this says nothing, so any measure may be declared for it
    else:
        default = "VALUE" if "VALUE" in offered else None
        table.measure = choose_measure(list(offered), request, table.notes, default)
    table.measures = list(offered) if len(offered) > 1 else []
    samples = {offered[table.measure]: table.sample or request.sample}
    return SampleLines(samples, set(axis.lines) - set(offered.values()), offered)


def _from_two_rows(upper: list[str], lower: list[str], lines: list[int]) -> Parts:
    """Either row may name the measures. A measure that occurs once is a column of annotation."""
    if any(map(measure_kind, upper)) and not any(map(measure_kind, lower)):
        upper, lower = lower, upper
    samples, measures = Counter(upper), Counter(lower)
    return {
        line: (upper[line], lower[line])
        for line in lines
        if upper[line] and lower[line] and min(samples[upper[line]], measures[lower[line]]) > 1
    }


def _from_names(axis: Axis) -> Parts:
    """Splits names such as S1_FPKM and Signal.S1. Only known measures show that names are such."""
    halves = {line: _halves(axis.names[line]) for line in axis.lines}
    # CT is as often a control as a cycle.
    measures = set(
        filter(_is_known, {m for splits in halves.values() for _, m in splits} - {"CT", "ct"})
    )
    parts: Parts = {}
    for line, splits in halves.items():
        name = axis.names[line]
        known = [(s, m) for s, m in splits if m in measures and not names.is_gene_fact(s)]
        if known and not _is_known(name):
            parts[line] = max(known, key=lambda split: len(split[1]))
    samples = Counter(sample for sample, _ in parts.values())
    # What every one of these samples has besides is a measure too, whatever it is called.
    rest = {n: [s for s in halves[n] if s[0] in samples] for n in halves.keys() - parts.keys()}
    times = Counter(measure for splits in rest.values() for _, measure in splits)
    for line, splits in rest.items():
        shared = [(s, m) for s, m in splits if times[m] == len(samples) and not m.isdigit()]
        if axis.names[line] in samples:
            parts[line] = axis.names[line], PLAIN
        elif shared and samples.total() > 1:
            parts[line] = max(shared, key=lambda split: len(split[0]))
    return dict(sorted(parts.items()))


def _is_known(name: str) -> bool:
    return not _NUMBER.search(name) and bool(measure_kind(name) or is_companion(name))


def _halves(name: str) -> list[tuple[str, str]]:
    """Each way to cut a name in two, in both orders."""
    name = name[:_LONGEST_HEADING].rstrip(")]")
    cuts = [(name[: cut.start()], name[cut.end() :]) for cut in _SEPARATOR.finditer(name)]
    return [split for a, b in cuts if a and b for split in ((a, b), (b, a))]

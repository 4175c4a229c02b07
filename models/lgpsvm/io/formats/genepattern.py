"""GenePattern's and GSEA's formats: GCT and RES for values, CLS for labels."""

import re

import numpy as np

from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.io.cells import NumberStyle
from lgpsvm.io.formats.delimited import add_row, read_body
from lgpsvm.io.formats.text import Dialect, Lines
from lgpsvm.io.request import Request
from lgpsvm.io.size import check_table
from lgpsvm.io.table import SampleFields, Table, TableBuilder, add_field
from lgpsvm.notes import Note

_TABS = Dialect("\t")
_GCT_VERSION = re.compile(r'"?#(1\.[23])"?[\s,;]*')
_COUNTS = re.compile(r"\s*\d{1,12}([\s,;]+\d{1,12})*[\s,;]*", re.ASCII)
_NO_METADATA = "-666"


def is_gct(head: list[str]) -> bool:
    return _GCT_VERSION.fullmatch(head[0]) is not None


def read_gct(lines: Lines, request: Request) -> Table:
    version = "1.3" if "1.3" in lines.next_filled() else "1.2"
    counts = _counts(lines.next_filled())
    if len(counts) not in (2, 4):
        raise DataError("A GCT file's second line must give the numbers of genes and samples.")
    genes, samples, gene_facts, sample_facts = counts if len(counts) == 4 else [*counts, 1, 0]
    check_table(genes, samples, request.limits)
    line = lines.next_filled()
    dialect = Dialect(max("\t,;", key=lambda mark: (mark == "\t" and mark in line, mark in line)))
    header = dialect.split(line.rstrip(dialect.delimiter + " "), lines)
    _expect("samples", samples, len(header) - 1 - gene_facts)
    table = read_body(lines, header, dialect).finish(f"GCT {version}")
    _expect("genes", genes, len(table.numbers) - sample_facts)
    table.orientation, table.frame = "genes_in_rows", (sample_facts, 1 + gene_facts)
    table.row_names = table.column(0)
    if request.for_labels and sample_facts:  # or the labels would be joined by position
        table.fields.cells["sample"] = header[1 + gene_facts :]
    for row in range(sample_facts):
        cells = table.row(row)[1 + gene_facts :]
        cells = ["" if cell == _NO_METADATA else cell for cell in cells]
        add_field(table.fields.cells, table.row_names[row], cells)
    return table


def is_res(head: list[str]) -> bool:
    return head[0].casefold().replace('"', "").startswith("description\taccession\t") and any(
        map(_is_gene_count, head[1:3])
    )


def read_res(lines: Lines, request: Request) -> Table:
    """Each value is followed by Affymetrix's present or absent call, which is dropped."""
    cells = _TABS.split(lines.next_filled().rstrip(), lines)
    header = [cells[1], cells[0], *cells[2::2]]
    # A line of the samples' descriptions, which starts with a tab, may come before the count.
    line = lines.next_filled()
    counts = _counts(line if _is_gene_count(line) else lines.next_filled())
    rows, _ = lines.measure(len(header))
    builder = TableBuilder(header, rows, NumberStyle(), request.limits)
    for line in lines:
        cells = _TABS.split(line, lines, more=[])
        add_row(builder, cells[1::-1] + cells[2::2], lines.number, lines)
    table = builder.finish("RES")
    _expect("genes", counts[0] if counts else 0, len(table.numbers))
    table.orientation, table.frame, table.row_names = "genes_in_rows", (0, 2), table.column(0)
    table.notes.append(Note("The present or absent calls are not used.", "annotation"))
    return table


def _is_gene_count(line: str) -> bool:
    return len(_counts(line)) == 1 and not line.startswith("\t")


def is_cls(head: list[str]) -> bool:
    counts = _counts(head[0])
    return head[0].strip() == "#numeric" or (
        len(counts) == 3
        and counts[2] == 1
        and len(head) > 1
        and (head[1].lstrip().startswith("#") or len(head) == 2)
    )


def read_cls(lines: Lines, request: Request) -> Table:
    counts = _counts(lines.next_filled())
    if not request.for_labels:
        raise DataError("A CLS file holds only labels. Send it as the labels, beside the matrix.")
    if not counts:
        raise DataError("This CLS file holds a continuous phenotype. Classes are needed.")
    check_table(counts[0], 1, request.limits)
    spaces, line = Dialect(" "), lines.next_filled().strip()
    classes = spaces.split(line[1:], lines) if line.startswith("#") else []
    labels = [] if line.startswith("#") else spaces.split(line, lines)
    for line in lines:
        labels += spaces.split(line, lines)
        if len(labels) > counts[0]:
            break
    _expect("samples", counts[0], len(labels))
    table = Table("CLS", [], np.empty((len(labels), 0)), fields=SampleFields({"class": labels}))
    if classes:
        _expect("classes", counts[1], len(classes))
        table.fields.cells["class"] = named = _named(labels, classes)
        if named != labels and named[0] != classes[0]:
            table.notes.append(
                f"The CLS label {quote(labels[0])} is read as {quote(named[0])}, by its number. "
                f"GSEA goes by the order of first use, and would read it as {quote(classes[0])}."
            )
    return table


def _named(labels: list[str], classes: list[str]) -> list[str]:
    """Labels are the classes' names, their numbers, or any symbols in order of first use."""
    used = list(dict.fromkeys(labels))
    if {label.casefold() for label in used} <= {name.casefold() for name in classes}:
        return labels
    for first in (0, 1):
        numbered = {str(number): name for number, name in enumerate(classes, first)}
        if numbered.keys() >= set(used):
            return [numbered[label] for label in labels]
    if len(used) != len(classes):
        raise DataError(
            f"The labels {quote_some(used)} do not match the classes {quote_some(classes)} "
            f"on the second line."
        )
    named = dict(zip(used, classes, strict=True))
    return [named[label] for label in labels]


def _counts(line: str) -> list[int]:
    line = line.replace('"', "").rstrip("\t ,;")
    valid = len(line) < 100 and _COUNTS.fullmatch(line)
    return [int(count) for count in re.findall(r"\d+", line)] if valid else []


def _expect(what: str, declared: int, found: int) -> None:
    if declared != found:
        cut = "It may be cut short. " if found < declared else ""
        raise DataError(
            f"The file declares {declared:,} {what} but holds {max(found, 0):,}. "
            f"{cut}If it was edited, correct the count at its top."
        )

"""Instruments' files in which the table is one of several sections: NanoString and QuantStudio."""

from lgpsvm.errors import DataError
from lgpsvm.io.formats.delimited import read_body, read_delimited
from lgpsvm.io.formats.text import Dialect, Lines
from lgpsvm.io.request import Request
from lgpsvm.io.table import Table

_COUNTS, _COUNTS_END = "<Code_Summary>", "</Code_Summary>"
_RCC_FIELDS = {
    ("<Sample_Attributes>", "ID"): "ID",
    ("<Lane_Attributes>", "CartridgeID"): "CartridgeID",
}


def is_rcc(head: list[str]) -> bool:
    return head[0].lstrip('"').startswith("<Header>")


def read_rcc(lines: Lines, request: Request) -> Table:
    dialect = Dialect(max(",;\t", key="".join(lines.peek()).count))
    section, fields = "", {}
    for line in lines:
        key, value, *_ = *dialect.split(line, lines, more=[]), "", ""
        section = key if key.startswith("<") else section
        if section == _COUNTS:
            break
        if name := _RCC_FIELDS.get((section, key)):
            fields[name] = [value]
    header = dialect.split(lines.next_filled().rstrip(dialect.delimiter), lines)
    table = read_body(lines, header, dialect, end=_COUNTS_END).finish("NanoString RCC")
    if next(lines, None) is None:
        raise DataError(f"The file ends before {_COUNTS_END}. It is cut short: copy it again.")
    table.orientation, table.fields.cells, table.fields.minor = "genes_in_rows", fields, {*fields}
    return table


def is_quantstudio(head: list[str]) -> bool:
    first = next((line for line in head if not line.lstrip('"').startswith(("*", "#"))), "")
    return head[0].lstrip('"').startswith("* ") and first.lstrip('"').startswith("[")


def read_quantstudio(lines: Lines, request: Request) -> Table:
    if not any(line.lstrip('"').startswith("[Results]") for line in lines):
        raise DataError("The qPCR export has no [Results] section. Export the results too.")
    return read_delimited(lines, request, end="[")

"""Input past the limits is refused in bounded memory, however small its file."""

import gzip
import io
import tracemalloc
import zipfile

import openpyxl
import pytest
from tests.io.files import BY_GENE, BY_SAMPLE, arff, gct, read, refusal, text, xlsx

from lgpsvm.errors import LimitError
from lgpsvm.limits import DEFAULT_LIMITS, Limits

MIB = 1 << 20
SMALL = Limits(values=1_000_000, features=20_000)


def expanding(start, repeated, mebibytes):
    """A gzip file of many equal members, which takes no time to make."""
    member = gzip.compress(repeated * (MIB // len(repeated)))
    return gzip.compress(start.encode()) + member * mebibytes


def wide_header(genes):
    return "sample," + ",".join(f"g{n}" for n in range(genes)) + "\n"


def sparse_arff(attributes, rows):
    header = "".join(f"@attribute g{n} real\n" for n in range(attributes))
    return f"@relation r\n{header}@data\n" + "{}\n" * rows


@pytest.mark.parametrize(
    ("make", "limits"),
    [
        (lambda: expanding(wide_header(999), b"s" + b",0" * 999 + b"\n", 999), SMALL),
        (lambda: expanding("gene,s1\n", b"g,1\n", 999), DEFAULT_LIMITS),
        (lambda: expanding("", b"0,", 9999), DEFAULT_LIMITS),
        (lambda: expanding("", b"\n", 9999), Limits(features=100_000)),
        (lambda: expanding("", b"# a remark\n", 9999), Limits(features=100_000)),
        (lambda: expanding("", b"ab,", 20) + gzip.compress(b"\n" * 9), DEFAULT_LIMITS),
        (lambda: sparse_arff(5000, 70_000), DEFAULT_LIMITS),
        (lambda: "#1.2\n900000\t900000\nName\tDescription\n", DEFAULT_LIMITS),
    ],
    ids=["values", "rows", "one line", "blanks", "comments", "columns", "sparse", "declared"],
)
def test_text_that_expands_hugely(make, limits):
    content = make()
    tracemalloc.start()
    try:
        with pytest.raises(LimitError, match="limit"):
            read(content, limits=limits)
        assert tracemalloc.get_traced_memory()[1] < 100 * MIB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("content", [text(BY_SAMPLE), text(BY_GENE), gct(), arff()], ids=range(4))
def test_the_limits_are_exact_and_spare_the_annotation(content):
    assert read(content, limits=Limits(values=12, features=3, samples=1)).values.shape == (4, 3)
    assert "limit is 11 values" in refusal(content, limits=Limits(values=11))
    assert "limit is 2 features" in refusal(content, limits=Limits(features=2))


def test_xlsx_whose_two_cells_span_the_whole_sheet():
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1048576"] = 1
    workbook.save(out := io.BytesIO())
    assert "far larger inside" in refusal(out.getvalue())


def test_xlsx_that_expands_hugely():
    out = io.BytesIO(xlsx(values=BY_SAMPLE))
    with zipfile.ZipFile(out, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", b" " * 20 * MIB)
    with pytest.raises(LimitError, match="unpacks to 20 MiB"):
        read(out.getvalue(), limits=Limits(values=1000))

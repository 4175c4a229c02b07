"""Each format's reader. All of them give a `Table`; the content says which one to call."""

import gzip
import io
import zlib
from typing import IO, cast

from lgpsvm.errors import DataError, LimitError
from lgpsvm.io.formats import arff, genepattern, geo, sections
from lgpsvm.io.formats.delimited import read_delimited
from lgpsvm.io.formats.isolated import read_isolated
from lgpsvm.io.formats.text import Lines
from lgpsvm.io.request import Request, unknown_format
from lgpsvm.io.table import Table

_GZIP, _ZIP, _HDF5 = b"\x1f\x8b", b"PK\x03\x04", b"\x89HDF"
_R = (b"RDX2", b"RDX3", b"X\n\0\0")
# How a file starts, and the module that reads it in a child process. R packs with bzip2 and xz.
_BINARY = {
    (_ZIP, b"\xd0\xcf\x11\xe0"): "xlsx",
    (_HDF5,): "h5ad",
    (*_R, b"BZh9", b"\xfd7zXZ"): "robjects",
}
_SMALL = 16 << 20
_UNREAD = {
    b"%PDF": "a PDF, not a table",
    b"PAR1\x15": "Parquet",  # PAR1 alone is also a gene
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"MATLAB": "MATLAB's own format",
    b"%%MatrixMarket": "Matrix Market",
    b"^DATABASE": "GEO's SOFT format for a whole series. Download the series matrix instead",
    b"<?xml": "XML",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"{": "JSON",
    b"[{": "JSON",
    b"[\n": "JSON",
    b"version https://git-lfs": "a Git LFS pointer, not the data itself",
    _GZIP: "gzipped twice",
    _ZIP: "a gzipped zip archive or workbook",
    _HDF5: "gzipped HDF5",
}


def read_table(file: IO[bytes], request: Request) -> Table:
    start = _start(file)
    try:
        for signatures, module in _BINARY.items():
            if start.startswith(signatures):
                return read_isolated(module, file, request)
        content = _unzipped(file) if start.startswith(_GZIP) else file
        if _start(content).startswith(_R):
            file.seek(0)
            return read_isolated("robjects", file, request)
        return _read_text(content, request)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError("The gzip data is damaged or cut short. Copy the file again.") from error
    except MemoryError as error:
        raise LimitError("There is not enough memory for it. Send a smaller matrix.") from error


def _start(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(64)
    file.seek(0)
    return start


def _unzipped(file: IO[bytes]) -> IO[bytes]:
    """Text is read twice, once to measure it, so a small file is unpacked ahead."""
    unzipped = gzip.GzipFile(fileobj=file, mode="rb")
    start = unzipped.read(_SMALL)
    return io.BytesIO(start) if len(start) < _SMALL else cast(IO[bytes], unzipped)


def _read_text(file: IO[bytes], request: Request) -> Table:
    start = _start(file)
    for signature, what in _UNREAD.items():
        if start.startswith(signature):
            raise unknown_format(what)
    lines = Lines(file, request.limits)
    head = [line for line in lines.peek() if line.strip()]
    if any("\0" in line for line in head):
        raise unknown_format("not a table, but a picture or some other data that is not text")
    for recognises, read in (
        (genepattern.is_gct, genepattern.read_gct),
        (genepattern.is_res, genepattern.read_res),
        (genepattern.is_cls, genepattern.read_cls),
        (geo.is_series_matrix, geo.read_series_matrix),
        (geo.is_sample, geo.read_sample),
        (sections.is_rcc, sections.read_rcc),
        (sections.is_quantstudio, sections.read_quantstudio),
        (arff.is_arff, arff.read_arff),
    ):
        if head and recognises(head):
            return read(lines, request)
    return read_delimited(lines, request)

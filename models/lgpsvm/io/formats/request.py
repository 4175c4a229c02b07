"""What a format's reader is asked for, and its answer to a file it does not know."""

from dataclasses import dataclass

from lgpsvm.errors import DataError
from lgpsvm.limits import Limits

FORMATS = (
    "delimited text (CSV, TSV), xlsx, GCT, RES, CLS, GEO series matrix, ARFF and h5ad; "
    "text may be gzipped"
)


@dataclass(frozen=True)
class Request:
    name: str
    """The file's name, which names a lone sample that has no header."""
    limits: Limits
    for_labels: bool = False
    """Only what the file says about its samples is wanted, so it need hold no numbers."""
    measure: str | None = None
    preferred_measure: str | None = None


def unknown_format(what: str) -> DataError:
    return DataError(f"The file is {what}. The formats that can be read are {FORMATS}.")

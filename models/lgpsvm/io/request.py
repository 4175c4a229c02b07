"""What a format's reader is asked for, and its answer to a file it does not know."""

from dataclasses import dataclass

from lgpsvm.errors import DataError
from lgpsvm.limits import Limits

FORMATS = (
    "delimited text (CSV, TSV), Excel, GCT, RES, CLS, GEO series matrix and sample, NanoString "
    "RCC, ARFF, h5ad and R's rds and RData; text may be gzipped"
)


@dataclass(frozen=True)
class Request:
    name: str
    limits: Limits
    for_labels: bool = False
    """Only what the file says about its samples is wanted, so it need hold no numbers."""
    measure: str | None = None
    preferred_measure: str | None = None
    """The one that the model was trained on."""
    sample: str = "sample"
    """What to call the sample of a file that has just one and does not name it."""


def unknown_format(what: str) -> DataError:
    return DataError(f"The file is {what}. The formats that can be read are {FORMATS}.")

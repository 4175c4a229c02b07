"""The bundled example: four small round blue cell tumours. `CREDIT.md` gives the source."""

from pathlib import Path
from typing import Literal

from lgpsvm.errors import DataError, quote


def example_path(part: Literal["train", "test"] = "train") -> Path:
    """The 63 training or 20 test samples, as a gzipped `sample,label,<genes>` CSV."""
    if part not in ("train", "test"):
        raise DataError(f"The example has the parts 'train' and 'test', not {quote(part)}.")
    return Path(__file__).with_name(f"{part}.csv.gz")

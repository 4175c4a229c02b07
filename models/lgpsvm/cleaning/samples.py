"""The samples' ids, and what they tell."""

import re
from collections import Counter

from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm.spelling import clean_name

_TCGA_PATIENT = re.compile(r"(TCGA)[-._](\w\w)[-._]([A-Z0-9]{4})(?![A-Z0-9])", re.I)


def clean_samples(samples: list[str] | None, count: int) -> list[str]:
    """Ids by which labels can be joined: one for each sample, and no two the same."""
    if samples is None:
        return [f"sample_{number}" for number in range(1, count + 1)]
    cleaned = list(map(clean_name, samples))
    if "" in cleaned:
        place = cleaned.index("")
        after = f", after {quote(cleaned[place - 1])}," if place else ""
        raise DataError(f"Sample {place + 1:,}{after} has no id. Name it, or remove it.")
    if len(set(cleaned)) < count:
        repeated = [sample for sample, times in Counter(cleaned).items() if times > 1]
        raise DataError(
            f"Sample ids are repeated: {quote_some(repeated)}. Give each sample one row or column "
            f"and an id of its own; group_column keeps a patient's samples together."
        )
    return cleaned


def patient_in_barcode(sample: str) -> str:
    """The patient that a TCGA barcode names, or "" for any other id."""
    found = _TCGA_PATIENT.search(sample)
    return "-".join(found.groups()).upper() if found else ""


def patients_in_barcodes(samples: list[str]) -> list[str] | None:
    """Each sample's patient, if TCGA barcodes show that some samples share one."""
    patients = list(map(patient_in_barcode, samples))
    named = list(filter(None, patients))
    return patients if len(set(named)) < len(named) else None

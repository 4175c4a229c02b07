"""What reading found."""

from pydantic import Field

from lgpsvm.results.record import Record


class DatasetSummary(Record):
    samples: int
    genes: int
    classes: dict[str, int] = Field(description="Samples in each class.")
    notes: list[str] = Field(description="Everything that reading merged, dropped or imputed.")

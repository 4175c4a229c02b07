"""Every option, defined once. Routes, flags, the web form and the docs derive from these."""

import csv
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from lgpsvm.errors import DataError

Recipe = Literal["auto", "paper"]
Kernel = Literal["lgp", "linear", "gaussian", "polynomial"]
Validation = Literal["nested", "holdout", "none"]
Orientation = Literal["samples_in_rows", "genes_in_rows"]

# One line without control characters, which databases and terminals mishandle.
_ONE_LINE = r"^[^\x00-\x1f\x7f]+$"


def _as_list(given: object) -> object:
    """Text is one line of CSV, so quotes protect a comma. A mapping gives old=new."""
    if isinstance(given, str):
        return next(csv.reader([" ".join(given.splitlines())], skipinitialspace=True))
    if isinstance(given, Mapping):
        return [f"{old}={new}" for old, new in given.items()]
    return given


Names = Annotated[list[str] | None, BeforeValidator(_as_list)]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def checked(cls, **options: Any) -> Self:
        try:
            return cls(**options)
        except ValidationError as error:
            first = error.errors()[0]
            raise DataError(f"Option {first['loc'][0]}: {first['msg']}.") from None


class ReadOptions(Options):
    label_column: str | None = Field(
        None,
        max_length=500,
        description="The column, row or metadata field that holds the classes.",
    )
    group_column: str | None = Field(
        None,
        max_length=500,
        description="The column, row or metadata field that names each sample's patient. "
        "A patient's samples stay in one fold.",
    )
    batch_column: str | None = Field(
        None,
        max_length=500,
        description="The column, row or metadata field that names each sample's batch, site or "
        "study. It is found by its name; none turns that off.",
    )
    measure: str | None = Field(
        None,
        max_length=500,
        description="Which of a sample's several columns to take, such as TPM. "
        "ct also says that a plain matrix holds qPCR cycles.",
    )
    keep_columns: Names = Field(None, description="Columns to read as values, not annotation.")
    drop_columns: Names = Field(None, description="Columns to leave out.")
    drop_classes: Names = Field(None, description="Classes whose samples are left out.")
    rename_classes: Names = Field(None, description="Classes to rename or merge, each as old=new.")
    orientation: Orientation | None = Field(
        None, description="Which way the matrix lies, where the file does not show it."
    )


class TrainOptions(Options):
    name: str | None = Field(
        None,
        max_length=200,
        pattern=_ONE_LINE,
        description="A name to ask for the model by.",
    )
    recipe: Recipe = Field(
        "auto", description="auto is the most accurate; paper is the published method."
    )
    kernel: Kernel = Field("lgp", description="The SVM's kernel.")
    validation: Validation = Field(
        "nested",
        description="nested tests every sample out of fold; holdout tests one split; "
        "none gives no estimate. The model is always fitted on all samples.",
    )
    test_fraction: float = Field(
        0.25, ge=0.05, le=0.5, description="The share of samples that holdout tests on."
    )
    particles: int | None = Field(
        None, ge=1, le=1000, description="The swarm's size. The default depends on the recipe."
    )
    iterations: int | None = Field(
        None, ge=1, le=1000, description="The most swarm steps. The default depends on the recipe."
    )
    max_genes: int | None = Field(
        None,
        ge=2,
        description="The model needs at most this many genes. They are chosen inside every fold, "
        "so the estimate stays honest.",
    )
    permutations: int = Field(
        0, ge=0, le=100_000, description="Label shuffles for a p-value. 0 gives none."
    )
    seed: int = Field(0, ge=0, lt=2**32, description="The same data and seed give the same model.")


class PredictOptions(Options):
    min_probability: float | None = Field(
        None, ge=0, le=1, description="Withhold calls whose probability is lower than this."
    )
    explain: bool = Field(False, description="List the genes for and against each call.")

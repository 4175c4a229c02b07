"""Every option, defined once. Routes, flags, the web form and the docs derive from these."""

import csv
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from lgpsvm.errors import DataError, quote

Recipe = Literal["auto", "paper"]
Kernel = Literal["lgp", "linear", "gaussian", "polynomial"]
Validation = Literal["nested", "holdout", "none"]
Orientation = Literal["samples_in_rows", "genes_in_rows"]

# One line without control characters, which databases and terminals mishandle.
_ONE_LINE = r"^[^\x00-\x1f\x7f]+$"


def _as_list(given: object) -> object:
    """Text is one line of CSV, so quotes protect a comma. A mapping gives old=new."""
    if isinstance(given, str):
        try:
            cells = next(csv.reader([" ".join(given.splitlines())], skipinitialspace=True))
        except csv.Error:
            raise ValueError("an item is too long") from None
        return [cell for cell in cells if cell]
    if isinstance(given, Mapping):
        return [f"{old}={new}" for old, new in given.items()]
    return given


_Item = Annotated[str, Field(max_length=1000, coerce_numbers_to_str=True)]
Names = Annotated[list[_Item] | None, BeforeValidator(_as_list)]


class OptionError(DataError):
    """An option is unknown, or its value cannot be used."""

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


def bad_option(name: str, complaint: str) -> OptionError:
    """The one wording, for HTTP, the command line and Python."""
    return OptionError(f"Option {name}: {complaint[0].lower()}{complaint[1:]}.", name)


def unknown_option(name: object, known: Iterable[str]) -> OptionError:
    listed = ", ".join(known)
    remedy = f"The options here are {listed}." if listed else "There are none here."
    return OptionError(f"Unknown option {quote(name)}. {remedy}")


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def checked(cls, /, **options: Any) -> Self:
        """The options, or an `OptionError` that names the first bad one and never its value."""
        for name in options:
            if name not in cls.model_fields:
                raise unknown_option(name, cls.model_fields)
        try:
            return cls.model_validate(options)
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
        complaint = first["msg"].removeprefix("Value error, ")
        if first["type"] == "string_pattern_mismatch":
            complaint = "expected one line of text without control characters"
        raise bad_option(str(first["loc"][0]), complaint)

    @classmethod
    def is_list(cls, name: str) -> bool:
        """Whether a form or a command line may repeat the option, to add items."""
        field = cls.model_fields.get(name)
        return field is not None and BeforeValidator(_as_list) in field.metadata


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
        "A patient's samples stay in one fold. It is found by its name; none turns that off.",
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


class NameOption(Options):
    name: str | None = Field(
        None,
        max_length=200,
        pattern=_ONE_LINE,
        description="A name to ask for the model by.",
    )


class TrainOptions(NameOption):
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

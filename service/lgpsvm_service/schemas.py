"""What the routes take and answer, beyond the library's own options and results."""

from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, RootModel

from lgpsvm.options import Options, PredictOptions, ReadOptions, TrainOptions
from lgpsvm.results.estimates import TrainingResult
from lgpsvm.results.prediction import Prediction
from lgpsvm.results.record import Record
from lgpsvm_worker.records import JobSummary, ModelSummary

OptionsT = TypeVar("OptionsT", bound=Options)


class TrainFields(TrainOptions, ReadOptions):
    pass


class PredictFields(PredictOptions, ReadOptions):
    model: str | None = Field(
        None,
        max_length=200,
        pattern=r"^[^\x00]+$",
        description="A model's id, or a name for the newest model of that name. "
        "It may be left out while only one model exists.",
    )


def only(kind: type[OptionsT], fields: Options) -> OptionsT:
    """The options among `fields` that belong to `kind`."""
    return kind(**fields.model_dump(include=set(kind.model_fields)))


def _spell_boolean(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


# Entrez ids and class codes often come as numbers.
_Name = Annotated[str, Field(max_length=1000, coerce_numbers_to_str=True)]
_Label = Annotated[_Name, BeforeValidator(_spell_boolean)]
_Value = Annotated[float, Field(strict=True, allow_inf_nan=False)] | None
_Values = Annotated[
    Annotated[list[_Value], Field(fail_fast=True)]
    | Annotated[dict[str, _Value], Field(fail_fast=True)],
    Field(union_mode="left_to_right"),
]
_Genes = Annotated[list[_Name], Field(fail_fast=True)] | None


class Genes(RootModel[_Genes]):
    pass


class Sample(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: _Name | None = None
    label: _Label | None = Field(None, description="The sample's class.")
    group: _Name | None = Field(None, description="The patient. Their samples stay in one fold.")
    values: _Values = Field(
        description="A list in the order of `genes`, or an object from gene to value. "
        "null is a missing value."
    )


class JsonBody(BaseModel):
    model_config = ConfigDict(extra="allow")  # The other keys are options, checked on their own.

    genes: _Genes = Field(
        None, description="On /predict, lists without `genes` are in the model's gene order."
    )
    samples: list[Sample] = Field(min_length=1, fail_fast=True)


class Predictions(Record):
    model_id: str
    predictions: list[Prediction] = Field(description="In the order sent.")
    notes: list[str] = Field(description="Everything that reading merged, dropped or imputed.")


class JobList(Record):
    jobs: list[JobSummary]
    total: int


class ModelList(Record):
    models: list[ModelSummary]
    total: int


class ModelDetail(ModelSummary):
    genes: list[str] = Field(description="In the model's order.")
    classes: list[str]
    result: TrainingResult


class Health(Record):
    status: Literal["ok", "degraded", "down"] = Field(
        description="degraded: the broker or every worker is away, so new jobs wait."
    )
    store: Literal["ok", "down"]
    broker: Literal["ok", "down", "embedded"]
    workers: int
    auth_required: bool
    version: str


class Problem(Record):
    """An error, as RFC 9457 defines it."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="The cause, the place and the remedy.")

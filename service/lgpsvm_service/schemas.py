"""What the routes take and answer, beyond the library's own options and results."""

from collections.abc import Mapping
from typing import Annotated, NamedTuple, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, RootModel

from lgpsvm.options import NameOption, Options, PredictOptions, ReadOptions, TrainOptions
from lgpsvm.results.estimates import Evaluation, TrainingResult
from lgpsvm.results.prediction import Prediction
from lgpsvm.results.record import Record
from lgpsvm_worker.summaries import Condition, JobSummary, ModelSummary, Name

OptionsT = TypeVar("OptionsT", bound=Options)


class FileField(NamedTuple):
    description: str
    is_required: bool = False
    repeats: bool = False


FileFields = Mapping[str, FileField]

DATA_FILES = {
    "data": FileField(
        "The expression matrix, in any supported format. Repeat it for several cohorts, or for "
        "a file from each sample.",
        is_required=True,
        repeats=True,
    ),
    "labels": FileField("The classes, where they are in files of their own.", repeats=True),
    "gene_map": FileField("A table from the data's gene ids, such as probes, to other ids."),
}
BUNDLE_FILES = {"bundle": FileField("A saved model, from any release.", is_required=True)}

_ModelName = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]+$")]


class TrainFields(TrainOptions, ReadOptions):
    pass


class PredictFields(PredictOptions, ReadOptions):
    model: _ModelName | None = Field(
        None,
        description="A model's id or name. It may be left out while only one model exists.",
    )


class InspectFields(ReadOptions):
    model: _ModelName | None = Field(
        None, description="A model's id or name, to read the data as it would be for that model."
    )


class EvaluateFields(ReadOptions):
    against: _ModelName | None = Field(
        None, description="A second model's id or name, to compare with on the same samples."
    )


class AdaptFields(NameOption, ReadOptions):
    pass


class NameTarget(Options):
    model_id: _ModelName = Field(description="The model that the name is to mean.")


def only(kind: type[OptionsT], fields: Options) -> OptionsT:
    """The options among `fields` that belong to `kind`."""
    return kind(**fields.model_dump(include=set(kind.model_fields)))


def _spell_boolean(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


# Entrez ids and class codes often come as numbers.
_Text = Annotated[str, Field(max_length=1000, coerce_numbers_to_str=True)]
_Label = Annotated[_Text, BeforeValidator(_spell_boolean)]
_Genes = Annotated[list[_Text], Field(fail_fast=True)] | None


class Genes(RootModel[_Genes]):
    pass


class Sample(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: _Text | None = None
    label: _Label | None = Field(None, description="The sample's class.")
    group: _Text | None = Field(None, description="The patient. Their samples stay in one fold.")
    batch: _Text | None = Field(None, description="The sample's batch, site or study.")
    values: list[float | None] | dict[str, float | None] = Field(
        description="A list in the order of `genes`, or an object from gene to value. "
        "null is a missing value."
    )


class JsonBody(BaseModel):
    model_config = ConfigDict(extra="allow")  # The other keys are options, checked on their own.

    genes: _Genes = Field(
        None, description="On /predict, lists without `genes` are in the model's gene order."
    )
    samples: list[Sample] = Field(min_length=1, fail_fast=True)


class ModelAnswer(Record):
    model_id: str
    model_identity: str = Field(description="The same wherever the model's file is copied.")


class CallsAnswer(ModelAnswer):
    classes: list[str] = Field(min_length=1, fail_fast=True)
    predictions: list[Prediction] = Field(description="In the order sent.", fail_fast=True)
    notes: list[str] = Field(description="Everything that reading merged, dropped or imputed.")


class EvaluationAnswer(Evaluation, ModelAnswer):
    pass


class NameList(Record):
    names: list[Name]


class JobList(Record):
    jobs: list[JobSummary]
    total: int


class ModelList(Record):
    models: list[ModelSummary]
    total: int


class ModelDetail(ModelSummary):
    genes: list[str] = Field(description="In the model's order.")
    classes: list[str]
    symbols: dict[str, str] = Field(description="The symbol of each gene whose id is not one.")
    measure: str | None = Field(description="The column that it was trained on, such as TPM.")
    is_format_1: bool = Field(
        description="Release 1 made it. Train it again to explain, adapt or share it."
    )
    result: TrainingResult


class Health(Condition):
    auth_required: bool
    version: str


class ProblemDetails(Record):
    """An error, as RFC 9457 defines it."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="The cause, the place and the remedy.")
    code: str = Field(description="The kind of error. Unlike `detail`, it will not be reworded.")
    option: str | None = Field(None, description="The option whose value cannot be used.")

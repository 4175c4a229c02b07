"""Jobs, models and names, as the store holds them and the API shows them."""

from datetime import datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from lgpsvm.options import TrainOptions
from lgpsvm.results.data import DatasetSummary
from lgpsvm.results.estimates import Claim, Metrics, TrainingResult
from lgpsvm.results.fit import Adaptation
from lgpsvm.results.record import Record

if TYPE_CHECKING:
    from lgpsvm.card import ModelCard

BrokerState = Literal["ok", "down", "embedded"]
Origin = Literal["trained", "imported", "adapted"]
Cause = Literal[Origin, "promoted", "fallback", "deleted"]

_SOURCE = "The names of the files that were read, and the reading options."


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELED = "canceled"

    @property
    def is_final(self) -> bool:
        return self not in (Status.QUEUED, Status.RUNNING)


class Progress(Record):
    stage: str
    fraction: float


class Move(Record):
    model_id: str | None = Field(description="This model may have been deleted since.")
    at: datetime
    cause: Cause = Field(
        description="promoted is a move by hand. fallback and deleted follow a model's deletion."
    )


class Name(Record):
    name: str
    model_id: str | None = Field(description="Null if its model was deleted and none took over.")
    history: list[Move] = Field(description="Newest first.")


class Naming(Record):
    """What became of the name that a new model asked for."""

    name: str
    moved: bool = Field(description="Whether the new model got it.")
    model_id: str = Field(description="Where the name pointed afterwards.")
    message: str
    remedy: str | None = Field(description="How to move a name that stayed.")


class JobSummary(Record):
    id: str
    status: Status
    progress: Progress
    options: TrainOptions
    dataset: DatasetSummary
    source: dict[str, str] = Field(description=_SOURCE)
    attempts: int = Field(description="Runs started, not counting any handed back at a shutdown.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    model_id: str | None
    naming: Naming | None
    error: str | None = Field(description="Why the job failed.")


class Job(JobSummary):
    result: TrainingResult | None


class ModelSummary(Record):
    id: str
    name: str | None = Field(description="The name that was asked for when the model was stored.")
    names: list[str] = Field(description="The names that point at it now.")
    naming: Naming | None
    identity: str | None = Field(description="A hash that stays the same wherever its file goes.")
    origin: Origin
    job_id: str | None = Field(description="The job that trained it on this server.")
    parent_id: str | None = Field(description="The model that it was adapted from.")
    adaptation: Adaptation | None
    is_shareable: bool
    created_at: datetime
    options: TrainOptions
    dataset: DatasetSummary
    source: dict[str, str] = Field(description=_SOURCE)
    metrics: Metrics | None
    claim: Claim | None
    headline: str | None


class ModelFacts(Record):
    """What the store copies from a model, so that listing and naming never open its file."""

    identity: str
    classes: list[str]
    genes: list[str]
    options: TrainOptions
    dataset: DatasetSummary
    source: dict[str, str]
    adaptation: Adaptation | None
    is_shareable: bool
    metrics: Metrics | None
    claim: Claim
    headline: str

    @classmethod
    def of(cls, card: "ModelCard") -> Self:
        return cls(
            identity=card.identity,
            classes=card.classes,
            genes=card.genes,
            options=card.options,
            dataset=card.dataset,
            source=card.source,
            adaptation=card.adaptation,
            is_shareable=card.is_shareable,
            metrics=card.result.metrics,
            claim=card.result.claim,
            headline=card.result.headline,
        )


class Condition(Record):
    status: Literal["ok", "degraded", "down"] = Field(
        description="degraded: stored models still answer, but something in problems needs care."
    )
    store: Literal["ok", "down"]
    broker: BrokerState
    workers: int = Field(description="Workers that are alive and able to take a job.")
    problems: list[str] = Field(description="What is wrong, as sentences.")

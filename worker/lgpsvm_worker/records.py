"""Jobs and models, as the store holds them and the API shows them."""

from datetime import datetime
from enum import StrEnum

from pydantic import Field

from lgpsvm.options import TrainOptions
from lgpsvm.results.data import DatasetSummary
from lgpsvm.results.estimates import Metrics, TrainingResult
from lgpsvm.results.record import Record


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


class JobSummary(Record):
    id: str
    status: Status
    progress: Progress
    options: TrainOptions
    dataset: DatasetSummary
    attempts: int = Field(description="Runs started, not counting any handed back at a shutdown.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    model_id: str | None
    error: str | None = Field(description="Why the job failed.")


class Job(JobSummary):
    result: TrainingResult | None


class ModelSummary(Record):
    id: str
    name: str | None
    job_id: str
    created_at: datetime
    options: TrainOptions
    dataset: DatasetSummary
    metrics: Metrics | None

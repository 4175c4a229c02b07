"""Jobs as workers see them: the attempts to run one.

Every change is conditional on the attempt's claim still being in the row. That is what makes a
repeated message, a cancel and a worker that wakes up too late harmless.
"""

from dataclasses import dataclass

from sqlalchemy import Update, select, update

from lgpsvm.options import TrainOptions
from lgpsvm.results.data import DatasetSummary
from lgpsvm.results.estimates import TrainingResult
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store.database import AnyRow, Database
from lgpsvm_worker.store.jobs import WAITING
from lgpsvm_worker.store.models import Models
from lgpsvm_worker.store.tables import jobs, new_id
from lgpsvm_worker.summaries import ModelFacts, Progress, Status
from lgpsvm_worker.workload import estimate_work

STARTING = Progress(stage="starting", fraction=0.0)

_RUN_COLUMNS = jobs.c["id", "claim", "attempts", "options", "dataset"]


@dataclass(frozen=True)
class Run:
    job_id: str
    claim: str
    attempt: int
    options: TrainOptions
    work: float


class Runs:
    """Methods that return a bool tell whether the run still had the job."""

    def __init__(self, database: Database, models: Models, settings: Settings) -> None:
        self._models = models
        self._database = database
        self._settings = settings

    def claim(self, job_id: str) -> Run | None:
        rows = self._database.rows(
            update(jobs)
            .where(jobs.c.id == job_id, jobs.c.status == Status.QUEUED)
            .values(
                status=Status.RUNNING,
                claim=new_id(),
                attempts=jobs.c.attempts + 1,
                progress=STARTING.model_dump(),
                started_at=self._database.now,
                heartbeat_at=self._database.now,
            )
            .returning(*_RUN_COLUMNS)
        )
        return _run(rows[0]) if rows else None

    def beat(self, run: Run, progress: Progress) -> bool:
        return self._change(run, heartbeat_at=self._database.now, progress=progress.model_dump())

    def succeed(self, run: Run, facts: ModelFacts, result: TrainingResult) -> bool:
        """Ends the job and records its model, whose bundle is in place, in one transaction."""
        end = _update(
            run,
            status=Status.SUCCEEDED,
            claim=None,
            progress={"stage": "done", "fraction": 1.0},
            finished_at=self._database.now,
            model_id=run.claim,
            result=result.model_dump(),
        )
        with self._database.transaction() as connection:
            if not connection.execute(end.returning(jobs.c.id)).first():
                return False
            name, job_id = run.options.name, run.job_id
            naming = self._models.record(
                connection, run.claim, facts, "trained", name, job_id=job_id
            )
            if naming:
                job = update(jobs).where(jobs.c.id == job_id)
                connection.execute(job.values(naming=naming.model_dump()))
        return True

    def fail(self, run: Run, error: str) -> bool:
        return self._change(
            run, status=Status.FAILED, claim=None, finished_at=self._database.now, error=error
        )

    def hand_back(self, run: Run) -> bool:
        """Queues the job again without counting this attempt."""
        return self._requeue(run, run.attempt - 1)

    def give_up(self, run: Run) -> bool:
        """The run's process died or froze: queues the job again, unless it has had its attempts."""
        if run.attempt < self._settings.max_attempts:
            return self._requeue(run, run.attempt)
        return self.fail(
            run,
            f"The worker died or froze in each of {run.attempt} attempts at this job. The usual "
            "cause is too little memory: give the worker more, or train on fewer samples or genes.",
        )

    def silent(self) -> set[Run]:
        """Runs whose heartbeat has stopped."""
        cutoff = self._database.now - self._settings.heartbeat_timeout
        query = select(*_RUN_COLUMNS).where(
            jobs.c.status == Status.RUNNING, jobs.c.heartbeat_at < cutoff
        )
        return {_run(row) for row in self._database.rows(query)}

    def _requeue(self, run: Run, attempts: int) -> bool:
        return self._change(
            run,
            status=Status.QUEUED,
            claim=None,
            attempts=attempts,
            progress=WAITING,
            started_at=None,
        )

    def _change(self, run: Run, **values: object) -> bool:
        return bool(self._database.rows(_update(run, **values).returning(jobs.c.id)))


def _update(run: Run, **values: object) -> Update:
    return update(jobs).where(jobs.c.id == run.job_id, jobs.c.claim == run.claim).values(values)


def _run(row: AnyRow) -> Run:
    options = TrainOptions.model_validate(row.options)
    work = estimate_work(options, DatasetSummary.model_validate(row.dataset))
    return Run(row.id, row.claim, row.attempts, options, work)

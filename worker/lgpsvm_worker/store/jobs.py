"""Jobs as users see them: accept, look up, list, cancel, retry and delete."""

import hashlib
from collections.abc import Mapping
from typing import Any

from pydantic_core import to_json
from sqlalchemy import delete, func, insert, select, update

from lgpsvm.errors import DataError, quote
from lgpsvm.options import TrainOptions
from lgpsvm.results.data import DatasetSummary
from lgpsvm_worker.failures import ConflictError, NotFoundError, QueueFullError
from lgpsvm_worker.store.database import AnyRow, Database, Execute
from lgpsvm_worker.store.files import DataDirectory
from lgpsvm_worker.store.tables import is_id, jobs
from lgpsvm_worker.summaries import Job, JobSummary, Status
from lgpsvm_worker.workload import estimate_work

WAITING = {"stage": "queued", "fraction": 0.0}
_CAN_RETRY = (Status.FAILED, Status.CANCELED)


class Jobs:
    def __init__(self, database: Database, files: DataDirectory, max_queued: int) -> None:
        self._database = database
        self._files = files
        self._max_queued = max_queued

    def check_room(self, idempotency_key: str | None) -> None:
        """Lets a full queue refuse a job before its data is uploaded."""
        self._admit(self._database.rows, idempotency_key)

    def add(
        self,
        job_id: str,
        options: TrainOptions,
        dataset: DatasetSummary,
        idempotency_key: str | None = None,
        checksum: str = "",
        source: Mapping[str, str] | None = None,
    ) -> str:
        """Queues a job whose upload is in place. A repeated key gives the earlier job's id."""
        with self._database.transaction() as connection:
            if earlier := self._admit(connection.execute, idempotency_key):
                # The earlier job may be from a release that had fewer options.
                same_data = earlier.fingerprint == _fingerprint(checksum, earlier.options)
                if not same_data or TrainOptions.model_validate(earlier.options) != options:
                    raise DataError(
                        f"Job {earlier.id} used this Idempotency-Key with other data or options. "
                        "Send a new key for a new job."
                    )
                return str(earlier.id)
            connection.execute(
                insert(jobs).values(
                    id=job_id,
                    status=Status.QUEUED,
                    progress=WAITING,
                    attempts=0,
                    created_at=self._database.now,
                    idempotency_key=_digest(idempotency_key) if idempotency_key else None,
                    fingerprint=_fingerprint(checksum, options.model_dump()),
                    options=options.model_dump(),
                    dataset=dataset.model_dump(),
                    source=dict(source or {}),
                    work=estimate_work(options, dataset),
                )
            )
        return job_id

    def get(self, job_id: str) -> Job:
        return Job.model_validate(_row(self._database.rows, job_id, jobs)._asdict())

    def status(self, job_id: str) -> Status:
        return Status(_row(self._database.rows, job_id, jobs.c.status).status)

    def page(self, status: Status | None, limit: int, offset: int) -> tuple[list[JobSummary], int]:
        query = select(*jobs.c[*JobSummary.model_fields]).order_by(jobs.c.number.desc())
        if status:
            query = query.where(jobs.c.status == status)
        rows, total = self._database.page(query, limit, offset)
        return [JobSummary.model_validate(row._asdict()) for row in rows], total

    def counts(self) -> dict[Status, int]:
        rows = self._database.rows(select(jobs.c.status, func.count()).group_by(jobs.c.status))
        return dict.fromkeys(Status, 0) | {Status(status): count for status, count in rows}

    def queued(self, most_work: float | None = None) -> list[str]:
        """Oldest first."""
        query = select(jobs.c.id).where(jobs.c.status == Status.QUEUED).order_by(jobs.c.number)
        if most_work is not None:
            query = query.where(jobs.c.work <= most_work)
        return [row.id for row in self._database.rows(query)]

    def cancel(self, job_id: str) -> Job:
        """A worker that is running the job notices at its next heartbeat."""
        self._files.even_if_full(lambda: self._end(job_id))
        job = self.get(job_id)
        if job.status is not Status.CANCELED:
            raise ConflictError(f"Job {job_id} has already {job.status}, so it cannot be canceled.")
        return job

    def retry(self, job_id: str) -> Job:
        """Queues a failed or canceled job again, with the same id, data and options."""
        self._files.check()
        with self._database.transaction() as connection:
            if (
                status := Status(_row(connection.execute, job_id, jobs.c.status).status)
            ) not in _CAN_RETRY:
                raise ConflictError(
                    f"Only a failed or canceled job can be retried, and job {job_id} "
                    f"{'has' if status.is_final else 'is'} {status}."
                )
            if not self._files.upload(job_id).exists():
                raise ConflictError(f"The data of job {job_id} is gone. Send it again.")
            self._admit(connection.execute, None)
            connection.execute(
                update(jobs)
                .where(jobs.c.id == job_id)
                .values(status=Status.QUEUED, progress=WAITING, attempts=0)
                .values(started_at=None, finished_at=None, error=None)
            )
        return self.get(job_id)

    def delete(self, job_id: str) -> None:
        """Removes the job and its upload, and stops it if it is running. Its model stays."""
        self.status(job_id)

        def forget() -> None:
            with self._files.workspace(job_id):
                self._database.rows(delete(jobs).where(jobs.c.id == job_id))

        self._files.even_if_full(forget, self._files.upload(job_id))

    def _end(self, job_id: str) -> None:
        if not self.status(job_id).is_final:
            self._database.rows(
                update(jobs)
                .where(jobs.c.id == job_id, jobs.c.status.in_([Status.QUEUED, Status.RUNNING]))
                .values(status=Status.CANCELED, claim=None, finished_at=self._database.now)
            )

    def _admit(self, execute: Execute, key: str | None) -> AnyRow | None:
        """The job that already has this key, or else None if there is room for another."""
        if key:
            same_key = jobs.c.idempotency_key == _digest(key)
            for earlier in execute(select(*jobs.c["id", "fingerprint", "options"]).where(same_key)):
                return earlier
        [(waiting,)] = execute(select(func.count()).where(jobs.c.status == Status.QUEUED))
        if waiting >= self._max_queued:
            raise QueueFullError(
                f"The queue is full: {waiting:,} jobs are waiting (LGPSVM_MAX_QUEUED_JOBS). "
                "Try again later, or cancel some."
            )
        return None


def _row(execute: Execute, job_id: str, columns: Any) -> AnyRow:
    if is_id(job_id):
        for row in execute(select(columns).where(jobs.c.id == job_id)):
            return row
    raise NotFoundError(f"There is no job {quote(job_id)}. GET /jobs lists them.", "no_job")


def _fingerprint(checksum: str, options: Mapping[str, object]) -> str:
    return _digest(checksum + to_json(options).decode())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()

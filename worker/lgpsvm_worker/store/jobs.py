"""Jobs as users see them: accept, look up, list, cancel and delete."""

import hashlib
from collections.abc import Callable, Iterable
from typing import Any

from sqlalchemy import Executable, Row, delete, func, insert, select, update

from lgpsvm.errors import DataError, quote
from lgpsvm.options import TrainOptions
from lgpsvm.results.data import DatasetSummary
from lgpsvm_worker.errors import ConflictError, NotFoundError, QueueFullError
from lgpsvm_worker.records import Job, JobSummary, Status
from lgpsvm_worker.store.database import Database
from lgpsvm_worker.store.files import Files
from lgpsvm_worker.store.tables import is_id, jobs

WAITING = {"stage": "queued", "fraction": 0.0}

_AnyRow = Row[*tuple[Any, ...]]
_Execute = Callable[[Executable], Iterable[_AnyRow]]


class Jobs:
    def __init__(self, database: Database, files: Files, max_queued: int) -> None:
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
    ) -> str:
        """Queues a job whose upload is in place. A repeated key gives the earlier job's id."""
        fingerprint = _digest(checksum + options.model_dump_json())
        with self._database.transaction() as connection:
            if earlier := self._admit(connection.execute, idempotency_key):
                if earlier.fingerprint != fingerprint:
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
                    fingerprint=fingerprint,
                    options=options.model_dump(),
                    dataset=dataset.model_dump(),
                )
            )
        return job_id

    def get(self, job_id: str) -> Job:
        return Job.model_validate(self._row(job_id, jobs)._asdict())

    def status(self, job_id: str) -> Status:
        return Status(self._row(job_id, jobs.c.status).status)

    def page(self, status: Status | None, limit: int, offset: int) -> tuple[list[JobSummary], int]:
        query = select(*jobs.c[*JobSummary.model_fields]).order_by(jobs.c.number.desc())
        if status:
            query = query.where(jobs.c.status == status)
        rows, total = self._database.page(query, limit, offset)
        return [JobSummary.model_validate(row._asdict()) for row in rows], total

    def counts(self) -> dict[Status, int]:
        rows = self._database.rows(select(jobs.c.status, func.count()).group_by(jobs.c.status))
        return dict.fromkeys(Status, 0) | {Status(status): count for status, count in rows}

    def queued(self) -> list[str]:
        """Oldest first."""
        query = select(jobs.c.id).where(jobs.c.status == Status.QUEUED).order_by(jobs.c.number)
        return [row.id for row in self._database.rows(query)]

    def cancel(self, job_id: str) -> Job:
        """A worker that is running the job notices at its next heartbeat."""
        self._end(job_id)
        job = self.get(job_id)
        if job.status is not Status.CANCELED:
            raise ConflictError(f"Job {job_id} has already {job.status}, so it cannot be canceled.")
        return job

    def delete(self, job_id: str) -> None:
        """Removes the job and its upload, and stops it if it is running. Its model stays."""
        self._end(job_id)
        # An ended job needs no upload. It goes first, since even deleting a row takes disk space.
        self._files.upload(job_id).unlink(missing_ok=True)
        self._database.rows(delete(jobs).where(jobs.c.id == job_id))

    def _end(self, job_id: str) -> None:
        if not self.status(job_id).is_final:
            self._database.rows(
                update(jobs)
                .where(jobs.c.id == job_id, jobs.c.status.in_([Status.QUEUED, Status.RUNNING]))
                .values(status=Status.CANCELED, claim=None, finished_at=self._database.now)
            )

    def _row(self, job_id: str, columns: Any) -> _AnyRow:
        query = select(columns).where(jobs.c.id == job_id)
        if is_id(job_id) and (rows := self._database.rows(query)):
            return rows[0]
        raise NotFoundError(f"There is no job {quote(job_id)}. GET /jobs lists them.")

    def _admit(self, execute: _Execute, key: str | None) -> _AnyRow | None:
        """The job that already has this key, or else None if there is room for another."""
        if key:
            same_key = jobs.c.idempotency_key == _digest(key)
            for earlier in execute(select(jobs.c.id, jobs.c.fingerprint).where(same_key)):
                return earlier
        [(waiting,)] = execute(select(func.count()).where(jobs.c.status == Status.QUEUED))
        if waiting >= self._max_queued:
            raise QueueFullError(
                f"The queue is full: {waiting:,} jobs are waiting (LGPSVM_MAX_QUEUED_JOBS). "
                "Try again later, or cancel some."
            )
        return None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()

"""The data directory: each job's upload and each model's bundle, named by id.

A file and its row cannot change together, so such a change happens inside a *workspace*: a locked
folder named after the id. Leaving it removes the id's file unless a row claims it. A process that
dies leaves its workspace unlocked, and the sweep finishes for it. Files without a workspace are
never touched, so starting with the wrong database destroys nothing.
"""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from lgpsvm_worker.store.database import Database
from lgpsvm_worker.store.tables import is_id, jobs, models


class Files:
    def __init__(self, root: Path, database: Database) -> None:
        self._database = database
        self._uploads, self._models, self._work = folders = [
            root.resolve() / name for name in ("uploads", "models", "work")
        ]
        for folder in folders:
            folder.mkdir(mode=0o700, exist_ok=True)

    def upload(self, job_id: str) -> Path:
        return self._uploads / f"{job_id}.npz"

    def bundle(self, model_id: str) -> Path:
        return self._models / f"{model_id}.joblib"

    @contextmanager
    def workspace(self, owner_id: str) -> Iterator[Path]:
        folder = Path(tempfile.mkdtemp(prefix=f"{owner_id}.", dir=self._work))
        with (folder / "lock").open("wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            try:
                yield folder
            finally:
                with suppress(SQLAlchemyError):  # The sweep settles it when the database is back.
                    self.settle(folder)

    def abandoned_workspaces(self) -> set[Path]:
        return {
            folder
            for folder in self._work.iterdir()
            if is_id(folder.stem) and not _is_locked(folder / "lock")
        }

    def settle(self, workspace: Path) -> None:
        owner_id = workspace.stem
        for table, path in ((jobs, self.upload(owner_id)), (models, self.bundle(owner_id))):
            row = select(table.c.id).where(table.c.id == owner_id)
            if path.exists() and not self._database.rows(row):
                path.unlink(missing_ok=True)
        shutil.rmtree(workspace, ignore_errors=True)


def _is_locked(path: Path) -> bool:
    try:
        with path.open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def publish(draft: Path, path: Path) -> None:
    """Moves a finished file from its workspace into place, so that a power cut keeps it."""
    draft.rename(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)

"""The data directory: each job's upload and each model's bundle, named by id.

The directory and the database hold the same store id, and nothing is run or removed unless the two
agree. That is what makes an unmounted share or an empty database harmless.

A file and its row cannot change together, so such a change happens inside a *workspace*: a locked
folder named after the id. Leaving it removes the id's file unless a row claims it. A process that
dies leaves its workspace unlocked, and the sweep finishes for it.
"""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Connection, insert, select
from sqlalchemy.exc import SQLAlchemyError

from lgpsvm_worker.failures import SetupError, StorageError, is_disk_full
from lgpsvm_worker.store.database import Database
from lgpsvm_worker.store.tables import is_id, jobs, lgpsvm_store, models, new_id

T = TypeVar("T")

# Even deleting a row takes disk space, so this much is kept back for when the disk is full.
_RESERVE_BYTES = 2**20


class DataDirectory:
    def __init__(self, root: Path, database: Database) -> None:
        self._database = database
        self._root = root.resolve()
        self._uploads = self._root / "uploads"
        self._models = self._root / "models"
        self._work = self._root / "work"
        self._marker = self._root / "store-id"
        self._reserve = self._root / "reserve"
        self._id: str | None = None

    def tie(self, connection: Connection) -> None:
        """Refuses a database that is not this directory's. A new or format 1 pair gets an id."""
        recorded, marked = connection.scalar(select(lgpsvm_store.c.id)), self._marked_id()
        if recorded and marked:
            mismatch = None if recorded == marked else "it belongs to another database"
        else:
            mismatch = self._mismatch_of_contents(connection, is_tied=bool(recorded))
        if mismatch:
            raise SetupError(
                f"The data directory {self._root} does not go with this database: {mismatch}. "
                "Check that the directory is mounted, and that LGPSVM_DATA_DIR and "
                "LGPSVM_DATABASE_URL are the same for the service and every worker. "
                "To start afresh, use an empty directory with an empty database."
            )
        self._id = recorded or marked or new_id()
        for folder in (self._uploads, self._models, self._work):
            folder.mkdir(mode=0o700, exist_ok=True)
        if not marked:
            write_private(self._marker, self._id)
        if not recorded:
            connection.execute(insert(lgpsvm_store).values(id=self._id))

    def check(self) -> None:
        """Raises if the directory is no longer the one that was opened."""
        with suppress(OSError):
            if self._marked_id() == self._id:
                return
        raise StorageError(
            "The server's data directory is missing or has been replaced. Check that it is mounted."
        )

    def is_writable(self) -> bool:
        folders = (self._uploads, self._models, self._work)
        return all(os.access(folder, os.W_OK) for folder in folders)

    def upload(self, job_id: str) -> Path:
        return self._uploads / f"{job_id}.npz"

    def bundle(self, model_id: str) -> Path:
        return self._models / f"{model_id}.joblib"

    @contextmanager
    def workspace(self, owner_id: str) -> Iterator[Path]:
        self.check()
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
                # A transaction waits for any commit that timed out but may still go through.
                with self._database.transaction() as connection:
                    if connection.scalar(select(lgpsvm_store.c.id)) != self._id:
                        return
                    if not connection.scalar(row):
                        path.unlink(missing_ok=True)
        shutil.rmtree(workspace, ignore_errors=True)

    def even_if_full(self, change: Callable[[], T], *doomed: Path) -> T:
        """Makes a small change. If it must, it first removes the reserve, then a `doomed` file."""
        for spare in (self._reserve, *doomed):
            try:
                return change()
            except (OSError, SQLAlchemyError) as error:
                if not is_disk_full(error):
                    raise
            spare.unlink(missing_ok=True)
        return change()

    def keep_reserve(self) -> None:
        """Takes the reserve back, once that leaves as much again for everything else."""
        with suppress(OSError):
            if not self._reserve.exists() and self.free_bytes() > 2 * _RESERVE_BYTES:
                self._reserve.touch(mode=0o600)
                self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))  # Zeros may be compressed.

    def free_bytes(self) -> int:
        return shutil.disk_usage(self._root).free

    def _marked_id(self) -> str | None:
        try:
            return self._marker.read_text(errors="replace").strip()
        except FileNotFoundError:
            return None

    def _mismatch_of_contents(self, connection: Connection, *, is_tied: bool) -> str | None:
        """Where one of the two has no id, the files must show that they go together."""
        rows = set(connection.scalars(select(jobs.c.id).union(select(models.c.id))))
        paths = [*self._uploads.glob("*.npz"), *self._models.glob("*.joblib")]
        files = {path.stem for path in paths}
        if rows & files or not (rows or files or is_tied):
            return None
        if files:
            return "the database knows none of its uploads and models"
        return "it is empty, and the database is in use with another directory"


def _is_locked(path: Path) -> bool:
    try:
        with path.open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def write_private(path: Path, text: str) -> None:
    """Writes a small file that only its owner can read, whole or not at all."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        print(text, file=draft, flush=True)
        os.fsync(draft.fileno())
    publish(Path(draft.name), path)


def publish(draft: Path, path: Path) -> None:
    """Moves a finished file from its workspace into place, so that a power cut keeps it."""
    draft.rename(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)

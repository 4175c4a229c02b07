"""The record of jobs and models: rows in a SQL database, and files in the data directory."""

import errno

from sqlalchemy.exc import DBAPIError

from lgpsvm_worker.failures import SetupError, StorageError
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store.database import Database
from lgpsvm_worker.store.files import DataDirectory
from lgpsvm_worker.store.jobs import Jobs
from lgpsvm_worker.store.migrate import migrate
from lgpsvm_worker.store.models import Models
from lgpsvm_worker.store.pointers import Names
from lgpsvm_worker.store.runs import Runs
from lgpsvm_worker.store.workers import Workers


class Store:
    """Opening a store creates it, or brings it up to this release's format."""

    def __init__(self, settings: Settings) -> None:
        try:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.database = Database(settings)
            self.files = DataDirectory(settings.data_dir, self.database)
            self.jobs = Jobs(self.database, self.files, settings.max_queued_jobs)
            self.names = Names(self.database)
            self.models = Models(self.database, self.files, self.names)
            self.runs = Runs(self.database, self.models, settings)
            self.workers = Workers(self.database, settings.heartbeat_timeout)
            self._prepare()
        except OSError as error:
            raise SetupError(
                f"Cannot use the data directory {settings.data_dir}: {error.strerror}. "
                "Set LGPSVM_DATA_DIR to a folder that this user can write to."
            ) from None
        except DBAPIError as error:
            raise SetupError(f"Cannot open the database: {error.orig}") from None

    def is_writable(self) -> bool:
        """Whether the data directory is still in place and takes changes, were there space."""
        try:
            self.files.check()
        except StorageError:
            return False
        return self.files.is_writable() and self.database.is_writable()

    def close(self) -> None:
        self.database.close()

    def _prepare(self) -> None:
        try:
            # One transaction, so that a database that is refused is left as it was.
            with self.database.transaction() as connection:
                migrate(connection)
                self.files.tie(connection)
            if not self.is_writable():
                raise PermissionError(errno.EACCES, "it is read-only")
            self.models.describe_old()
            self.files.keep_reserve()
        except BaseException:
            self.close()
            raise

"""The record of jobs and models: rows in a SQL database, and files in the data directory."""

from lgpsvm_worker.errors import SetupError
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store.database import Database
from lgpsvm_worker.store.files import Files
from lgpsvm_worker.store.jobs import Jobs
from lgpsvm_worker.store.models import Models
from lgpsvm_worker.store.runs import Runs
from lgpsvm_worker.store.workers import Workers


class Store:
    """Opening a store creates it, or brings it up to this release's format."""

    def __init__(self, settings: Settings) -> None:
        try:
            settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.database = Database(settings)
            self.files = Files(settings.data_dir, self.database)
        except OSError as error:
            raise SetupError(
                f"Cannot use the data directory {settings.data_dir}: {error.strerror}. "
                "Set LGPSVM_DATA_DIR to a folder that this user can write to."
            ) from None
        self.jobs = Jobs(self.database, self.files, settings.max_queued_jobs)
        self.runs = Runs(self.database, settings)
        self.models = Models(self.database, self.files)
        self.workers = Workers(self.database, settings.heartbeat_timeout)

    def close(self) -> None:
        self.database.close()

from contextlib import closing

import pytest

from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store


@pytest.fixture(params=["sqlite", "postgres"])
def settings(request, tmp_path):
    """For a new data directory and an empty database."""
    is_postgres = request.param == "postgres"
    url = request.getfixturevalue("postgres").new_database() if is_postgres else None
    return Settings(data_dir=tmp_path, database_url=url, max_queued_jobs=3)


@pytest.fixture
def store(settings):
    with closing(Store(settings)) as opened:
        yield opened

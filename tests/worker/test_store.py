"""The store's rules, on SQLite and on PostgreSQL."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from tests.worker.stored import FACTS, RESULT, SUMMARY

from lgpsvm.options import TrainOptions
from lgpsvm_worker.errors import QueueFullError, SetupError
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store
from lgpsvm_worker.store.runs import STARTING
from lgpsvm_worker.store.tables import metadata, new_id


def add(store):
    return store.jobs.add(new_id(), TrainOptions(), SUMMARY)


def test_the_migrations_build_today_s_schema(store):
    with store.database.transaction() as connection:
        assert (
            compare_metadata(
                MigrationContext.configure(connection, opts={"version_table": "lgpsvm_version"}),
                metadata,
            )
            == []
        )


def test_only_one_of_many_claims_wins(store):
    job_id = add(store)
    with ThreadPoolExecutor(8) as pool:
        assert sum(run is not None for run in pool.map(store.runs.claim, [job_id] * 8)) == 1


def test_a_superseded_attempt_can_change_nothing(store):
    runs, job_id = store.runs, add(store)
    late = runs.claim(job_id)
    assert runs.give_up(late)
    current = runs.claim(job_id)
    assert not runs.beat(late, STARTING)
    assert not runs.succeed(late, FACTS, RESULT)
    assert not runs.fail(late, "too late")
    assert not runs.hand_back(late)
    store.files.bundle(current.claim).touch()
    assert runs.succeed(current, FACTS, RESULT)
    assert not runs.succeed(current, FACTS, RESULT)
    assert store.jobs.get(job_id).model_id == store.models.resolve(None) == current.claim


def test_a_canceled_job_gets_no_model(store):
    run = store.runs.claim(add(store))
    store.jobs.cancel(run.job_id)
    assert not store.runs.succeed(run, FACTS, RESULT)
    assert store.runs.claim(run.job_id) is None
    assert store.models.count() == 0


def test_racing_requests_cannot_overfill_the_queue(store):
    with ThreadPoolExecutor(8) as pool:
        tries = [pool.submit(add, store) for _ in range(8)]
    assert sum(isinstance(each.exception(), QueueFullError) for each in tries) == 5
    assert len(store.jobs.queued()) == 3


def test_only_an_abandoned_workspace_s_unclaimed_file_is_removed(store, tmp_path):
    files = store.files
    recorded, unrecorded, in_progress, unknown = add(store), new_id(), new_id(), new_id()
    for job_id in (recorded, unrecorded, in_progress, unknown):
        files.upload(job_id).touch()
    for job_id in (recorded, unrecorded):
        (tmp_path / "work" / f"{job_id}.crashed").mkdir()
    with files.workspace(in_progress):
        for workspace in files.abandoned_workspaces():
            files.settle(workspace)
        kept = {path.stem for path in (tmp_path / "uploads").iterdir()}
    assert kept == {recorded, in_progress, unknown}
    assert not list((tmp_path / "work").iterdir())


def test_a_database_from_a_newer_release_is_refused(tmp_path):
    Store(Settings(data_dir=tmp_path)).close()
    with closing(sqlite3.connect(tmp_path / "lgpsvm.sqlite3")) as database, database:
        database.execute("UPDATE lgpsvm_version SET version_num = '9999'")
    with pytest.raises(SetupError, match="newer release"):
        Store(Settings(data_dir=tmp_path))

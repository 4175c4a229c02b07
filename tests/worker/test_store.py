"""The store's rules, on SQLite and on PostgreSQL."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from tests.worker.stored import FACTS, RESULT, add_job, add_model

from lgpsvm.dataset import Dataset
from lgpsvm_worker.failures import (
    ConflictError,
    NotFoundError,
    QueueFullError,
    SetupError,
    StorageError,
)
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store
from lgpsvm_worker.store.runs import STARTING
from lgpsvm_worker.store.tables import metadata, new_id
from lgpsvm_worker.uploads import load_dataset, save_dataset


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
    job_id = add_job(store)
    with ThreadPoolExecutor(8) as pool:
        assert sum(run is not None for run in pool.map(store.runs.claim, [job_id] * 8)) == 1


def test_a_superseded_attempt_can_change_nothing(store):
    runs, job_id = store.runs, add_job(store)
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
    run = store.runs.claim(add_job(store))
    store.jobs.cancel(run.job_id)
    assert not store.runs.succeed(run, FACTS, RESULT)
    assert store.runs.claim(run.job_id) is None
    assert store.models.count() == 0


def test_racing_requests_cannot_overfill_the_queue(store):
    with ThreadPoolExecutor(8) as pool:
        tries = [pool.submit(add_job, store) for _ in range(8)]
    assert sum(isinstance(each.exception(), QueueFullError) for each in tries) == 5
    assert len(store.jobs.queued()) == 3


def test_only_an_abandoned_workspace_s_unclaimed_file_is_removed(store, tmp_path):
    files = store.files
    recorded, unrecorded, in_progress, unknown = add_job(store), new_id(), new_id(), new_id()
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


def test_retry_queues_a_failed_job_afresh_and_no_other(store):
    job_id = add_job(store)
    store.runs.fail(store.runs.claim(job_id), "The disk was full.")
    job = store.jobs.retry(job_id)
    assert (job.status, job.attempts, job.error, job.finished_at) == ("queued", 0, None, None)
    with pytest.raises(ConflictError, match="is queued"):
        store.jobs.retry(job_id)
    store.jobs.cancel(job_id)
    others = [add_job(store) for _ in range(3)]
    with pytest.raises(QueueFullError):
        store.jobs.retry(job_id)
    store.jobs.delete(others[0])
    store.files.upload(job_id).unlink()
    with pytest.raises(ConflictError, match="is gone"):
        store.jobs.retry(job_id)


def test_a_download_outlasts_the_model_s_deletion(store):
    model = add_model(store)
    with store.models.open(model.id) as file:
        store.models.delete(model.id)
        assert file.read() == b"a bundle"
    with pytest.raises(NotFoundError):
        store.models.open(model.id)


def test_a_truncated_or_missing_bundle_is_the_server_s_fault(store):
    model = add_model(store)
    path = store.files.bundle(model.id)
    for damage in (lambda: path.write_bytes(b"a bun"), path.unlink):
        damage()
        with pytest.raises(StorageError, match="damaged or missing"):
            store.models.open(model.id)
    store.models.delete(model.id)
    assert store.models.count() == 0


def test_an_upload_keeps_the_whole_dataset(tmp_path):
    dataset = Dataset(
        [[1.0, np.nan], [3.0, 4.0]],
        ["s1", "s2"],
        ["TP53", "ESR1"],
        labels=["a", "b"],
        groups=["p1", "p2"],
        batches=["east", "west"],
        fields={"stage": ["I", "II"]},
        measure="TPM",
    )
    save_dataset(dataset, tmp_path / "upload.npz")
    np.testing.assert_equal(vars(load_dataset(tmp_path / "upload.npz")), vars(dataset))

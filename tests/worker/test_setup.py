"""A wrong directory, database or disk is refused or reported, and loses nothing."""

import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
from contextlib import closing, suppress
from types import SimpleNamespace

import psycopg
import pytest
from sqlalchemy.exc import OperationalError
from tests.servers import data_files, wait_until
from tests.worker.stored import SUMMARY, add_job, add_model

from lgpsvm.options import TrainOptions
from lgpsvm_worker.failures import SetupError, StorageError
from lgpsvm_worker.health import check_health
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store
from lgpsvm_worker.store.tables import lgpsvm_store, new_id

QUEUE = SimpleNamespace(broker_state=lambda: "ok")


def elsewhere(settings, folder):
    """The same database, with another directory."""
    url = settings.database_url or f"sqlite:///{settings.data_dir}/lgpsvm.sqlite3"
    return Settings(data_dir=folder, database_url=url)


def health(store):
    store.workers.beat("a worker")
    return check_health(store, QUEUE)


def test_an_empty_directory_or_another_store_s_is_refused(store, settings, tmp_path_factory):
    with pytest.raises(SetupError, match="it is empty"):
        Store(elsewhere(settings, tmp_path_factory.mktemp("unmounted")))
    other = tmp_path_factory.mktemp("other")
    Store(Settings(data_dir=other)).close()
    with pytest.raises(SetupError, match="belongs to another database"):
        Store(elsewhere(settings, other))


def test_an_empty_database_is_refused_and_deletes_nothing(store, settings, tmp_path):
    model = add_model(store)
    (tmp_path / "work" / f"{model.id}.crashed").mkdir()
    for _ in range(2):
        with pytest.raises(SetupError, match="knows none of its uploads and models"):
            Store(Settings(data_dir=tmp_path, database_url=f"sqlite:///{tmp_path}/empty"))
    assert store.files.bundle(model.id).exists()


def test_a_database_that_is_swapped_while_running_deletes_nothing(store, tmp_path):
    unknown = new_id()
    store.files.bundle(unknown).touch()
    store.database.rows(lgpsvm_store.update().values(id=new_id()))
    store.files.settle(tmp_path / "work" / f"{unknown}.crashed")
    assert store.files.bundle(unknown).exists()


def test_a_backup_of_only_the_uploads_and_models_is_recognised(store, settings, tmp_path_factory):
    model, restored = add_model(store), tmp_path_factory.mktemp("restored")
    shutil.copytree(settings.data_dir / "models", restored / "models")
    with (
        closing(Store(elsewhere(settings, restored))) as again,
        again.models.open(model.id) as file,
    ):
        assert file.read() == b"a bundle"


def test_a_directory_that_goes_away_is_noticed(store, tmp_path):
    assert health(store).status == "ok"
    (tmp_path / "store-id").unlink()
    assert health(store).status == "down"
    with pytest.raises(StorageError, match="mounted"):
        add_model(store)


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_any_text_is_kept_in_any_encoding(postgres, tmp_path, encoding):
    name, error = "Müller \\n" + "腫" * 190, "The class '腫瘍\x00' is too small."
    url = postgres.new_database(encoding)
    with closing(Store(Settings(data_dir=tmp_path, database_url=url))) as store:
        run = store.runs.claim(store.jobs.add(new_id(), TrainOptions(name=name), SUMMARY))
        store.runs.fail(run, error)
        job = store.jobs.get(run.job_id)
        assert (job.options.name, job.error) == (name, error)
        assert add_model(store, name).id == store.models.resolve(name)
        assert store.names.all()[0].name == name


def test_another_program_s_version_table_is_left_alone(postgres, tmp_path):
    url = postgres.new_database()
    with psycopg.connect(url, autocommit=True) as theirs:
        theirs.execute("CREATE TABLE alembic_version AS SELECT '0001' AS version_num")
        with closing(Store(Settings(data_dir=tmp_path, database_url=url))) as store:
            assert store.jobs.status(add_job(store)) == "queued"
        assert theirs.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]


def test_another_program_s_jobs_table_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "lgpsvm.sqlite3")) as theirs:
        theirs.execute("CREATE TABLE jobs (title TEXT)")
    with pytest.raises(SetupError, match="another program's table named jobs"):
        Store(Settings(data_dir=tmp_path))


def test_the_url_s_own_timeouts_come_first(postgres, tmp_path):
    url = f"{postgres.new_database()}?connect_timeout=17"
    store = Store(Settings(data_dir=tmp_path, database_url=url))
    with closing(store), store.database.transaction() as connection:
        used = connection.connection.driver_connection.info.get_parameters()
    assert (used["connect_timeout"], used["keepalives_interval"]) == ("17", "2")


def test_a_frozen_postgres_is_an_error_not_a_hang(postgres, tmp_path):
    with closing(Store(Settings(data_dir=tmp_path, database_url=postgres.new_database()))) as store:
        job_id = add_job(store)
        postgres.signal_family(signal.SIGSTOP)
        try:
            with pytest.raises(OperationalError, match=r"in time|timeout"):
                store.jobs.get(job_id)
            assert check_health(store, QUEUE).problems == ["The database is not answering."]
        finally:
            postgres.signal_family(signal.SIGCONT)
        wait_until(lambda: check_health(store, QUEUE).store == "ok", "the database to answer")
        assert store.jobs.status(job_id) == "queued"


def test_an_old_sqlite_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(SetupError, match=r"3\.35 or newer"):
        Store(Settings(data_dir=tmp_path))


def test_an_unwritable_tmpdir_is_reported(store, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    condition = health(store)
    assert condition.status == "degraded"
    assert "TMPDIR" in condition.problems[0]


@pytest.fixture
def small_disk(tmp_path):
    command = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", tmp_path]
    if subprocess.run(command, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root on Linux")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_read_only_directory_is_reported_and_refused(small_disk, postgres):
    settings = Settings(data_dir=small_disk, database_url=postgres.new_database())
    with closing(Store(settings)) as store:
        subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
        assert health(store).problems == ["The data directory is read-only."]
    with pytest.raises(SetupError, match="read-only"):
        Store(settings)


@pytest.mark.parametrize("victim", ["job", "model"])
def test_deleting_works_on_a_full_disk_even_after_a_restart(small_disk, victim):
    with closing(Store(Settings(data_dir=small_disk))) as store:
        job_id = add_job(store)
        model = add_model(store, "er", genes=[new_id() for _ in range(20_000)])
        store.workers.beat("a worker")
    with suppress(OSError):
        (small_disk / "filler").write_bytes(os.urandom(2**22))
    with closing(Store(Settings(data_dir=small_disk))) as store:
        assert "The data directory's disk is full." in check_health(store, QUEUE).problems
        if victim == "job":
            store.jobs.delete(job_id)
        else:
            store.models.delete(model.id)
        left = (len(store.jobs.queued()), store.models.count(), len(data_files(small_disk)))
        assert left == ((0, 1, 1) if victim == "job" else (1, 0, 1))
        (small_disk / "filler").unlink()
        store.files.keep_reserve()
        assert (small_disk / "reserve").exists()


def test_deleting_works_when_something_else_has_taken_the_reserve_too(small_disk):
    with closing(Store(Settings(data_dir=small_disk))) as store:
        job_id = add_job(store)
        store.files.upload(job_id).write_bytes(bytes(2**17))
        (small_disk / "reserve").unlink()
        with suppress(OSError):
            (small_disk / "filler").write_bytes(bytes(2**22))
        store.jobs.delete(job_id)
        assert store.jobs.queued() == []

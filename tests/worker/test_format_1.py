"""A data directory written by the first release. It must open in every later one: never remake it.

It holds one job that succeeded, one that failed, one that was running and one that was waiting.
"""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, text
from tests import servers

import lgpsvm
import lgpsvm_worker.store
from lgpsvm.errors import DataError
from lgpsvm_worker.failures import SetupError, StorageError
from lgpsvm_worker.settings import Settings
from lgpsvm_worker.store import Store
from lgpsvm_worker.store.tables import new_id

FIXTURE = Path(__file__).parents[1] / "fixtures/format1/store"


def copy_into_postgres(sqlite_file, url):
    """The same rows, in the tables that format 1 made there."""
    source = create_engine(f"sqlite:///{sqlite_file}")
    target = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with source.connect() as reading, target.begin() as writing:
        config = Config(attributes={"connection": writing})
        scripts = Path(lgpsvm_worker.store.__file__).with_name("migrations")
        config.set_main_option("script_location", str(scripts))
        command.upgrade(config, "0001")
        writing.execute(text("ALTER TABLE lgpsvm_version RENAME TO alembic_version"))
        writing.execute(text("ALTER INDEX lgpsvm_version_pkc RENAME TO alembic_version_pkc"))
        tables = MetaData()
        tables.reflect(reading, only=["jobs", "models"])
        for table in tables.sorted_tables:
            writing.execute(table.insert(), reading.execute(table.select()).mappings().all())
    source.dispose()
    target.dispose()


def change(folder, statement, *values):
    with closing(sqlite3.connect(folder / "lgpsvm.sqlite3")) as database, database:
        return database.execute(statement, values).fetchall()


def test_its_records_read_as_they_were_written(settings, tmp_path):
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    if settings.database_url:
        copy_into_postgres(tmp_path / "lgpsvm.sqlite3", settings.database_url.get_secret_value())
    Store(settings).close()
    with closing(Store(settings)) as store:
        listed, total = store.jobs.page(None, 10, 0)
        assert total == 4
        assert [job.status for job in listed] == ["queued", "running", "failed", "succeeded"]
        assert listed[2].error == "The disk was full."
        job = store.jobs.get(listed[3].id)
        model = store.models.get(store.models.resolve("Müller 腫瘍"))
    assert (model.id, model.job_id) == (job.model_id, job.id)
    assert (job.options.seed, job.options.kernel) == (7, "linear")
    assert job.dataset.classes == {"type0": 6, "type1": 6}
    assert job.result.confusion_matrix.counts == [[6, 0], [0, 6]]
    assert model.metrics == job.result.metrics
    assert (model.names, model.origin) == (["Müller 腫瘍"], "trained")
    bundle = lgpsvm.load_model(FIXTURE / "models" / f"{model.id}.joblib")
    assert (model.identity, model.source) == (bundle.identity, bundle.source)


def test_a_name_stays_with_its_newest_model_and_a_damaged_file_stops_nothing(tmp_path):
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    newest = new_id()
    columns = "name, created_at, options, dataset"
    copy = f"INSERT INTO models (id, job_id, {columns}) SELECT ?, ?, {columns} FROM models"
    change(tmp_path, copy, newest, new_id())
    (tmp_path / "models" / f"{newest}.joblib").write_bytes(b"cut short")
    with closing(Store(Settings(data_dir=tmp_path))) as store:
        [name] = store.names.all()
        assert (name.model_id, len(name.history)) == (newest, 2)
        with pytest.raises(StorageError):
            store.models.open(newest)
        store.models.delete(newest)
        assert store.models.resolve(name.name) == name.history[1].model_id


def test_its_idempotency_keys_still_hold(tmp_path):
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    # What format 1 stored for the key "k" and data whose checksum is "sum".
    options = (
        '{"name":"Müller 腫瘍","recipe":"auto","kernel":"linear","validation":"nested",'
        '"test_fraction":0.25,"particles":null,"iterations":null,"seed":7}'
    )
    digests = [hashlib.sha256(each.encode()).hexdigest() for each in ("k", f"sum{options}")]
    statement = "UPDATE jobs SET idempotency_key = ?, fingerprint = ? WHERE status = 'queued'"
    [(job_id,)] = change(tmp_path, f"{statement} RETURNING id", *digests)
    with closing(Store(Settings(data_dir=tmp_path))) as store:
        job = store.jobs.get(job_id)
        assert store.jobs.add(new_id(), job.options, job.dataset, "k", "sum") == job_id
        panel = job.options.model_copy(update={"max_genes": 5})
        for other_options, checksum in ((panel, "sum"), (job.options, "other")):
            with pytest.raises(DataError, match="other data or options"):
                store.jobs.add(new_id(), other_options, job.dataset, "k", checksum)


def test_its_database_is_not_migrated_without_its_files(tmp_path):
    shutil.copy(FIXTURE / "lgpsvm.sqlite3", tmp_path)
    with pytest.raises(SetupError, match="it is empty"):
        Store(Settings(data_dir=tmp_path))
    assert (tmp_path / "lgpsvm.sqlite3").read_bytes() == (FIXTURE / "lgpsvm.sqlite3").read_bytes()


def test_its_model_predicts_as_it_did(tmp_path):
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    then = json.loads(FIXTURE.with_name("store.json").read_text())
    with servers.service(tmp_path) as server:
        [now] = server.http.post("/predict", json=then["request"]).json()["predictions"]
    assert now["label"] == then["label"]
    assert now["probabilities"] == pytest.approx(then["probabilities"], abs=1e-4)


def test_its_unfinished_jobs_run(tmp_path):
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    with servers.service(tmp_path, heartbeat_timeout=2) as server:
        ended = [server.finish(job) for job in server.http.get("/jobs?limit=2").json()["jobs"]]
    assert [(job["status"], job["attempts"]) for job in ended] == [("succeeded", n) for n in (1, 2)]

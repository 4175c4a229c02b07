import pytest
from tests import servers
from tests.service.cohort import cohort

from lgpsvm_service.cli import main


@pytest.fixture(scope="session")
def data_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("service") / "data"


@pytest.fixture(scope="session")
def server(data_dir):
    """A service with default settings, shared by the tests that leave it running."""
    with servers.service(data_dir) as running:
        yield running
        log = running.log()
    assert "Traceback" not in log
    assert "patient-" not in log, "sample names stay out of the log"


@pytest.fixture(scope="session")
def http(server):
    return server.http


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, in a folder that holds train.csv and new.csv."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.csv").write_bytes(cohort().csv())
    (tmp_path / "new.csv").write_bytes(cohort(6, seed=1).csv())

    def run(line):
        main(line.split())
        return capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def bundle(http, model):
    """The content of that model's file."""
    return http.get(f"/models/{model}/bundle").content


@pytest.fixture(scope="session")
def job(server):
    """A default job that has succeeded."""
    return server.train(cohort().csv(), name="three types")


@pytest.fixture(scope="session")
def model(job):
    return job["model_id"]

"""Every way to run the product gives the same predictions."""

import gzip
import subprocess
import sys
import sysconfig
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml
from tests import servers
from tests.service.checks import lgpsvm, rows

from lgpsvm import example_path

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def composed(redis, tmp_path_factory):
    """The compose file's own commands, settings and health checks, as plain processes."""
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    port = servers.free_port()
    here = {
        "redis://redis:6379/0": redis.url,
        "/data": str(tmp_path_factory.mktemp("composed")),
        "lgpsvm": servers.LGPSVM,
        "python": sys.executable,
        "0.0.0.0": "127.0.0.1",
    }

    def local(word):
        return here.get(word, word.replace("8000", str(port)))

    def role(name):
        given = services[name]["environment"]
        env = servers.environment() | {key: local(value) for key, value in given.items() if value}
        check = services[name]["healthcheck"]["test"][1:]
        return list(map(local, services[name]["command"])), env, list(map(local, check))

    with ExitStack() as stack:
        command, env, service_check = role("service")
        service = stack.enter_context(servers.Service(command, port, env=env))
        key = (Path(here["/data"]) / "api-key").read_text().strip()
        service.http.headers["Authorization"] = f"Bearer {key}"
        subprocess.run(service_check, env=env, check=True)
        command, env, worker_check = role("worker")
        stack.enter_context(servers.Worker(command, env=env))
        subprocess.run(worker_check, env=env, check=True)
        yield service


def test_compose_publishes_only_the_service_and_only_on_loopback():
    published = [
        (name, port)
        for path in ROOT.glob("docker-compose*.yml")
        for name, service in yaml.safe_load(path.read_text())["services"].items()
        for port in service.get("ports", [])
    ]
    assert published == [("service", "127.0.0.1:8000:8000")]


@pytest.fixture
def golub(shared_data, tmp_path):
    """The study's own split: patients 1 to 38, and the other 34."""
    header, *lines = gzip.decompress(
        (shared_data / "aml_all_golub.csv.gz").read_bytes()
    ).splitlines()
    first = [line for line in lines if int(line.partition(b",")[0][1:]) <= 38]
    rest = [line for line in lines if line not in first]
    assert (len(first), len(rest)) == (38, 34)
    for name, part in (("train.csv", first), ("test.csv", rest)):
        (tmp_path / name).write_bytes(b"\n".join([header, *part]))
    return tmp_path / "train.csv", tmp_path / "test.csv"


@pytest.fixture
def srbct():
    return example_path("train"), example_path("test")


def predictions(server, train, test, **options):
    job = server.train(train, **options)
    files = {"data": (test.name, test.read_bytes())}
    path = f"/predict?model={job['model_id']}"
    return rows(server.http.post(path, files=files, headers={"Accept": "text/csv"}).text)


def accuracy(calls, test):
    text = gzip.decompress(test.read_bytes()) if test.suffix == ".gz" else test.read_bytes()
    truth = {row["sample"]: row["label"] for row in rows(text.decode())}
    return sum(call["top_class"] == truth[call["sample"]] for call in calls) / len(truth)


@pytest.mark.parametrize(
    ("split", "recipe", "floor"),
    [("golub", "auto", 0.85), ("golub", "paper", 0.7), ("srbct", "auto", 0.9)],
)
def test_embedded_celery_and_the_command_line_agree(
    request, server, composed, tmp_path, split, recipe, floor
):
    train, test = request.getfixturevalue(split)
    embedded = predictions(server, train, test, recipe=recipe, seed=5)
    assert accuracy(embedded, test) >= floor
    assert predictions(composed, train, test, recipe=recipe, seed=5) == embedded
    lgpsvm("train", train, "-o", tmp_path / "model.joblib", "--recipe", recipe, "--seed", 5)
    assert rows(lgpsvm("predict", tmp_path / "model.joblib", test).stdout) == embedded


def test_a_wheel_installed_elsewhere_serves_trains_and_predicts(tmp_path, srbct):
    """Dependencies are borrowed from this environment, so nothing is downloaded."""

    def run(*command):
        subprocess.run(command, check=True, cwd=tmp_path, stdout=subprocess.DEVNULL)

    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    python = tmp_path / "venv/bin/python"
    [wheel] = tmp_path.glob("*.whl")
    run(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-index", "--no-deps", wheel
    )
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    program = python.with_name("lgpsvm")
    with servers.service("data", program=program, popen={"cwd": tmp_path}) as server:
        assert accuracy(predictions(server, *srbct), srbct[1]) >= 0.9
        [model] = server.http.get("/models").json()["models"]
        for path in ("/", "/static/main.js", "/example/train", f"/models/{model['id']}/report"):
            assert server.http.get(path).status_code == 200
    assert list(packages.glob("lgpsvm/**/*.nbi")), "the installed copy is the one that ran"

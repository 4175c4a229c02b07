import io
import json
import os
import pty
import signal
import subprocess
import sys
import termios

import pytest
from tests import servers
from tests.service.checks import lgpsvm, rows
from tests.service.cohort import ENDLESS, cohort, noise

from lgpsvm import load_model


def test_train_predict_evaluate_and_inspect(run, tmp_path):
    trained = run(
        "train train.csv -o m.joblib --report r.html --kernel linear --seed 3 --threads 1"
    )
    assert trained.out == ""
    assert "Balanced accuracy" in trained.err
    options = load_model("m.joblib").options
    assert (options.kernel, options.seed) == ("linear", 3)
    assert "type2" in (tmp_path / "r.html").read_text()
    assert [row["top_class"] for row in rows(run("predict m.joblib new.csv").out)] == cohort(
        6
    ).labels
    withheld = run("predict m.joblib new.csv --min-probability 1")
    assert {row["label"] for row in rows(withheld.out)} == {""}
    assert "6 of 6" in withheld.err
    assert json.loads(run("evaluate m.joblib new.csv").out)["metrics"]["accuracy"]["value"] == 1
    assert json.loads(run("inspect new.csv").out)["samples"] == 6


def test_reports_show_and_compare(run, tmp_path, bundle):
    (tmp_path / "m.joblib").write_bytes(bundle)
    model = load_model("m.joblib")
    plain = run("predict m.joblib new.csv").out
    assert {row["model"] for row in rows(plain)} == {model.identity}
    assert run("predict m.joblib new.csv --report calls.html").out == plain
    assert all(name in (tmp_path / "calls.html").read_text() for name in cohort(6, seed=1).ids)
    explained = rows(run("predict m.joblib new.csv --explain").out)[0]
    assert explained["genes_for"].startswith("GENE")
    assert explained["runner_up"] != explained["top_class"]

    run("train train.csv -o other.joblib --max-genes 6 --validation none")
    scored = json.loads(run("evaluate m.joblib new.csv --against other.joblib --report e.html").out)
    assert scored["model_identity"] == model.identity
    assert scored["comparison"]["difference"]["value"] >= 0
    assert load_model("other.joblib").identity in (tmp_path / "e.html").read_text()

    shown = json.loads(run("show m.joblib --report r.html").out)
    assert (shown["identity"], shown["classes"]) == (model.identity, model.classes)
    assert shown["metrics"] == model.result.metrics.model_dump()
    assert "three types" in (tmp_path / "r.html").read_text()
    panel = rows(run("show other.joblib --csv panel").out)
    assert sorted(row["gene"] for row in panel) == sorted(load_model("other.joblib").genes)


def test_list_options_take_commas_and_repeats(run):
    merged = run("inspect train.csv --rename-classes type0=a,type1=a --rename-classes type2=b")
    assert json.loads(merged.out)["classes"] == {"a": 20, "b": 10}
    fewer = run("inspect train.csv --drop-classes type0 --drop-columns GENE1,GENE2")
    assert [json.loads(fewer.out)[key] for key in ("samples", "genes")] == [20, 58]


def test_data_can_come_through_a_pipe(run, monkeypatch):
    expected = run("inspect new.csv").out
    content = cohort(6, seed=1).csv()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert run("inspect -").out == expected.replace("new.csv", "-")
    sys.stdin.seek(0)
    assert json.loads(run("inspect train.csv --label-column label -").out)["samples"] == 36
    reading, writing = os.pipe()
    os.write(writing, content)
    os.close(writing)
    pipe = f"/dev/fd/{reading}"
    assert run(f"inspect {pipe}").out == expected.replace("new.csv", pipe)
    os.close(reading)


def test_a_file_name_that_is_not_utf8_does_not_cost_the_model(run, tmp_path):
    name = os.fsdecode(b"caf\xe9.csv")
    (tmp_path / "train.csv").rename(name)
    run(f"train {name} -o m.joblib --report r.html --validation none --particles 2")
    assert load_model("m.joblib").classes == ["type0", "type1", "type2"]


def test_example_writes_two_files_and_overwrites_nothing_else(run, tmp_path):
    run("example demo")
    assert json.loads(run("inspect demo/train.csv.gz").out)["samples"] == 63
    assert json.loads(run("inspect demo/test.csv.gz").out)["samples"] == 20
    (tmp_path / "demo/test.csv.gz").write_text("mine")
    with pytest.raises(SystemExit, match="other data"):
        run("example demo")
    assert (tmp_path / "demo/test.csv.gz").read_text() == "mine"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("train absent.csv -o old.joblib", "absent.csv"),
        ("train old.joblib -o new.joblib", "old.joblib"),
        ("train train.csv -o old.joblib --label-column stage", "stage"),
        ("train train.csv -o old.joblib --particles 0", "--particles"),
        ("train train.csv -o old.joblib --report absent/r.html", "absent/r.html"),
        ("train train.csv -o old.joblib --report old.joblib", "named twice"),
        ("train train.csv -o train.csv", "named twice"),
        ("train train.csv -o .", "not a regular file"),
        ("predict old.joblib new.csv", "old.joblib"),
        ("predict old.joblib new.csv --report new.csv", "named twice"),
        ("adapt old.joblib new.csv -o old.joblib", "named twice"),
        ("share old.joblib -o old.joblib", "named twice"),
        ("show old.joblib --report r.html", "old.joblib"),
        ("train train.csv -o old.joblib --max-genes 1", "Option --max-genes: input should be"),
        ("predict absent.joblib new.csv", "absent.joblib"),
    ],
)
def test_a_failure_is_one_message_and_changes_no_file(run, tmp_path, line, words):
    (tmp_path / "old.joblib").write_text("an earlier model")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SystemExit, match=f"^lgpsvm: .*({words})"):
        run(line)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("command", "settings", "words"),
    [
        ("worker", {}, "LGPSVM_BROKER_URL"),
        ("worker", {"broker_url": "amqp://user:secret@localhost"}, "redis://"),
        ("serve --port 0", {"max_samples": "many"}, "LGPSVM_MAX_SAMPLES"),
        ("serve --port 0", {"database_url": "mysql://user:secret@localhost"}, "postgresql://"),
        ("serve --port 0", {"data_dir": "train.csv"}, "LGPSVM_DATA_DIR"),
        ("serve --port 0", {"api_key": " "}, "LGPSVM_API_KEY"),
        ("serve --port 70000", {}, "--port"),
        ("worker --check", {}, "No worker"),
    ],
)
def test_a_bad_set_up_is_named(run, monkeypatch, command, settings, words):
    for name, value in settings.items():
        monkeypatch.setenv(f"LGPSVM_{name.upper()}", value)
    with pytest.raises(SystemExit, match=words) as stop:
        run(command)
    assert "secret" not in str(stop.value)


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "lgpsvm_service", "train", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--test-fraction" in done.stdout
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert not loaded & {"numpy", "fastapi", "sqlalchemy", "celery"}


def test_an_unknown_flag_is_refused():
    done = lgpsvm("train", "a.csv", "-o", "m.joblib", "--kern", "lgp")
    assert done.returncode == 2
    assert "--kern" in done.stderr


def test_a_terminal_gets_a_progress_bar_and_ctrl_c_leaves_nothing(tmp_path):
    (tmp_path / "noise.csv").write_bytes(noise().csv())
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    flags = [f"--{name}={value}" for name, value in ENDLESS.items()]
    command = [servers.LGPSVM, "train", "noise.csv", "-o", "m.joblib", *flags]
    with subprocess.Popen(command, stderr=terminal, cwd=tmp_path) as process:
        os.close(terminal)
        try:
            for _ in range(3):  # The bar is redrawn as training goes on.
                assert b"%|" in os.read(screen, 10_000)
            process.send_signal(signal.SIGINT)
            assert process.wait(5) == -signal.SIGINT
        finally:
            process.kill()
            os.close(screen)
    assert [path.name for path in tmp_path.iterdir()] == ["noise.csv"]

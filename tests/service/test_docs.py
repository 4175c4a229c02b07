"""A route, option, flag, setting or metric that the docs do not name fails here."""

import json
import re
from pathlib import Path

import yaml
from tests.test_manual import blocks
from tests.test_manual import run as run_script

from lgpsvm import load_model
from lgpsvm.results.estimates import TrainingResult
from lgpsvm.results.prediction import Prediction
from lgpsvm_service.cli.arguments import build_parser
from lgpsvm_service.schemas import EvaluateFields, PredictFields, Sample, TrainFields
from lgpsvm_worker.settings import Settings

ROOT = Path(__file__).parents[2]
API, CLI, DEPLOYMENT = (
    (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")
    for name in ("api", "cli", "deployment")
)
SETTINGS = {f"LGPSVM_{name.upper()}" for name in Settings.model_fields}


def test_routes_and_their_parameters(http):
    routes, parameters = {"GET /", "GET /docs", "GET /openapi.json"}, set()
    for path, operations in http.get("/openapi.json").json()["paths"].items():
        for method, operation in operations.items():
            routes.add(f"{method.upper()} {path}")
            parameters |= {p["name"] for p in operation.get("parameters", []) if p["in"] != "path"}
    assert set(re.findall(r"`((?:GET|POST|PUT|DELETE) /\S*)`", API)) == routes
    assert {name for name in parameters if f"`{name}`" not in API} == set()


def test_options_with_their_defaults_and_choices():
    for kind in (TrainFields, PredictFields, EvaluateFields):
        for name, schema in kind.model_json_schema()["properties"].items():
            [row] = re.findall(rf"^\| `{name}` \|.*", API, re.MULTILINE)
            choices = schema.get("anyOf", [schema])[0].get("enum", [])
            for value in [*choices, schema["default"]]:
                assert value is None or f"`{value}`".lower() in row, name


def test_fields_of_samples_results_and_predictions():
    names = [name for kind in (Sample, TrainingResult, Prediction) for name in kind.model_fields]
    assert [name for name in names if not re.search(f'[`"]{name}[`"]', API)] == []


def test_commands_and_flags():
    parser = build_parser()
    commands = parser._subparsers._group_actions[0].choices
    assert set(re.findall(r"^\| `lgpsvm (\w+)", CLI, re.MULTILINE)) == set(commands)
    helps = "".join(each.format_help() for each in (parser, *commands.values()))
    assert set(re.findall(r"--\w[\w-]+", CLI)) == set(re.findall(r"--\w[\w-]+", helps))


def test_the_http_examples_run(server, tmp_path):
    script = "".join(blocks("docs/api.md", "sh")).replace("curl -s", "curl -s --fail")
    printed = run_script(["sh", "-ec", script.replace(":8000", f":{server.port}")], tmp_path)
    *calls, name = printed.splitlines()
    assert len(calls) == 21
    assert json.loads(name)["model_id"] == json.loads((tmp_path / "adapted.json").read_text())["id"]
    assert "test-20" in (tmp_path / "calls.html").read_text()


def test_the_command_line_examples_run(run, tmp_path):
    for line in "".join(blocks("docs/cli.md", "sh")).splitlines():
        command, _, output = line.removeprefix("lgpsvm ").partition(" > ")
        (tmp_path / (output or "printed")).write_text(run(command).out)
    assert len((tmp_path / "genes.csv").read_text().splitlines()) == 21
    assert load_model("our-lab.joblib").adaptation.parent == load_model("shared.joblib").identity


def test_settings():
    assert set(re.findall(r"^\| `(LGPSVM_\w+)`", DEPLOYMENT, re.MULTILINE)) == SETTINGS


def test_compose_passes_every_setting_on():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    assert set(services["service"]["environment"]) == SETTINGS - {"LGPSVM_DATABASE_URL"}


def test_metrics(http):
    names = re.findall(r"# TYPE (lgpsvm_\w+)", http.get("/metrics").text)
    assert len(names) >= 5
    assert [n for n in names if f"`{n.removesuffix('_created')}`" not in DEPLOYMENT] == []

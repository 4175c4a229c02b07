"""The manual's examples run, and its links lead somewhere."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from tests import servers

import lgpsvm

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def run(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = servers.environment() | {"PATH": path, "no_proxy": "*"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_readme_gets_the_same_calls_three_ways(tmp_path):
    start, with_curl, without_server = blocks("README.md", "sh")
    assert "lgpsvm serve --host 127.0.0.1 --port 8000" in run(
        [*start.partition("#")[0].split(), "--dry-run"], ROOT
    )
    with servers.service(tmp_path / "data") as server:
        script = with_curl.replace("localhost:8000", f"localhost:{server.port}")
        served = run(["sh", "-ec", script], tmp_path)
    calls = [[row["sample"], row["label"]] for row in csv.DictReader(served.splitlines())]
    truth = lgpsvm.read_dataset(lgpsvm.example_path("test")).labels
    assert [row["top_class"] for row in csv.DictReader(served.splitlines())] == truth
    assert {label for _, label in calls} == {"BL", "EWS", "NB", "RMS", ""}
    assert '"succeeded"' in (tmp_path / "job.json").read_text()
    assert run(["sh", "-ec", without_server], tmp_path).endswith(served)
    printed = run([sys.executable, "-c", *blocks("README.md", "python")], tmp_path)
    by_python = [line.split()[:2] for line in printed.splitlines()[1:]]
    assert by_python == [[sample, label or "None"] for sample, label in calls]


@pytest.mark.parametrize("number", range(3))
def test_the_python_pages_examples_run(number, tmp_path):
    assert "1." in run([sys.executable, "-c", blocks("docs/python.md", "python")[number]], tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], link

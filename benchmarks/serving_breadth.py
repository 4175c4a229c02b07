"""Times every route and command on a small and a large simulated cohort."""

import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tests import servers
from tests.service.cohort import Cohort, cohort

from benchmarks.serving_tools import command, print_header, print_row, seconds, warm_service

SIZES = [(40, 500, 2), (400, 12_000, 6)]
JSON = {"Content-Type": "application/json"}


def route_times(server: servers.Service, data: Cohort) -> dict[str, float]:
    times: dict[str, float] = {}

    def timed(name: str, repeats: int = 3, **request: object) -> dict:
        """`name` is a method, a path and perhaps a remark."""
        method, path = name.replace(",", "").split()[:2]
        path = path.format(id=job.get("id" if path.startswith("/jobs") else "model_id"))
        answers = []
        times[name] = seconds(
            lambda: answers.append(server.http.request(method, path, **request).raise_for_status()),
            repeats,
        )
        return answers[-1].json() if path == "/train" else {}

    as_file = {"files": data.files()}
    as_json = {"content": json.dumps(data.json()), "headers": JSON}
    job: dict = {}
    job = timed("POST /train, JSON, until accepted", 1, **as_json)
    server.http.delete(f"/jobs/{job['id']}")
    job = timed("POST /train, CSV, until accepted", 1, **as_file)
    times["GET /jobs/{id}?wait, until that job ends"] = seconds(partial(server.finish, job))
    job = server.job(job)

    one = data.json()["samples"][0]
    by_gene = dict(zip(data.genes, one["values"], strict=True))
    for remark, request in {
        "CSV": as_file,
        "JSON": as_json,
        "one sample as a list": {"json": {"samples": [one]}},
        "one sample as an object": {"json": {"samples": [{"values": by_gene}]}},
    }.items():
        timed(f"POST /predict, {remark}", params={"model": job["model_id"]}, **request)
    for name in ("POST /inspect", "POST /models/{id}/evaluate"):
        timed(name, **as_file)
    timed("GET /models/{id}/report", 1)
    for part in ("", "/bundle", "/predictions.csv", "/genes.csv"):
        timed("GET /models/{id}" + part)
    for path in ("/jobs/{id}", "/jobs", "/models", "/health", "/metrics", "/", "/openapi.json"):
        timed(f"GET {path}")
    timed("DELETE /models/{id}", 1)
    timed("DELETE /jobs/{id}", 1)
    return times


def command_times(data: Cohort, folder: Path) -> dict[str, float]:
    path, model = folder / "data.csv", folder / "model.joblib"
    path.write_bytes(data.csv())
    commands: dict[str, Callable[[], None]] = {
        "lgpsvm train": partial(command, "train", path, "-o", model),
        "lgpsvm train --report": partial(
            command, "train", path, "-o", model, "--report", folder / "report.html"
        ),
        "lgpsvm predict": partial(command, "predict", model, path),
        "lgpsvm evaluate": partial(command, "evaluate", model, path),
        "lgpsvm inspect": partial(command, "inspect", path),
        "lgpsvm example": partial(command, "example", folder / "example"),
    }
    return {name: seconds(run) for name, run in commands.items()}


def main() -> None:
    columns = []
    with warm_service() as server, tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            data = cohort(*size, effect=0.15)
            columns.append(route_times(server, data) | command_times(data, Path(folder)))
    print_header("Work", *(f"{n} x {genes:,}, {k} classes (ms)" for n, genes, k in SIZES))
    for name in columns[0]:
        what, comma, remark = name.partition(",")
        print_row(f"`{what}`{comma}{remark}", *(f"{1000 * times[name]:,.0f}" for times in columns))


if __name__ == "__main__":
    main()

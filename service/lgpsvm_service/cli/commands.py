"""What each command does. Results go to standard output, and everything else to standard error."""

import gc
import signal
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import to_json

import lgpsvm
from lgpsvm.errors import DataError
from lgpsvm.limits import Limits
from lgpsvm.options import NameOption, PredictOptions, ReadOptions, TrainOptions
from lgpsvm_service.cli.arguments import options_from
from lgpsvm_service.cli.inputs import seekable
from lgpsvm_service.cli.outputs import check_outputs, staged
from lgpsvm_worker.logs import log_to_stderr
from lgpsvm_worker.settings import read_settings


def serve(arguments: Namespace) -> None:
    from lgpsvm_worker.processes import start_early

    settings = read_settings()
    if settings.broker_url is None:  # Compiling takes longest, so it starts before the imports.
        start_early("lgpsvm_worker.trainer", settings.heartbeat_timeout)
    gc.disable()  # until the server is up: importing makes many objects, and little garbage
    from lgpsvm_service import server

    log_to_stderr()
    server.serve(settings, arguments.host, arguments.port)


def worker(arguments: Namespace) -> None:
    settings = read_settings()
    if arguments.check:
        from lgpsvm_worker.health import check_worker

        check_worker(settings)
        return
    from lgpsvm_worker.celery_worker import work

    log_to_stderr()
    work(settings)


def train(arguments: Namespace) -> None:
    options = options_from(arguments, TrainOptions)
    _check_outputs(arguments)
    dataset = _read(arguments, labelled=True)
    with _interruptible(), _progress_bar() as progress:
        model = lgpsvm.train(
            dataset,
            n_jobs=arguments.threads,
            progress=progress,
            limits=_limits(),
            **options.model_dump(),
        )
    _save(model, arguments)


def predict(arguments: Namespace) -> None:
    from lgpsvm.io.export import predictions_csv

    options = options_from(arguments, PredictOptions)
    _check_outputs(arguments)
    model = lgpsvm.load_model(arguments.model)
    dataset = _read(arguments, labelled=False, model=model)
    explain = options.explain or bool(arguments.report)
    calls = model.predict(dataset, options.min_probability, explain=explain)
    if arguments.report:
        from lgpsvm.report.calls import render_calls

        _write_report(arguments.report, render_calls(model, calls, dataset.notes))
        if not options.explain:  # The CSV's columns do not depend on --report.
            calls[:] = [call.model_copy(update={"explanation": None}) for call in calls]
    sys.stdout.write(predictions_csv(model.classes, calls, model.identity))
    if withheld := sum(call.label is None for call in calls):
        _tell(f"{withheld:,} of {len(calls):,} calls are withheld; the column reasons says why.")


def evaluate(arguments: Namespace) -> None:
    _check_outputs(arguments)
    model = lgpsvm.load_model(arguments.model)
    rival = lgpsvm.load_model(arguments.against) if arguments.against else None
    evaluation = model.evaluate(_read(arguments, labelled=True, model=model), against=rival)
    if arguments.report:
        _write_report(arguments.report, evaluation.report())
    _print_json({"model_identity": model.identity, **evaluation.model_dump()})


def adapt(arguments: Namespace) -> None:
    name = options_from(arguments, NameOption).name
    _check_outputs(arguments)
    parent = lgpsvm.load_model(arguments.model)
    _save(parent.adapt(_read(arguments, labelled=None, model=parent), name=name), arguments)


def share(arguments: Namespace) -> None:
    _check_outputs(arguments)
    _save(lgpsvm.load_model(arguments.model).shareable(), arguments)


def show(arguments: Namespace) -> None:
    from lgpsvm_service.model_tables import TABLES

    _check_outputs(arguments)
    model = lgpsvm.load_model(arguments.model)
    if arguments.report:
        _write_report(arguments.report, model.report())
    if arguments.csv:
        sys.stdout.write(TABLES[arguments.csv](model))
        return
    summary = {"identity": model.identity, "name": model.options.name, "classes": model.classes}
    outcome = model.result.model_dump(include={"headline", "claim", "metrics"})
    rest = ("options", "dataset", "source", "measure", "adaptation", "is_shareable", "versions")
    _print_json(
        summary
        | {"genes": len(model.genes)}
        | outcome
        | {name: getattr(model, name) for name in rest}
    )


def inspect(arguments: Namespace) -> None:
    from lgpsvm.io.read import inspect_dataset

    with _reading(arguments) as reading:
        print(inspect_dataset(**reading).model_dump_json(indent=2))


def example(arguments: Namespace) -> None:
    files = {
        arguments.folder / f"{part}.csv.gz": lgpsvm.example_path(part).read_bytes()
        for part in ("train", "test")
    }
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise DataError(f"{path} holds other data. Choose another folder.")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        path.write_bytes(content)
        print(path)


def _limits() -> Limits:
    return read_settings().limits


def _check_outputs(arguments: Namespace) -> None:
    given = vars(arguments)
    inputs = [given.get(name) for name in ("model", "against", "gene_map")]
    inputs += [*given.get("data", []), *given.get("labels", [])]
    outputs = [given.get("output"), given.get("report")]
    check_outputs(list(filter(None, outputs)), list(filter(None, inputs)))


@contextmanager
def _reading(arguments: Namespace) -> Iterator[dict[str, Any]]:
    options = options_from(arguments, ReadOptions).model_dump()
    with ExitStack() as stack:
        data, labels, [gene_map] = (
            [stack.enter_context(seekable(path)) for path in paths]
            for paths in (arguments.data, arguments.labels, [arguments.gene_map])
        )
        files = {"data": data, "labels": labels or None, "gene_map": gene_map}
        yield {**files, **options, "limits": _limits()}


def _read(
    arguments: Namespace, *, labelled: bool | None, model: "lgpsvm.Model | None" = None
) -> "lgpsvm.Dataset":
    with _reading(arguments) as reading:
        if model:
            reading |= {"known_genes": model.genes, "preferred_measure": model.measure}
        dataset = lgpsvm.read_dataset(**reading, labelled=labelled)
    for note in dataset.notes:
        _tell(f"Note: {note}")
    return dataset


def _save(model: "lgpsvm.Model", arguments: Namespace) -> None:
    report = getattr(arguments, "report", None)
    with staged([arguments.output, report] if report else [arguments.output]) as drafts:
        model.save(drafts[0])
        if report:
            drafts[1].write_text(model.report(), encoding="utf-8")
    lab = model.adaptation
    _tell(
        f"Saved {arguments.output} (model {model.identity}): {len(model.classes)} classes, "
        f"{model.dataset.samples:,} samples, {len(model.genes):,} genes."
    )
    if lab:
        _tell(
            f"It is model {lab.parent} adapted on {lab.dataset.samples:,} samples, "
            f"{lab.labelled:,} of them labelled. lgpsvm evaluate scores it on others from that lab."
        )
        return
    if model.result.metrics:
        score = model.result.metrics.balanced_accuracy
        _tell(
            f"Balanced accuracy on held-out samples: {score.value:.3f} "
            f"(95% interval {score.low:.3f} to {score.high:.3f})."
        )
    _tell(model.result.headline)


def _write_report(path: Path, page: str) -> None:
    with staged([path]) as [draft]:
        draft.write_text(page, encoding="utf-8")


def _print_json(content: Mapping[str, Any]) -> None:
    print(to_json(content, indent=2).decode())


@contextmanager
def _interruptible() -> Iterator[None]:
    """Ctrl-C ends the process at once. Python would wait for compiled code and for every thread."""
    usual = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Drawn on a terminal only."""
    from tqdm import tqdm

    layout = "{desc:<24} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(total=1.0, bar_format=layout, disable=None, leave=False, miniters=0) as bar:

        def progress(stage: str, fraction: float) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.update(fraction - bar.n)

        yield progress


def _tell(message: str) -> None:
    print(message, file=sys.stderr)

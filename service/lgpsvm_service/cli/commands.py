"""What each command does. Results go to standard output, and everything else to standard error."""

import signal
import socket
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import lgpsvm
from lgpsvm.errors import DataError
from lgpsvm.limits import Limits
from lgpsvm.options import PredictOptions, ReadOptions, TrainOptions
from lgpsvm_service.cli.arguments import options_from
from lgpsvm_service.cli.inputs import seekable
from lgpsvm_service.cli.outputs import check_outputs, staged
from lgpsvm_worker.errors import SetupError
from lgpsvm_worker.logs import log_to_stderr
from lgpsvm_worker.settings import read_settings


def serve(arguments: Namespace) -> None:
    settings = read_settings()
    from lgpsvm_service import server

    log_to_stderr()
    server.serve(settings, arguments.host, arguments.port)


def worker(arguments: Namespace) -> None:
    settings = read_settings()
    if arguments.check:
        from lgpsvm_worker.store import Store

        with closing(Store(settings)) as store:
            if socket.gethostname() not in store.workers.hosts():
                raise SetupError("No worker is alive on this host.")
        return
    from lgpsvm_worker.celery_worker import work

    log_to_stderr()
    work(settings)


def train(arguments: Namespace) -> None:
    options = options_from(arguments, TrainOptions)
    outputs = [path for path in (arguments.output, arguments.report) if path]
    check_outputs(outputs, inputs=[path for path in (arguments.data, arguments.labels) if path])
    dataset = _read(arguments, labelled=True)
    with _interruptible(), _progress_bar() as progress:
        model = lgpsvm.train(
            dataset,
            n_jobs=arguments.threads,
            progress=progress,
            limits=_limits(),
            **options.model_dump(),
        )
    with staged(outputs) as drafts:
        model.save(drafts[0])
        if arguments.report:
            drafts[1].write_text(model.report(), encoding="utf-8")
    _tell(
        f"Saved {arguments.output}: {len(model.classes)} classes, "
        f"{len(dataset.samples):,} samples, {len(dataset.genes):,} genes."
    )
    if model.result.metrics:
        score = model.result.metrics.balanced_accuracy
        _tell(
            f"Balanced accuracy on held-out samples: {score.value:.3f} "
            f"(95% interval {score.low:.3f} to {score.high:.3f})."
        )


def predict(arguments: Namespace) -> None:
    from lgpsvm.io.export import predictions_csv

    options = options_from(arguments, PredictOptions)
    model = lgpsvm.load_model(arguments.model)
    dataset = _read(arguments, labelled=False, known_genes=model.genes)
    calls = model.predict(dataset, options.min_probability)
    sys.stdout.write(predictions_csv(model.classes, calls))
    if withheld := sum(call.label is None for call in calls):
        _tell(f"{withheld:,} of {len(calls):,} calls are withheld; the column reasons says why.")


def evaluate(arguments: Namespace) -> None:
    model = lgpsvm.load_model(arguments.model)
    dataset = _read(arguments, labelled=True, known_genes=model.genes)
    print(model.evaluate(dataset).model_dump_json(indent=2))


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


@contextmanager
def _reading(arguments: Namespace) -> Iterator[dict[str, Any]]:
    options = options_from(arguments, ReadOptions).model_dump(exclude_none=True)
    options["limits"] = _limits()
    with seekable(arguments.data) as data, seekable(getattr(arguments, "labels", None)) as labels:
        yield {"data": data, "labels": labels, **options}


def _read(
    arguments: Namespace, *, labelled: bool, known_genes: list[str] | None = None
) -> "lgpsvm.Dataset":
    with _reading(arguments) as reading:
        dataset = lgpsvm.read_dataset(**reading, labelled=labelled, known_genes=known_genes)
    for note in dataset.notes:
        _tell(f"Note: {note}")
    return dataset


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

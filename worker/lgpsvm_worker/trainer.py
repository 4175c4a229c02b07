"""What a job does inside its own process. It never touches the database."""

import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import lgpsvm
from lgpsvm.limits import Limits
from lgpsvm.options import TrainOptions
from lgpsvm.results.estimates import TrainingResult
from lgpsvm_worker.summaries import ModelFacts, Progress
from lgpsvm_worker.uploads import load_dataset

_REPORT_INTERVAL = 0.1


def warm_up() -> None:
    import_module("lgpsvm.warm_up").warm_up()


def train_upload(
    upload: Path,
    bundle: Path,
    options: TrainOptions,
    limits: Limits,
    threads: int | None,
    *,
    report: Callable[[Progress], None],
) -> tuple[ModelFacts, TrainingResult]:
    last_stage, last_time = "", 0.0

    def progress(stage: str, fraction: float) -> None:
        nonlocal last_stage, last_time
        if stage != last_stage or time.monotonic() - last_time > _REPORT_INTERVAL:
            last_stage, last_time = stage, time.monotonic()
            report(Progress(stage=stage, fraction=fraction))

    model = lgpsvm.train(
        load_dataset(upload),
        n_jobs=threads,
        progress=progress,
        limits=limits,
        **options.model_dump(),
    )
    model.save(bundle)
    return ModelFacts.of(model), model.result

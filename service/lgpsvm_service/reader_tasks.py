"""What runs inside a reader process. Arguments and answers are small; the matrix stays there."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from jinja2 import TemplateError

from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError, LgpsvmError, LimitError
from lgpsvm.io.inspection import Inspection
from lgpsvm.limits import Limits
from lgpsvm.model import Model
from lgpsvm.options import PredictOptions, TrainOptions
from lgpsvm.results.data import DatasetSummary
from lgpsvm.trainable import check_predictable, check_trainable
from lgpsvm_service import answers
from lgpsvm_service.http.accept import HTML
from lgpsvm_service.intake.complaints import explained
from lgpsvm_service.intake.json_body import mapped
from lgpsvm_service.intake.upload import SPOOL, OpenFiles, Upload
from lgpsvm_service.model_tables import TABLES
from lgpsvm_service.schemas import CallsAnswer, EvaluationAnswer, ModelAnswer
from lgpsvm_service.stored_model import load_stored, load_uploaded
from lgpsvm_worker.summaries import ModelFacts
from lgpsvm_worker.uploads import save_dataset

AnswerT = TypeVar("AnswerT", bound=ModelAnswer)

_MAX_ANSWER_BYTES = 2**28  # Parsed, an answer takes several times the room of its text.

_last_model = lru_cache(maxsize=1)(load_stored)


def warm_up() -> None:
    """Importing this module is all it takes. Compiling here would hold up the first upload."""


def inspect(upload: Upload, bundle: Path | None, *, files: OpenFiles) -> Inspection:
    return upload.inspect(files, _last_model(bundle) if bundle else None)


def check_and_save(
    upload: Upload, options: TrainOptions, path: Path, needs_checksum: bool, *, files: OpenFiles
) -> tuple[DatasetSummary, dict[str, str], str]:
    dataset = upload.read(files, labelled=True)
    check_trainable(dataset, options, upload.limits)
    save_dataset(dataset, path)
    return dataset.summary(), dataset.source, dataset.checksum() if needs_checksum else ""


def predict(
    upload: Upload, bundle: Path, options: PredictOptions, media_type: str, *, files: OpenFiles
) -> bytes:
    model = _last_model(bundle)
    dataset = upload.read(files, labelled=False, model=model)
    return answers.answer_calls(bundle.stem, model, dataset, options, media_type, upload.limits)


def evaluate(
    upload: Upload, bundle: Path, against: Path | None, media_type: str, *, files: OpenFiles
) -> bytes:
    model, rival = _last_model(bundle), load_stored(against) if against else None
    dataset = upload.read(files, labelled=True, model=model)
    for each in filter(None, (model, rival)):
        _check_size(dataset, each, upload.limits)
    evaluation = model.evaluate(dataset, against=rival)
    if media_type == HTML:
        return answers.evaluation_page(model, evaluation)
    answer = EvaluationAnswer(
        **dict(evaluation), model_id=bundle.stem, model_identity=model.identity
    )
    return answer.model_dump_json().encode()


def adapt(
    upload: Upload, bundle: Path, name: str | None, draft: Path, *, files: OpenFiles
) -> ModelFacts:
    parent = _last_model(bundle)
    dataset = upload.read(files, labelled=None, model=parent)
    _check_size(dataset, parent, upload.limits)
    model = parent.adapt(dataset, name=name)
    model.save(draft)
    return ModelFacts.of(model)


def import_bundle(upload: Upload, draft: Path, *, files: OpenFiles) -> ModelFacts:
    [source] = upload.sources(files, "bundle")
    with draft.open("wb") as copy:
        shutil.copyfileobj(source.file, copy)
        copy.flush()
        os.fsync(copy.fileno())
    return ModelFacts.of(load_uploaded(draft, source.name, upload.limits))


def shareable_bundle(bundle: Path) -> tuple[bytes, str]:
    """The file's content, and the identity of the model in it."""
    model = _last_model(bundle).shareable()
    with TemporaryDirectory() as folder:
        model.save(path := Path(folder) / bundle.name)
        return path.read_bytes(), model.identity


def table(bundle: Path, name: str) -> bytes:
    return TABLES[name](_last_model(bundle)).encode()


@lru_cache(maxsize=2)  # The page shows a report, and then it is often downloaded.
def report(bundle: Path) -> bytes:
    return _last_model(bundle).report().encode()


def model_of_calls(*, files: OpenFiles) -> ModelAnswer:
    return _sent_back(ModelAnswer, files)


def calls_csv(limits: Limits, *, files: OpenFiles) -> bytes:
    answer = _sent_back(CallsAnswer, files)
    answers.check_workload(len(answer.predictions), 1, len(answer.classes), limits, False)
    with _unchanged():
        return answers.calls_csv(answer)


def calls_page(bundle: Path, limits: Limits, *, files: OpenFiles) -> bytes:
    model = _last_model(bundle)
    answer = _sent_back(CallsAnswer, files, model)
    answers.check_workload(len(answer.predictions), 1, len(model.classes), limits, True)
    with _unchanged():
        return answers.calls_page(model, answer)


def evaluation_page(bundle: Path, *, files: OpenFiles) -> bytes:
    model = _last_model(bundle)
    answer = _sent_back(EvaluationAnswer, files, model)
    with _unchanged():
        return answers.evaluation_page(model, answer)


def _check_size(dataset: Dataset, model: Model, limits: Limits) -> None:
    check_predictable(len(dataset.samples), len(model.genes), len(model.classes), limits)


def _sent_back(kind: type[AnswerT], files: OpenFiles, model: Model | None = None) -> AnswerT:
    """An earlier answer, which the client wants in another form."""
    text = mapped(files[SPOOL])
    if len(text) > _MAX_ANSWER_BYTES:
        raise LimitError(f"The body is over {_MAX_ANSWER_BYTES:,} bytes. Send fewer calls at once.")
    with explained():
        answer = kind.model_validate_json(bytes(text))
    if model and answer.model_identity != model.identity:
        raise DataError(f"The body is not an answer of model {model.identity}, but of another.")
    return answer


@contextmanager
def _unchanged() -> Iterator[None]:
    """An answer that was edited can be valid field by field and still contradict itself."""
    try:
        yield
    except LgpsvmError:
        raise
    except (ArithmeticError, LookupError, TypeError, ValueError, TemplateError) as error:
        raise DataError(
            "The body's parts do not fit together. Send the answer back as it was given."
        ) from error

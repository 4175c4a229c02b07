"""What runs inside a reader process. Arguments and answers are small; the matrix stays there."""

from functools import lru_cache
from pathlib import Path

from lgpsvm.dataset import Dataset
from lgpsvm.io.export import predictions_csv
from lgpsvm.io.read import Inspection
from lgpsvm.io.size import check_matrix
from lgpsvm.model import Model
from lgpsvm.options import TrainOptions
from lgpsvm.results.data import DatasetSummary
from lgpsvm.results.estimates import Evaluation
from lgpsvm.trainable import check_trainable
from lgpsvm_service.intake.upload import Files, Upload
from lgpsvm_service.schemas import Predictions
from lgpsvm_service.stored_model import load_stored
from lgpsvm_worker.uploads import save_dataset

_last_model = lru_cache(maxsize=1)(load_stored)


def warm_up() -> None:
    """Importing this module is all it takes. Compiling here would hold up the first upload."""


def inspect(upload: Upload, *, files: Files) -> Inspection:
    return upload.inspect(files)


def check_and_save(
    upload: Upload, options: TrainOptions, path: Path, needs_checksum: bool, *, files: Files
) -> tuple[DatasetSummary, str]:
    dataset = upload.read(files, labelled=True)
    check_trainable(dataset, options, upload.limits)
    save_dataset(dataset, path)
    return dataset.summary(), dataset.checksum() if needs_checksum else ""


def predict(
    upload: Upload, bundle: Path, min_probability: float | None, as_csv: bool, *, files: Files
) -> str:
    model = _last_model(bundle)
    dataset = _read_for(model, upload, files, labelled=False)
    return predictions_text(bundle.stem, model, dataset, min_probability, as_csv)


def predictions_text(
    model_id: str, model: Model, dataset: Dataset, min_probability: float | None, as_csv: bool
) -> str:
    calls = model.predict(dataset, min_probability)
    if as_csv:
        return predictions_csv(model.classes, calls)
    return Predictions(model_id=model_id, predictions=calls, notes=dataset.notes).model_dump_json()


def evaluate(upload: Upload, bundle: Path, *, files: Files) -> Evaluation:
    model = _last_model(bundle)
    return model.evaluate(_read_for(model, upload, files, labelled=True))


def _read_for(model: Model, upload: Upload, files: Files, *, labelled: bool) -> Dataset:
    dataset = upload.read(files, labelled=labelled, known_genes=model.genes)
    # However few genes were sent, each sample grows to the model's width.
    check_matrix(len(dataset.samples), len(model.genes), upload.limits)
    return dataset


@lru_cache(maxsize=2)  # The page shows a report, and then it is often downloaded.
def report(bundle: Path) -> str:
    return _last_model(bundle).report()

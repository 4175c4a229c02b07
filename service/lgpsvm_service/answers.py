"""A model's calls and evaluations, in the form that the client asked for."""

from lgpsvm.card import ModelCard
from lgpsvm.dataset import Dataset
from lgpsvm.errors import LimitError
from lgpsvm.io.export import predictions_csv
from lgpsvm.io.size import check_matrix
from lgpsvm.limits import Limits
from lgpsvm.model import Model
from lgpsvm.options import PredictOptions
from lgpsvm.results.estimates import Evaluation
from lgpsvm_service.http.accept import CSV, HTML
from lgpsvm_service.schemas import Predictions

# Working out and writing one probability takes about as long as reading this many values.
_VALUES_PER_PROBABILITY = 100
# An explanation gives each class's range for every gene that it lists.
_VALUES_PER_EXPLAINED_CLASS = 1000


def check_workload(
    dataset: Dataset, model: ModelCard, limits: Limits, *, explain: bool = False
) -> None:
    """Refuses a request that is small to send and vast to answer."""
    samples, classes = len(dataset.samples), len(model.classes)
    if samples > limits.features:
        raise LimitError(
            f"The data has {samples:,} samples, and the limit is {limits.features:,} in one "
            "request (LGPSVM_MAX_FEATURES). Send fewer at once."
        )
    # However few genes were sent, each sample grows to the model's width.
    check_matrix(samples, len(model.genes), limits)
    cost = _VALUES_PER_EXPLAINED_CLASS if explain else _VALUES_PER_PROBABILITY
    most = max(1, limits.values // (cost * classes))
    if samples > most:
        raise LimitError(
            f"The data has {samples:,} samples, and a model of {classes:,} classes "
            f"{'explains' if explain else 'calls'} at most {most:,} in one request "
            "(LGPSVM_MAX_VALUES). Send fewer at once."
        )


def answer_calls(
    model_id: str,
    model: Model,
    dataset: Dataset,
    options: PredictOptions,
    media_type: str,
    limits: Limits,
) -> bytes:
    explain = options.explain or media_type == HTML
    check_workload(dataset, model, limits, explain=explain)
    answer = Predictions(
        model_id=model_id,
        model_identity=model.identity,
        classes=model.classes,
        predictions=model.predict(dataset, options.min_probability, explain=explain),
        notes=dataset.notes,
    )
    if media_type == HTML:
        return calls_page(model, answer)
    return calls_csv(answer) if media_type == CSV else answer.model_dump_json().encode()


def calls_csv(answer: Predictions) -> bytes:
    return predictions_csv(answer.classes, answer.predictions, answer.model_identity).encode()


def calls_page(model: ModelCard, answer: Predictions) -> bytes:
    from lgpsvm.report.calls import render_calls  # Drawing libraries are slow to import.

    return render_calls(model, answer.predictions, answer.notes).encode()


def evaluation_page(model: ModelCard, evaluation: Evaluation) -> bytes:
    from lgpsvm.report.evaluation import render_evaluation

    return render_evaluation(model, evaluation).encode()

"""A model's calls and evaluations, in the form that the client asked for."""

from lgpsvm.card import ModelCard
from lgpsvm.dataset import Dataset
from lgpsvm.errors import LimitError
from lgpsvm.io.export import predictions_csv
from lgpsvm.limits import Limits
from lgpsvm.model import Model
from lgpsvm.options import PredictOptions
from lgpsvm.results.estimates import Evaluation
from lgpsvm.trainable import check_predictable
from lgpsvm_service.http.accept import CSV, HTML
from lgpsvm_service.schemas import CallsAnswer


def check_workload(samples: int, genes: int, classes: int, limits: Limits, explain: bool) -> None:
    """Refuses a request that is small to send and vast to answer."""
    check_predictable(samples, genes, classes, limits)
    # An explanation lists 20 genes, each with every class's range.
    if explain and samples > (most := max(1, limits.probabilities // (20 + 5 * classes))):
        raise LimitError(
            f"The data has {samples:,} samples, and a model of {classes:,} classes explains at "
            f"most {most:,} at a time. Send them in several parts, or turn explain off."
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
    check_workload(len(dataset.samples), len(model.genes), len(model.classes), limits, explain)
    answer = CallsAnswer(
        model_id=model_id,
        model_identity=model.identity,
        classes=model.classes,
        predictions=model.predict(dataset, options.min_probability, explain=explain),
        notes=dataset.notes,
    )
    if media_type == HTML:
        return calls_page(model, answer)
    return calls_csv(answer) if media_type == CSV else answer.model_dump_json().encode()


def calls_csv(answer: CallsAnswer) -> bytes:
    return predictions_csv(answer.classes, answer.predictions, answer.model_identity).encode()


def calls_page(model: ModelCard, answer: CallsAnswer) -> bytes:
    from lgpsvm.report.calls import render_calls  # Drawing libraries are slow to import.

    return render_calls(model, answer.predictions, answer.notes).encode()


def evaluation_page(model: ModelCard, evaluation: Evaluation) -> bytes:
    from lgpsvm.report.evaluation import render_evaluation

    return render_evaluation(model, evaluation).encode()

"""The report on a model's test on an external cohort."""

from lgpsvm.card import ModelCard
from lgpsvm.report.downloads import calls_download
from lgpsvm.report.performance import draw_performance
from lgpsvm.report.rendering import render
from lgpsvm.report.verdict import cohort_verdict
from lgpsvm.results.estimates import Evaluation

MOST_LISTED = 2000


def render_evaluation(card: ModelCard, evaluation: Evaluation) -> str:
    """The report as one HTML file.

    Args:
        card: The model that was tested.
        evaluation: What `Model.evaluate` found.
    """
    # Mistakes come first, so that they are still listed when the cohort is too large to list.
    scored = sorted(evaluation.predictions, key=lambda each: each.top_class == each.true_class)
    return render(
        "evaluation.html",
        card,
        result=evaluation,
        verdict=cohort_verdict(evaluation),
        performance=draw_performance(card, evaluation),
        scored=scored,
        most_listed=MOST_LISTED,
        seen=set(evaluation.training_samples),
        downloads=[calls_download("Scored samples", card.classes, evaluation.predictions)],
    )

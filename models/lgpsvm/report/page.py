"""The report on a model: how good it is, what it leans on, and how it was made."""

from lgpsvm.card import ModelCard
from lgpsvm.report import figures, matrices, reproduce
from lgpsvm.report.downloads import model_downloads
from lgpsvm.report.performance import draw_performance
from lgpsvm.report.rendering import marks_of, render
from lgpsvm.report.verdict import model_verdict, rivals


def render_report(card: ModelCard) -> str:
    """The report as one HTML file. Safe to call from several threads.

    Args:
        card: The model.
    """
    result, overview, panel = card.result, card.overview, card.result.panel
    performance = draw_performance(card, result) if result.confusion_matrix else None
    drawn = {}
    if overview:
        marks = marks_of(card)
        sample_marks = [marks[label] for label in overview.labels]
        drawn["samples"] = figures.samples(overview.scores, overview.explained, sample_marks)
    if panel and panel.accuracy_by_size:
        drawn["panel"] = figures.panel_sizes(panel.accuracy_by_size)
    if result.search.fitness:
        drawn["convergence"] = figures.convergence(result.search.fitness)
    return render(
        "model.html",
        card,
        result=result,
        is_format_1=card.gene_weights is None,
        verdict=model_verdict(card, performance.curves.calibration if performance else None),
        rivals=rivals(card),
        performance=performance,
        drawn=drawn,
        label_of=dict(zip(overview.samples, overview.labels, strict=True)) if overview else {},
        heat=matrices.heat_map(overview, card.classes) if overview and overview.genes else None,
        command=reproduce.shell_command(card),
        python_call=reproduce.python_call(card),
        downloads=model_downloads(card),
    )

"""The figures that a model's report and an external cohort's have in common."""

from dataclasses import dataclass

from lgpsvm.card import ModelCard
from lgpsvm.report import figures, matrices
from lgpsvm.report.curves import Curves, held_out_curves
from lgpsvm.report.marks import COLOURS
from lgpsvm.report.rendering import marks_of
from lgpsvm.results.estimates import Evaluation, TrainingResult


@dataclass(frozen=True)
class Performance:
    curves: Curves
    drawn: dict[str, str]
    """The curves' pictures."""
    confusions: matrices.Confusions | None
    """None where the confusion matrix fits a table."""


def draw_performance(model: ModelCard, result: TrainingResult | Evaluation) -> Performance:
    curves = held_out_curves(model.classes, result.predictions, result.calibration)
    drawn = {}
    if curves.roc and len(model.classes) > len(COLOURS):
        drawn["mean_roc"] = figures.mean_roc(curves.roc)
    elif curves.roc:
        drawn["class_rocs"] = figures.class_rocs(curves.roc, marks_of(model))
    if curves.calibration:
        drawn["calibration"] = figures.calibration(curves.calibration)
    if curves.call_rate:
        drawn["call_rate"] = figures.call_rate(curves.call_rate)
    matrix, too_large = result.confusion_matrix, len(model.classes) > matrices.MOST_NAMED_CLASSES
    return Performance(curves, drawn, matrices.confusions(matrix) if matrix and too_large else None)

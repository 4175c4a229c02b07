"""How well a model does on samples that it has not seen."""

from pydantic import Field

from lgpsvm.results.data import DatasetSummary
from lgpsvm.results.fit import DrivingGene, OddSample, Panel, Search
from lgpsvm.results.record import Estimate, Record


class Metrics(Record):
    balanced_accuracy: Estimate = Field(description="The mean of the classes' sensitivities.")
    accuracy: Estimate
    f_score: Estimate = Field(description="The mean of the classes' F1 scores.")
    g_mean: Estimate = Field(description="The geometric mean of the classes' sensitivities.")
    mcc: Estimate = Field(description="Matthews correlation coefficient.")


class ClassMetrics(Record):
    """One class against the rest. A rate is null when it would be a share of no samples."""

    samples: int
    sensitivity: Estimate | None
    specificity: Estimate | None
    precision: Estimate | None


class ConfusionMatrix(Record):
    classes: list[str]
    counts: list[list[int]] = Field(description="Rows are true classes, columns predicted ones.")


class HeldOutPrediction(Record):
    """A labelled sample, as called by a model that never saw it."""

    sample: str
    true_class: str
    top_class: str
    probabilities: dict[str, float] | None
    fold: int | None = Field(description="The outer fold, from 1. Null for an external cohort.")


class Baseline(Record):
    balanced_accuracy: Estimate
    difference: Estimate = Field(
        description="The model's balanced accuracy minus this one's, paired by sample."
    )


class TrainingResult(Record):
    """With `validation=none`, what needs held-out samples is null or empty."""

    folds: int = Field(description="Outer folds: 1 for holdout, 0 without validation.")
    metrics: Metrics | None = None
    per_class: dict[str, ClassMetrics] = Field({})
    confusion_matrix: ConfusionMatrix | None = None
    baselines: dict[str, Baseline] = Field({}, description="majority_class and linear_svm.")
    predictions: list[HeldOutPrediction] = Field([])
    possible_label_errors: list[HeldOutPrediction] = Field(
        [], description="Samples confidently given another class out of fold."
    )
    duplicates: list[list[str]] = Field(description="Sets of near-identical samples.")
    driving_genes: dict[str, list[DrivingGene]]
    search: Search
    panel: Panel | None = Field(None, description="Given with `max_genes`.")
    odd_samples: list[OddSample] = Field([], description="Samples that were kept out of the fit.")


class Evaluation(Record):
    """A model on an external cohort. Metrics score `top_class`, withheld or not."""

    dataset: DatasetSummary
    metrics: Metrics
    per_class: dict[str, ClassMetrics]
    confusion_matrix: ConfusionMatrix
    withheld: int = Field(description="Samples whose call would be withheld.")
    predictions: list[HeldOutPrediction]

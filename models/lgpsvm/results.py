"""What training, evaluation and prediction tell the user. The API returns these as they are."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class DatasetSummary(Record):
    samples: int
    genes: int
    classes: dict[str, int] = Field(description="Samples in each class.")
    notes: list[str] = Field(description="Everything that reading merged, dropped or imputed.")


class Estimate(Record):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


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


class Prediction(Record):
    sample: str
    label: str | None = Field(description="The call, or null when it is withheld.")
    top_class: str
    probabilities: dict[str, float] | None = Field(
        description="Under equal class priors. Null for recipe paper."
    )
    gene_coverage: float = Field(description="The share of the genes' influence that was sent.")
    novelty: float = Field(
        description="Grows with the distance from every training class. "
        "The median training sample has 1."
    )
    reasons: list[str] = Field(description="Why the call is withheld.")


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


class DrivingGene(Record):
    gene: str
    direction: Literal["up", "down"] = Field(description="In this class, against the others.")
    weight: float = Field(description="Its pull toward the class; the strongest gene has 1.")


class Search(Record):
    """What the swarm did for the final model. Its fitness is not an estimate of accuracy."""

    particles: int
    fitness: list[float] = Field(description="The best fitness after each step; higher is better.")
    parameters: dict[str, float]


class TrainingResult(Record):
    """With `validation=none`, what needs held-out samples is null or empty."""

    folds: int = Field(description="Outer folds: 1 for holdout, 0 without validation.")
    metrics: Metrics | None = None
    per_class: dict[str, ClassMetrics] = {}
    confusion_matrix: ConfusionMatrix | None = None
    baselines: dict[str, Baseline] = Field({}, description="majority_class and linear_svm.")
    predictions: list[HeldOutPrediction] = []
    possible_label_errors: list[HeldOutPrediction] = Field(
        [], description="Samples confidently given another class out of fold."
    )
    duplicates: list[list[str]] = Field(description="Sets of near-identical samples.")
    driving_genes: dict[str, list[DrivingGene]]
    search: Search


class Evaluation(Record):
    """A model on an external cohort. Metrics score `top_class`, withheld or not."""

    dataset: DatasetSummary
    metrics: Metrics
    per_class: dict[str, ClassMetrics]
    confusion_matrix: ConfusionMatrix
    withheld: int = Field(description="Samples whose call would be withheld.")
    predictions: list[HeldOutPrediction]

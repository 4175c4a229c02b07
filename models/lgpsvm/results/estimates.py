"""How well a model does on samples that it has not seen."""

from collections import Counter
from typing import Literal

from pydantic import Field, computed_field

from lgpsvm.results.data import DatasetSummary
from lgpsvm.results.fit import DrivingGene, OddSample, Panel, Search
from lgpsvm.results.record import Estimate, Record

Claim = Literal[
    "better_than_chance", "no_better_than_chance", "too_few_samples", "confounded", "untested"
]

_HEADLINES: dict[Claim, str] = {
    "no_better_than_chance": "This model is no better than chance, as far as these data show.",
    "too_few_samples": "There are too few samples to tell whether this model beats chance.",
    "confounded": "These data cannot tell class from batch.",
    "untested": "This model has not been tested.",
}


class Metrics(Record):
    balanced_accuracy: Estimate = Field(description="The mean of the classes' sensitivities.")
    accuracy: Estimate
    f_score: Estimate = Field(description="The mean of the classes' F1 scores.")
    g_mean: Estimate = Field(description="The geometric mean of the classes' sensitivities.")
    mcc: Estimate = Field(description="Matthews correlation coefficient.")
    auc: Estimate | None = Field(
        default=None,
        description="The mean of the classes' AUCs. Null where only one class was tested, and in "
        "a result of format 1.",
    )


class ClassMetrics(Record):
    """One class against the rest. A rate is null when it would be a share of no samples."""

    samples: int
    sensitivity: Estimate | None
    specificity: Estimate | None
    precision: Estimate | None
    auc: Estimate | None = Field(default=None, description="The area under the ROC curve.")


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
    scores: dict[str, float] | None = Field(
        default=None,
        description="Where there are no probabilities, what ranks the samples for each class.",
    )
    withheld: bool = Field(default=False, description="Whether the call would be withheld.")
    batch: str | None = None


class CalibrationCurve(Record):
    """The top probability against how often the call was right, with classes weighed equally.

    Each list has an entry for each tenth of the probability range that holds a sample.
    """

    stated: list[float]
    observed: list[float]
    share: list[float] = Field(description="The share of the samples in each entry.")
    error: float = Field(description="The mean distance between stated and observed.")


class Baseline(Record):
    balanced_accuracy: Estimate
    difference: Estimate = Field(
        description="The model's balanced accuracy minus this one's, paired by sample."
    )


class BatchRow(Record):
    """One batch or cohort. Its balanced accuracies are over the classes that it holds."""

    classes: dict[str, int] = Field(description="Its samples in each class.")
    balanced_accuracy: Estimate | None = Field(description="On its held-out samples.")
    left_out: Estimate | None = Field(
        default=None,
        description="By a model that saw none of this batch. Null if the others lack a class.",
    )


class Batches(Record):
    """What the batches, sites or cohorts of the training data do to the estimate."""

    rows: dict[str, BatchRow]
    batch_alone: float = Field(
        description="The balanced accuracy of guessing a sample's class from its batch."
    )
    adjusted: bool = Field(
        description="Whether batch predicts class. If so, the metrics weigh the samples so that "
        "the classes of a batch count equally, and knowing the batch earns nothing."
    )
    unadjusted: Estimate | None = Field(
        description="The balanced accuracy without those weights, which batch can flatter."
    )
    confounded_classes: list[str] = Field(
        description="Classes that no batch links to the others. What sets them apart may be batch."
    )
    new_lab: Estimate | None = Field(
        description="The balanced accuracy on batches that the model saw nothing of. Its interval "
        "is for one new lab, so it includes how much the batches differ."
    )


class PermutationTest(Record):
    """The procedure repeated on shuffled labels, with the swarm left at its starting point."""

    permutations: int
    p_value: float = Field(description="How often shuffled labels score as well as the true ones.")
    observed: float = Field(description="The held-out AUC with the true labels.")
    null_mean: float = Field(description="Its mean with shuffled labels.")
    null_95: float = Field(description="Its 95th percentile with shuffled labels.")
    scheme: str = Field(description="How the labels were shuffled, in a sentence.")


class TrainingResult(Record):
    """With `validation=none`, what needs held-out samples is null or empty."""

    folds: int = Field(description="Outer folds: 1 for holdout, 0 without validation.")
    metrics: Metrics | None = Field(
        default=None,
        description="On samples like these, apart from batch. Null where class and batch coincide.",
    )
    chance: float | None = Field(
        default=None,
        description="The balanced accuracy to beat: one over the number of classes, or more where "
        "batches lack some classes. Null without metrics, and in a result of format 1.",
    )
    per_class: dict[str, ClassMetrics] = Field(default={})
    confusion_matrix: ConfusionMatrix | None = None
    calibration: CalibrationCurve | None = None
    withheld: int | None = Field(
        default=None, description="Held-out samples whose call would have been withheld."
    )
    accuracy_when_called: Estimate | None = Field(
        default=None, description="The accuracy on the other held-out samples."
    )
    baselines: dict[str, Baseline] = Field(
        default={},
        description="majority_class, linear_svm, shrunken_centroids and logistic_regression. "
        "A shareable model also has full_model.",
    )
    batches: Batches | None = Field(default=None, description="Given with two batches or more.")
    permutation_test: PermutationTest | None = Field(
        default=None, description="Given with `permutations`."
    )
    predictions: list[HeldOutPrediction] = Field(default=[])
    possible_label_errors: list[HeldOutPrediction] = Field(
        default=[], description="Samples confidently given another class out of fold."
    )
    duplicates: list[list[str]] = Field(description="Sets of near-identical samples.")
    driving_genes: dict[str, list[DrivingGene]]
    search: Search
    panel: Panel | None = Field(default=None, description="Given with `max_genes`.")
    odd_samples: list[OddSample] = Field(
        default=[], description="Samples that were kept out of the fit."
    )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def claim(self) -> Claim:
        """What the estimate supports. Every interface takes its headline from this."""
        return claim_of(self.metrics, self.chance or 1 / max(len(self.per_class), 2), self.batches)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def headline(self) -> str:
        """The claim as a sentence."""
        if self.metrics is None or self.claim != "better_than_chance":
            return _HEADLINES[self.claim]
        here = f"Expect {_span(self.metrics.balanced_accuracy)} balanced accuracy on samples like"
        if self.batches and self.batches.new_lab:
            return f"{here} these, and {_span(self.batches.new_lab)} at a new lab."
        return f"{here} these."

    @computed_field  # type: ignore[prop-decorator]
    @property
    def label_errors_checked(self) -> bool:
        """The search for label errors needs probabilities, and a model that beats chance."""
        has_probabilities = any(each.probabilities for each in self.predictions[:1])
        return has_probabilities and self.claim == "better_than_chance"


class OtherClass(Record):
    """A class of an external cohort that the model does not have."""

    samples: int
    withheld: int = Field(description="Those whose call would be withheld, as it should be.")
    called: dict[str, int] = Field(description="The calls that the rest would get.")


class Disagreement(Record):
    sample: str
    true_class: str
    top_class: str
    other_top_class: str


class Comparison(Record):
    """Two models, on the samples that can test both."""

    other: str = Field(description="The other model's `identity`.")
    other_name: str | None
    samples: int
    trained_on: bool = Field(
        default=False,
        description="True if every sample was in one model's training data, which favours that "
        "model. Otherwise such samples are left out.",
    )
    metrics: Metrics = Field(description="This model's, on those samples.")
    other_metrics: Metrics
    other_withheld: int
    difference: Estimate = Field(
        description="This model's balanced accuracy minus the other's, paired by sample."
    )
    only_this_right: int
    only_other_right: int
    disagreements: list[Disagreement] = Field(description="Samples whose top classes differ.")


class Evaluation(Record):
    """A model on an external cohort. Metrics score `top_class`, withheld or not."""

    dataset: DatasetSummary
    metrics: Metrics
    chance: float = Field(default=0.5, description="One over the number of classes tested.")
    per_class: dict[str, ClassMetrics]
    confusion_matrix: ConfusionMatrix
    calibration: CalibrationCurve | None = None
    withheld: int = Field(description="Scored samples whose call would be withheld.")
    accuracy_when_called: Estimate | None = Field(
        default=None, description="The accuracy on the other scored samples."
    )
    batches: dict[str, BatchRow] = Field(default={}, description="Given with two batches or more.")
    predictions: list[HeldOutPrediction] = Field(description="The samples that were scored.")
    training_samples: list[str] = Field(
        default=[],
        description="Samples that the model was trained on. They are scored only if there is no "
        "other sample to score.",
    )
    other_classes: dict[str, OtherClass] = Field(
        default={}, description="Classes that the model does not have. They are not scored."
    )
    unscored: list[HeldOutPrediction] = Field(
        default=[], description="The calls on those classes, and on training samples left out."
    )
    comparison: Comparison | None = Field(default=None, description="Given with `against`.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def claim(self) -> Claim:
        """What the estimate supports. It is untested if only training samples were scored."""
        # Counted, since a `Dataset` may give a new sample the id of a training one.
        if Counter(self.training_samples) - Counter(each.sample for each in self.unscored):
            return "untested"
        return claim_of(self.metrics, self.chance) if self.chance < 1 else "too_few_samples"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def headline(self) -> str:
        """The claim as a sentence."""
        score = self.metrics.balanced_accuracy
        if self.claim == "untested":
            return "The model was trained on these samples, so they cannot test it."
        if self.chance == 1:
            return f"Only one class was tested, and {score.value:.0%} of it was recognised."
        if self.claim != "better_than_chance":
            return _HEADLINES[self.claim]
        return f"Balanced accuracy on this cohort is {score.value:.0%} ({_span(score)})."


def claim_of(metrics: Metrics | None, chance: float, batches: Batches | None = None) -> Claim:
    """What held-out `metrics` support, where guessing scores `chance`."""
    if metrics is None:
        return "confounded" if batches and batches.unadjusted else "untested"
    score = metrics.balanced_accuracy
    if score.low > chance:
        return "better_than_chance"
    if batches and batches.adjusted and batches.unadjusted and batches.unadjusted.low > chance:
        return "confounded"
    looks_good = score.value >= (1 + chance) / 2
    says_nothing = score.high - score.low > 1 - chance
    return "too_few_samples" if looks_good or says_nothing else "no_better_than_chance"


def _span(estimate: Estimate) -> str:
    return f"{estimate.low:.0%} to {estimate.high:.0%}"

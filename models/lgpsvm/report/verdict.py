"""The report's opening: what to expect of the model, and what to distrust."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from lgpsvm.errors import quote_some
from lgpsvm.options import Kernel
from lgpsvm.report.wording import count, gap, percent
from lgpsvm.results.data import DatasetSummary
from lgpsvm.results.estimates import TrainingResult
from lgpsvm.results.record import Estimate

TINY_CLASS = 10
WEAK_SENSITIVITY = 0.5
WIDE_INTERVAL = 0.2
POOR_CALIBRATION = 0.15

Finding = Literal["untested", "chance", "signal"]


@dataclass(frozen=True)
class Caution:
    title: str
    detail: str


@dataclass(frozen=True)
class Verdict:
    finding: Finding
    headline: str
    sentences: list[str]
    cautions: list[Caution]


def reach_verdict(
    dataset: DatasetSummary,
    result: TrainingResult,
    *,
    kernel: Kernel,
    grouped: bool,
    calibration_error: float,
) -> Verdict:
    """`grouped` says whether a column is known to have named each sample's patient."""
    cautions = [
        *_estimate_cautions(result, calibration_error),
        *_data_cautions(dataset, result, grouped),
    ]
    if result.metrics is None:
        advice = (
            "It was trained without validation, so nothing here says how often it is right. "
            "Train it with nested validation, or evaluate it on another labelled cohort."
        )
        return Verdict("untested", "This model has not been tested.", [advice], cautions)

    score = result.metrics.balanced_accuracy
    chance = 1 / len(dataset.classes)
    measured = (
        f"On {count(len(result.predictions), 'held-out sample')}, balanced accuracy was "
        f"{percent(score.value)} (95% interval {percent(score.low)} to {percent(score.high)}). "
        f"Guessing scores {percent(chance)}."
    )
    if score.low <= chance:
        advice = (
            "The interval does not rule out guessing: either the genes say little about these "
            "classes, or there are too few samples to tell. Do not rely on its calls or its genes."
        )
        headline = "This model is no better than chance, as far as these data show."
        return Verdict("chance", headline, [measured, advice], cautions)

    headline = (
        f"Expect {score.low:.0%} to {score.high:.0%} balanced accuracy on samples like these."
    )
    comparison = _against_linear_svm(kernel, result.baselines["linear_svm"].difference)
    return Verdict("signal", headline, [measured, comparison], cautions)


def _against_linear_svm(kernel: Kernel, difference: Estimate) -> str:
    if kernel == "linear":
        return "Its kernel is linear, so it is its own linear SVM baseline."
    if difference.low > 0:
        return f"It beat a linear SVM on the same folds ({gap(difference)})."
    if difference.high < 0:
        return f"A linear SVM did better on the same folds ({gap(difference)})."
    return f"These data show no clear gain over a linear SVM ({gap(difference)})."


def _estimate_cautions(result: TrainingResult, calibration_error: float) -> Iterator[Caution]:
    if result.metrics is None:
        return
    weak = [
        name
        for name, rates in result.per_class.items()
        if rates.sensitivity and rates.sensitivity.value < WEAK_SENSITIVITY
    ]
    if weak:
        yield Caution(
            "Classes it mostly misses.",
            f"Fewer than half of the samples were recognised in {quote_some(weak)}.",
        )
    if result.folds == 1:
        yield Caution(
            "A single split.",
            "Another split could give quite another figure. Nested validation tests every sample.",
        )
    score = result.metrics.balanced_accuracy
    if score.high - score.low > WIDE_INTERVAL:
        yield Caution(
            "A wide interval.",
            f"It spans {100 * (score.high - score.low):.0f} points, so quote it with the figure.",
        )
    if calibration_error > POOR_CALIBRATION:
        yield Caution(
            "Its probabilities.",
            f"On held-out samples they were {100 * calibration_error:.0f} points away, on average, "
            "from how often the calls were right.",
        )
    if result.possible_label_errors:
        yield Caution(
            "Possible label errors.",
            f"The model confidently disagrees with the label on "
            f"{count(len(result.possible_label_errors), 'sample')}.",
        )


def _data_cautions(
    dataset: DatasetSummary, result: TrainingResult, grouped: bool
) -> Iterator[Caution]:
    tiny = [name for name, size in dataset.classes.items() if size < TINY_CLASS]
    if tiny:
        yield Caution(
            "Tiny classes.",
            f"There are fewer than {TINY_CLASS} samples of {quote_some(tiny)}, "
            "too few to show how such samples vary.",
        )
    if result.duplicates:
        samples = sum(map(len, result.duplicates))
        yield Caution(
            "Duplicates.",
            f"{samples:,} samples form {count(len(result.duplicates), 'near-identical set')}. "
            "Each set stayed in one fold, but the cohort is smaller than it looks.",
        )
    if result.metrics is not None and not grouped:
        yield Caution(
            "Samples that share a patient,",
            "if there are any, flatter the estimate unless a group column kept them in one fold.",
        )
    yield Caution(
        "No external validation.",
        "Everything here comes from one cohort. Another lab or platform often scores lower, and a "
        "batch that coincides with a class looks like biology. Evaluate on an independent cohort.",
    )

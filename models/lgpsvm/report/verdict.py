"""A page's opening: what to expect of the model, and what to distrust.

Whether a model beats chance is decided with its results. This only puts that into words.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from lgpsvm.card import ModelCard
from lgpsvm.errors import quote_some
from lgpsvm.report.wording import count, gap, interval, percent
from lgpsvm.results.estimates import CalibrationCurve, Claim, Evaluation, TrainingResult
from lgpsvm.results.fit import Adaptation

TINY_CLASS = 10
WEAK_SENSITIVITY = 0.5
WIDE_INTERVAL = 0.2
POOR_CALIBRATION = 0.15

_BASELINES = {
    "shrunken_centroids": "shrunken centroids",
    "logistic_regression": "logistic regression",
    "linear_svm": "a linear SVM",
    "unadapted": "the unadapted parent",
}

_ADVICE: dict[Claim, str] = {
    "no_better_than_chance": "The interval does not lie above what guessing scores. Do not rely "
    "on the model's calls or its genes.",
    "too_few_samples": "With so few samples, a useful model and a useless one can both score "
    "this. Test it on more before you rely on it.",
    "confounded": "What sets the classes apart may be how each batch was measured, and not "
    "biology. To find out, measure samples of different classes in the same batch.",
    "untested": "It was trained without validation, so nothing here says how often it is right. "
    "Train it with nested validation, or evaluate it on another labelled cohort.",
}
_UNTESTED_ADAPTATION = (
    "Its parent's estimate does not carry over. To get one, adapt with a few labelled patients "
    "of every class, or evaluate it on other labelled samples from the same lab."
)


@dataclass(frozen=True)
class Caution:
    title: str
    detail: str


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    headline: str
    sentences: list[str]
    cautions: list[Caution]


def model_verdict(model: ModelCard, calibration: CalibrationCurve | None) -> Verdict:
    result = model.result
    sentences = list(_measurements(model))
    if result.claim == "better_than_chance":
        sentences += [*_withheld(result), *_against_baselines(model)]
    elif result.claim == "untested" and model.adaptation:
        sentences.append(_UNTESTED_ADAPTATION)
    else:
        sentences.append(_ADVICE[result.claim])
    cautions = [
        *_batch_cautions(result),
        *_estimate_cautions(result, calibration),
        *(_adaptation_cautions(model.adaptation) if model.adaptation else _data_cautions(model)),
    ]
    return Verdict(result.claim, result.headline, sentences, cautions)


def cohort_verdict(evaluation: Evaluation) -> Verdict:
    claim, score = evaluation.claim, evaluation.metrics.balanced_accuracy
    cautions = list(_cohort_cautions(evaluation))
    if claim == "untested":
        advice = (
            "The figures below flatter it. Evaluate it on other samples, or read the "
            "cross-validated estimate in its own report."
        )
        return Verdict(claim, evaluation.headline, [advice], cautions)
    tested = count(len(evaluation.predictions), "sample")
    if evaluation.chance == 1:
        sentences = [
            f"On {tested}, sensitivity was {interval(score)}.",
            "A model that gives every sample this class would score 100%, so test the others too.",
        ]
    else:
        sentences = [
            f"On {tested}, balanced accuracy was {interval(score)}.",
            f"Guessing scores {percent(evaluation.chance)}.",
            *([] if claim == "better_than_chance" else [_ADVICE[claim]]),
        ]
    sentences += _withheld(evaluation)
    cautions += _estimate_cautions(evaluation, evaluation.calibration)
    return Verdict(claim, evaluation.headline, sentences, cautions)


def rivals(model: ModelCard) -> dict[str, str]:
    """The baselines that are worth beating, each with its name in a sentence."""
    own = "linear_svm" if model.options.kernel == "linear" else None
    return {
        key: _BASELINES[key] for key in _BASELINES if key in model.result.baselines and key != own
    }


def _tested(result: TrainingResult | Evaluation) -> int:
    """A shareable model has no predictions, but it keeps their counts."""
    return sum(rates.samples for rates in result.per_class.values())


def _measurements(model: ModelCard) -> Iterator[str]:
    result, batches = model.result, model.result.batches
    if result.metrics:
        whose = " from the lab that it was adapted to" if model.adaptation else ""
        apart = " apart from batch" if batches and batches.adjusted else ""
        yield (
            f"On {count(_tested(result), 'held-out sample')}{whose}, balanced accuracy{apart} was "
            f"{interval(result.metrics.balanced_accuracy)}. "
            f"Guessing scores {percent(result.chance or 1 / len(model.classes))}."
        )
    if batches and (batches.adjusted or result.claim == "confounded") and batches.unadjusted:
        yield f"Knowing only a sample's batch would score {percent(batches.batch_alone)}."


def _withheld(result: TrainingResult | Evaluation) -> Iterator[str]:
    if result.withheld == 0:
        yield "No call would have been withheld."
    elif result.withheld and result.accuracy_when_called:
        yield (
            f"{count(result.withheld, 'call')} would have been withheld, and "
            f"{percent(result.accuracy_when_called.value)} of the rest were right."
        )
    elif result.withheld:
        yield "Every call would have been withheld."


def _against_baselines(model: ModelCard) -> Iterator[str]:
    """Against the best of them: a lead over a weaker one would say little."""
    leads = {title: model.result.baselines[key].difference for key, title in rivals(model).items()}
    if not leads:
        return
    title, lead = min(leads.items(), key=lambda item: item[1].value)
    rival = f"the best baseline, {title}" if len(leads) > 1 else title
    if lead.low > 0:
        yield f"It beat {rival} ({gap(lead)})."
    elif lead.high < 0:
        yield f"It lost to {rival} ({gap(lead)})."
    else:
        yield f"These data do not set it apart from {rival} ({gap(lead)})."


def _batch_cautions(result: TrainingResult) -> Iterator[Caution]:
    if not result.batches:
        return
    if result.batches.confounded_classes:
        yield Caution(
            "Classes that coincide with batch.",
            f"For {quote_some(result.batches.confounded_classes)}, no batch allows a comparison "
            "with the rest, so these data cannot tell whether biology or batch sets them apart.",
        )
    elif result.batches.adjusted:
        yield Caution(
            "Batch predicts class.",
            "The figures above give the model no credit for that, but its calls and its driving "
            "genes may still lean on batch.",
        )


def _estimate_cautions(
    result: TrainingResult | Evaluation, calibration: CalibrationCurve | None
) -> Iterator[Caution]:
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
    score = result.metrics.balanced_accuracy
    if score.high - score.low > WIDE_INTERVAL:
        yield Caution(
            "A wide interval.",
            f"It spans {100 * (score.high - score.low):.0f} points, so quote it with the figure.",
        )
    if calibration and calibration.error > POOR_CALIBRATION:
        yield Caution(
            "Its probabilities.",
            f"They were {100 * calibration.error:.0f} points away, on average, from how often "
            "the calls were right.",
        )


def _data_cautions(model: ModelCard) -> Iterator[Caution]:
    result = model.result
    if result.folds == 1:
        yield Caution(
            "A single split.",
            "Another split could give quite another figure. Nested validation tests every sample.",
        )
    if result.possible_label_errors and result.label_errors_checked:
        yield Caution(
            "Possible label errors.",
            "The model disagrees with the label on "
            f"{count(len(result.possible_label_errors), 'held-out sample')}.",
        )
    if result.odd_samples:
        yield Caution(
            "Odd samples.",
            f"The fit left out {count(len(result.odd_samples), 'sample')} that looked unlike the "
            f"rest: {quote_some([each.sample for each in result.odd_samples])}.",
        )
    if tiny := [name for name, size in model.dataset.classes.items() if size < TINY_CLASS]:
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
    if result.metrics and not model.grouped:
        yield Caution(
            "Samples that share a patient,",
            "if there are any, flatter the estimate, because each sample counted as a patient of "
            "its own. If some repeat, train again with group_column.",
        )
    if result.batches and result.batches.new_lab:
        yield Caution(
            "The figure for a new lab",
            "comes from leaving whole batches out. A lab that differs more than these "
            "batches do from each other will score lower.",
        )
    else:
        yield Caution(
            "No external validation.",
            "Another lab or platform often scores lower, and an unrecorded batch that coincides "
            "with a class looks like biology. Evaluate on an independent cohort.",
        )


def _adaptation_cautions(adaptation: Adaptation) -> Iterator[Caution]:
    yield Caution(
        "It is for one lab.",
        "Use it only on samples that were measured and processed like those it was adapted on.",
    )
    if not adaptation.labelled:
        yield Caution(
            "No labels were used.",
            "The mix of classes below is the model's own estimate. If it is far from what you "
            "expect, adapt again with a few labelled samples of each class.",
        )


def _cohort_cautions(evaluation: Evaluation) -> Iterator[Caution]:
    if evaluation.training_samples and evaluation.claim != "untested":
        yield Caution(
            "Training samples.",
            f"The model had seen {count(len(evaluation.training_samples), 'sample')} of this "
            "cohort, which no figure here counts.",
        )
    if others := evaluation.other_classes:
        samples = sum(each.samples for each in others.values())
        called = samples - sum(each.withheld for each in others.values())
        yield Caution(
            "Classes that the model does not know.",
            f"The figures leave out {count(samples, 'sample')} of {quote_some(list(others))}. "
            f"Any call on them is wrong, and {called:,} would get one.",
        )
    if absent := [name for name, rates in evaluation.per_class.items() if not rates.samples]:
        yield Caution("Untested classes.", f"No sample of {quote_some(absent)} was scored.")
    if 2 * evaluation.withheld > _tested(evaluation):
        yield Caution(
            "Most calls would be withheld.",
            "The figures score each sample's top class all the same. If this cohort comes from "
            "another lab or platform, adapt the model to it (lgpsvm adapt).",
        )

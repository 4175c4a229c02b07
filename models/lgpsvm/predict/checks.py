"""The checks in words: what was seen, what was expected, and what to do."""

import math
from dataclasses import dataclass

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.errors import quote_some
from lgpsvm.predict.classifier import LEAST_COVERED, LEAST_LOG_ODDS, STRANGEST, Classifier, Readings
from lgpsvm.predict.familiarity import mean_values
from lgpsvm.results.prediction import Check

_ADAPT = "adapt the model to that lab's samples (lgpsvm adapt)"
_TRAIN_AGAIN = "train the model again, since one of format 1 cannot judge such samples"
_LEAST_ODDS = math.exp(LEAST_LOG_ODDS)


def percentile(strangeness: float) -> float:
    """Among the held-out samples, by the normal distribution fitted to them."""
    return 50 * math.erfc(-strangeness / math.sqrt(2))


@dataclass(frozen=True)
class Verdicts:
    """The checks of a batch of samples."""

    classifier: Classifier
    genes: list[str]
    values: Floats
    readings: Readings

    def reasons(self, row: int) -> list[str]:
        """For a sample that is withheld: the first thing that is wrong with it."""
        seen, remedy = self._row(row), _ADAPT if self.classifier.can_travel else _TRAIN_AGAIN
        if seen["is_flat"] and seen["covered"] >= LEAST_COVERED:
            return [
                "Every gene has the same value, where a profile has high and low ones. Check that "
                "the sample was measured, and that the right column was read."
            ]
        if seen["covered"] < LEAST_COVERED:
            return [
                f"Too many genes are missing: those sent carry {seen['covered']:.0%} of what the "
                f"model needs, against {LEAST_COVERED:.0%} expected, and they do not settle the "
                f"call by themselves. The absent genes that matter most are "
                f"{self._absent(row)}. Send those too, or {remedy}."
            ]
        if seen["likeness"] < seen["likeness_needed"]:
            return [
                f"The profile does not resemble the training data: its correlation with them is "
                f"{seen['likeness']:.2f}, and at least {seen['likeness_needed']:.2f} is expected. "
                f"Check that the gene ids match the values, and that high values mean high "
                f"expression (for qPCR cycles, set measure=ct). For log ratios or z-scores, "
                f"{remedy}."
            ]
        if seen["may_be_reversed"]:
            return [
                f"{self._why_reversed(row, seen)}. Check that high values mean high expression "
                f"(for qPCR cycles, set measure=ct). For another lab or scale, {remedy}."
            ]
        return [
            f"The sample is unlike the training samples: {self._how_unlike(seen)}. It may be a "
            f"type that the model never saw, or a failed assay; send genes that were not measured "
            f"as missing, not as zeros. If it comes from another lab, platform or scale, {remedy}."
        ]

    def checks(self, row: int) -> list[Check]:
        seen = self._row(row)
        found = [
            _check(
                "Genes sent",
                "The share of what the model needs that was sent.",
                min(seen["covered"], 1),
                low=LEAST_COVERED,
            ),
            _check(
                "Likeness",
                "The correlation of the sample's gene ranks with its class's in training.",
                seen["likeness"],
                low=max(seen["likeness_needed"], -1),
            ),
            _check(
                "Novelty percentile",
                "The percentage of held-out training samples that were more typical.",
                percentile(seen["strangeness"]),
                high=percentile(STRANGEST),
            ),
        ]
        found += self._direction(row, seen)
        if math.isnan(seen["margin"]) or (found[0].passed and found[2].passed):
            return found
        excuse = "An unusual or incomplete sample still gets a call if this is high enough."
        return [
            *found,
            _check(
                "Margin",
                f"0 is half way to the nearest other class, and 1 is the class's mean. {excuse}",
                seen["margin"],
                low=seen["margin_needed"],
            ),
            _check(
                "Odds at another lab",
                f"The odds of the class against its closest rival. {excuse}",
                _odds(seen),
                low=_LEAST_ODDS,
            ),
        ]

    def _direction(self, row: int, seen: dict[str, float]) -> list[Check]:
        familiarity = self.classifier.familiarity
        if familiarity.levels is not None:
            level, meaning = mean_values(self.values[[row]])[0], "The mean of the values as sent."
            return [_check("Level", meaning, float(level), *familiarity.levels.tolist())]
        meaning = "The correlation with the usual profile, which is negative for reversed values."
        return [
            _check("Direction", meaning, seen["direction"], low=0)
        ] * familiarity.shows_direction

    def _row(self, row: int) -> dict[str, float]:
        return {name: float(each[row]) for name, each in self.readings._asdict().items()}

    def _absent(self, row: int) -> str:
        lost = np.isnan(self.values[row]) * self.classifier.influence.max(axis=0)
        top = np.argpartition(-lost, min(5, len(lost) - 1))[:5]
        top = top[np.lexsort((top, -lost[top]))]
        return quote_some([self.genes[gene] for gene in top if np.isnan(self.values[row, gene])])

    def _why_reversed(self, row: int, seen: dict[str, float]) -> str:
        levels = self.classifier.familiarity.levels
        if levels is None:
            return (
                f"The values seem to run the other way: their correlation with the usual profile "
                f"is {seen['direction']:.2f}, and above 0 is expected"
            )
        level = mean_values(self.values[[row]])[0]
        return (
            f"The values are on another scale: their mean is {level:.3g}, where {levels[0]:.3g} to "
            f"{levels[1]:.3g} is expected, and these genes have no usual profile that would show "
            f"which way they run"
        )

    def _how_unlike(self, seen: dict[str, float]) -> str:
        if not self.classifier.can_travel:
            limit = 1 + STRANGEST * self.classifier.familiarity.spread
            return f"its novelty is {seen['novelty']:.2f}, and at most {limit:.2f} is expected"
        unlike = (
            f"its novelty percentile is {percentile(seen['strangeness']):.1f}, where at most "
            f"{percentile(STRANGEST):.0f} is expected"
        )
        if seen["margin"] < seen["margin_needed"]:
            return (
                f"{unlike}, and its margin toward the top class is {seen['margin']:.2f}, where "
                f"such a sample needs {seen['margin_needed']:.2f}"
            )
        return (
            f"{unlike}, and the odds on the top class are {_odds(seen):.1f} "
            f"to 1, where such a sample needs {_LEAST_ODDS:.1f}"
        )


def _odds(seen: dict[str, float]) -> float:
    return math.exp(min(seen["log_odds"], 10))


def _check(
    name: str, meaning: str, value: float, low: float | None = None, high: float | None = None
) -> Check:
    passed = (low is None or value >= low) and (high is None or value <= high)
    return Check(name=name, meaning=meaning, value=value, low=low, high=high, passed=passed)

"""Which genes speak for a call, and which for the runner-up."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lgpsvm.arrays import Floats
from lgpsvm.predict.calibration import pair_of
from lgpsvm.predict.classifier import Classifier
from lgpsvm.predict.pipeline import Pipeline
from lgpsvm.results.prediction import GeneEvidence

_GENES_A_SIDE = 10
_RANGE = 1.645  # standard deviations either side hold 90% of a class


class ClassRanges(NamedTuple):
    """The training samples' normalised values."""

    means: Floats
    """Classes x genes."""
    within: Floats


@dataclass(frozen=True)
class Explainer:
    """A gene's part is its weight between the two classes, times how far the sample lies from the
    middle of their means. That is exact for the class means and for a linear kernel, and the
    linear part of any other.
    """

    classifier: Classifier
    ranges: ClassRanges | None
    """Where the SVM's values are not rank scores."""
    genes: list[str]
    classes: list[str]
    symbols: dict[str, str]
    _weights: dict[tuple[int, int], Floats] = field(default_factory=dict)

    def evidence(
        self, values: Floats, top: int, rival: int, by_svm: bool
    ) -> tuple[list[GeneEvidence], list[GeneEvidence]]:
        """The genes for and against, for one sample's values."""
        pipeline, centroids = self.classifier.pipeline, self.classifier.centroids
        ranges = ClassRanges(centroids.means, centroids.within)
        if pipeline and by_svm:
            ranges = self.ranges or ranges
            own = pipeline.embed(pipeline.normaliser.apply(values[None])).values[0]
            weights = self._svm_weights(pipeline, top, rival)
        elif np.isnan(values).all():
            return [], []
        else:
            ranks = centroids.ranker.apply(values[None])
            own, weights = (
                centroids.place(ranks).ranks[0],
                centroids.log_odds_weights(ranks[0], top, rival),
            )
        parts = np.nan_to_num(weights * (own - (ranges.means[top] + ranges.means[rival]) / 2))

        def described(gene: int) -> GeneEvidence:
            reach = _RANGE * float(ranges.within[gene]) ** 0.5
            means = zip(self.classes, ranges.means[:, gene].tolist(), strict=True)
            return GeneEvidence(
                gene=self.genes[gene],
                symbol=self.symbols.get(self.genes[gene]),
                weight=float(parts[gene]),
                value=float(own[gene]),
                ranges={name: (mean - reach, mean + reach) for name, mean in means},
            )

        genes_for, against = (
            list(map(described, largest(side, _GENES_A_SIDE))) for side in (parts, -parts)
        )
        return genes_for, against

    def _svm_weights(self, pipeline: Pipeline, top: int, rival: int) -> Floats:
        """Scaled so that the parts add up to the change in log odds between the class means."""
        if (top, rival) not in self._weights:
            assert self.classifier.novelty
            svm, (first, second) = pipeline.svm, sorted((top, rival))
            pair = pair_of(top, rival, len(self.classes))
            pull, centres = (
                svm.pull(first, second),
                self.classifier.novelty.centres[[first, second]],
            )
            decisions = pipeline.decide(centres, np.ones(2))[:, pair]
            slope = pipeline.calibration.slope if pipeline.calibration else 1.0
            size = (
                slope
                * abs(decisions[0] - decisions[1])
                / max(abs(pull @ (centres[0] - centres[1])), 1e-12)
            )
            toward_top = pull * (size if top == first else -size)
            self._weights[top, rival] = pipeline.projection.in_genes(toward_top)
        return self._weights[top, rival]


def largest(values: Floats, count: int) -> list[int]:
    """The places of the highest positive values, highest first."""
    top = np.argpartition(-values, min(count, len(values) - 1))[:count]
    top = top[values[top] > 0]
    places: list[int] = top[np.lexsort((top, -values[top]))].tolist()
    return places

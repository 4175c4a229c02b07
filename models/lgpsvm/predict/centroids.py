"""The nearest class mean in rank scores: what calls a sample from elsewhere, or with few genes.

The distance is Mahalanobis's over the genes that were sent. It expects another platform to move
every gene a little, so it leans on many genes with large effects, and on no subtle contrast.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lgpsvm.arrays import Floats, Ints, Mask
from lgpsvm.predict.calibration import class_pairs, couple, pair_of
from lgpsvm.preprocess.normalise import Normaliser
from lgpsvm.preprocess.pca import leading

# Variances, in rank scores, of what another platform does: to each gene, to a sample's level, and
# to how much of the genes' usual profile is left.
_GENE_OFFSET, _LEVEL, _PROFILE = 1.0, 9.0, 1.0
_FACTORS, _TRUST_IN_FACTORS = 10, 0.2
_FEW_GENES = 5
_CHANCE = 3.0  # weighting the genes that differ most multiplies chance differences by nearly this
_HALF_WEIGHT = 10.0  # the squared t statistic at which a gene counts half
# The share of calls at another lab that owe nothing to the sample, and the variance of that lab's
# bias when the two class means lie at -1 and 1. Both were fitted to pairs of public studies.
DOUBT_ELSEWHERE, BIAS_ELSEWHERE = 0.15, 0.2


class Positions(NamedTuple):
    """Where samples lie between each pair of class means: 1 at the first, -1 at the second."""

    margins: Floats
    """Samples x pairs."""
    log_odds: Floats
    is_real: Mask
    """Whether the genes sent tell that pair apart at all."""
    ranks: Floats
    """The rank scores, with the level and spread that the genes sent had in training."""


class Discriminant(NamedTuple):
    """The classifier for one set of genes."""

    genes: Ints
    middle: Floats
    """The mean of the classes' means."""
    weights: Floats
    """Classes x genes."""
    midpoints: Floats
    reach: Floats
    """For each pair: the weighted sums' difference at the midpoint, and from there to a mean."""
    noise: Floats
    sensitivity: Floats
    """For each pair: a margin's variance in training, and for each unit of the genes' own."""
    is_real: Mask
    """For each pair: whether their means lie further apart than chance would put them."""
    variance: float
    """A training sample's, about `middle`."""


@dataclass(frozen=True)
class Centroids:
    ranker: Normaliser
    means: Floats
    """Classes x genes."""
    within: Floats
    """The pooled variance within classes."""
    counts: Floats
    """The samples behind each class's mean."""
    weights: Floats
    """How much each gene's square distance counts."""
    factors: Floats
    """Factors x genes: the main ways in which a class's samples differ, in standard deviations."""
    noise: Floats
    """For each pair of classes, the variance of a held-out sample's margin."""
    bias: float = BIAS_ELSEWHERE
    doubt: float = DOUBT_ELSEWHERE
    profile_variance: float = _PROFILE

    def probabilities(self, log_odds: Floats) -> Floats:
        return (1 - self.doubt) * couple(log_odds) + self.doubt / len(self.means)

    def place(self, ranks: Floats) -> Positions:
        """Each sample is placed by the genes that it has, whatever is sent with it."""
        margins, log_odds = np.zeros((2, len(ranks), len(self.noise)))
        is_real = np.zeros(margins.shape, bool)
        rescaled = np.full(ranks.shape, np.nan, np.float32)
        alike = defaultdict(list)
        for row, present in enumerate(ranks == ranks):
            if present.any():
                alike[present.tobytes()].append(row)
        first, second = class_pairs(len(self.noise))
        for pattern, rows in alike.items():
            own = self.discriminant(pattern)
            sent = ranks[rows].take(own.genes, axis=1).astype(np.float64)
            sent -= sent.mean(axis=1, keepdims=True)
            spread = np.sqrt((own.middle.var() + own.variance) / (sent.var(axis=1) + 1e-9))
            sent = sent * spread[:, None] + own.middle.mean()
            rescaled[np.array(rows)[:, None], own.genes] = sent
            sent -= own.middle
            sums = np.einsum("ig,cg->ic", sent, own.weights)
            margins[rows] = (sums[:, first] - sums[:, second] - own.midpoints) / own.reach
            is_real[rows] = own.is_real
            moved = np.maximum(sent.var(axis=1) - own.variance, 0)[:, None]
            log_odds[rows] = 2 * margins[rows] / (self.bias + own.noise + moved * own.sensitivity)
        return Positions(margins, log_odds, is_real, rescaled)

    def log_odds_weights(self, ranks: Floats, top: int, rival: int) -> Floats:
        """What a unit of each gene adds to one sample's log odds of a class over another."""
        own, weights = self.discriminant((ranks == ranks).tobytes()), np.zeros(len(ranks))
        pair = pair_of(top, rival, len(self.means))
        slope = 2 / own.reach[pair] / (self.bias + own.noise[pair])
        weights[own.genes] = slope * (own.weights[top] - own.weights[rival])
        return weights

    def discriminant(self, pattern: bytes) -> Discriminant:
        """From the bytes of a mask of the genes sent. The next sample probably has the same."""
        last = vars(self).get("_last")
        if last is None or last[0] != pattern:
            last = vars(self)["_last"] = pattern, self._discriminant(pattern)
        found: Discriminant = last[1]
        return found

    def _discriminant(self, pattern: bytes) -> Discriminant:
        genes = np.flatnonzero(np.frombuffer(pattern, bool))
        # Indexing would lay them out by gene, which makes every later step slower.
        means, factors = self.means.take(genes, 1).astype(np.float64), self.factors.take(genes, 1)
        middle, own, within = means.mean(axis=0), self.weights[genes], self.within[genes]
        effects = means - middle
        nuisance = np.vstack(
            [
                np.full(len(genes), _LEVEL**0.5),
                (middle - middle.mean()) * self.profile_variance**0.5,
                factors * _TRUST_IN_FACTORS**0.5,
            ]
        )
        # Woodbury's identity inverts diag(1 / own) + nuisance' nuisance.
        weighted = nuisance * own
        inner = weighted @ nuisance.T + np.eye(len(nuisance))
        weights = effects * own - np.linalg.solve(inner, weighted @ effects.T).T @ weighted

        first, second = class_pairs(len(self.noise))

        def of_differences(products: Floats) -> Floats:
            squares = products.diagonal()
            differences: Floats = squares[first] + squares[second] - 2 * products[first, second]
            return np.maximum(differences, 0)

        products, along = weights @ effects.T, weights @ factors.T
        reach = np.maximum(of_differences(products) / 2, 1e-9)
        rest = np.maximum(within - (factors**2).sum(axis=0), 0)
        noise = of_differences((weights * rest) @ weights.T + along @ along.T) / reach**2
        sensitivity = of_differences(weights @ weights.T) / reach**2
        variance = float(within.mean() + (effects**2).mean())
        # Ranks among a handful of genes say little of their values.
        coarseness = (middle.var() + variance) * (_FEW_GENES / len(genes)) ** 2
        # Among genes that say nothing, the means of small classes still differ by chance.
        errors = own @ within / np.maximum(self.counts, 1)
        return Discriminant(
            genes=genes,
            middle=middle,
            weights=weights,
            midpoints=(products[first, first] - products[second, second]) / 2,
            reach=reach,
            noise=np.maximum(noise + coarseness * sensitivity, self.noise),
            is_real=reach > _CHANCE * (errors[first] + errors[second]) / 2,
            sensitivity=sensitivity,
            variance=variance,
        )


def gene_weights(
    means: Floats, within: Floats, counts: Floats, disagreement: Floats | float = 0.0
) -> Floats:
    """A gene counts as far as its class means surely differ, and less the more it varies.

    Args:
        means: Classes x genes, in rank scores.
        within: The pooled variance within classes.
        counts: The samples behind each mean, as classes x genes or classes x 1.
        disagreement: The variance that differences between studies add to a mean.
    """
    n_classes, shares = len(means), 1 / np.maximum(counts, 1)
    errors = (within + 1e-3) * (shares * (1 - 2 / n_classes) + shares.sum(axis=0) / n_classes**2)
    squares = (means - means.mean(axis=0)) ** 2
    sure = (squares / (squares + _HALF_WEIGHT * (errors + disagreement))).mean(axis=0)
    weights: Floats = sure / (within + _GENE_OFFSET)
    return weights.astype(np.float32)


def main_factors(residuals: Floats) -> Floats:
    """Factors x genes, from samples' deviations from their class means. NaN is allowed."""
    counts = np.full(residuals.shape[1], len(residuals))
    if np.isnan(residuals.sum()):
        counts = np.maximum(np.count_nonzero(residuals == residuals, axis=0), 1)
        residuals = np.nan_to_num(residuals)
    _, axes = leading(residuals @ residuals.T, 1.0, _FACTORS)
    factors: Floats = axes.T.astype(np.float32) @ residuals / np.sqrt(counts, dtype=np.float32)
    return factors

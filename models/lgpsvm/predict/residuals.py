"""How a sample's rank scores differ, gene by gene, from its class's mean."""

from typing import NamedTuple

import numpy as np

from lgpsvm import jit
from lgpsvm.algebra import median
from lgpsvm.arrays import Floats, Ints


class Residuals(NamedTuple):
    """One value for each sample. Differences are in the genes' standard deviations."""

    genes: Floats
    """How many it has."""
    variance: Floats
    """Of its rank scores: 0 when every gene has the same value."""
    likeness: Floats
    """Its correlation with the class's mean."""
    size: Floats
    """The root mean square difference."""
    unevenness: Floats
    """The log of the mean square difference over the squared mean absolute one. Another platform
    moves all genes a little, which leaves this low. Another tissue moves some genes a lot."""
    excess: Floats
    """The log of the mean fourth power of upward differences: genes that the class leaves off."""
    direction: Floats
    """Its correlation with the mean of all classes: negative if its values are reversed."""


def gene_variances(within: Floats) -> Floats:
    """Raised by the typical gene's, so that the quietest genes cannot dominate."""
    varying = within[within > 0]
    typical = median(varying[:: len(varying) // 1000 + 1]) if len(varying) else 0
    return (within + max(typical, 0.01)).astype(np.float32)


def measure(
    ranks: Floats,
    rows: Ints,
    classes: Ints,
    means: Floats,
    variances: Floats,
    counts: Ints | None = None,
    middle: Floats | None = None,
) -> Residuals:
    """Measures these `rows`, each against one of `classes`.

    Where the rows helped make `means` and `variances`, `counts` gives the classes' sizes. Each row
    is then taken out of both, so that it looks as a new sample would. `middle` is the mean of
    `means`, for a caller that has it at hand.
    """
    out = np.empty((len(Residuals._fields), len(rows)))
    own_parts, freedom = np.zeros(len(means)), 0.0
    if counts is not None:
        own_parts, freedom = (counts > 1) / np.maximum(counts - 1, 1), counts.sum() - len(counts)
    middle = means.mean(axis=0) if middle is None else middle
    _measure(ranks, rows, classes, means, middle, variances, own_parts, 1 / max(freedom, 2), out)
    return Residuals(*out)


@jit.summing
def _measure(
    ranks: Floats,
    rows: Ints,
    classes: Ints,
    means: Floats,
    middle: Floats,
    variances: Floats,
    own_parts: Floats,
    own_variance: float,
    out: Floats,
) -> None:
    zero, one, quarter = np.float32(0), np.float32(1), np.float32(0.25)
    for place in range(len(rows)):
        scores, mean, part = ranks[rows[place]], means[classes[place]], own_parts[classes[place]]
        stretch, taken = np.float32(1 + part), np.float32(own_variance * (1 + part) * (part > 0))
        in_middle = np.float32(part / len(means))
        # Sums and sums of squares: a for the sample, b for its class, m for all, z for a less b.
        n = a = aa = b = bb = ab = m = mm = am = z = zz = up = zero
        for gene in range(len(scores)):
            score, variance = scores[gene], variances[gene]
            known = one if score == score else zero
            score = score if score == score else zero
            gap = known * (score - mean[gene])
            usual, common = score - stretch * gap, known * middle[gene] - in_middle * gap
            m, mm, am = m + common, mm + common * common, am + score * common
            n, ab = n + known, ab + score * usual
            a, aa, b, bb = a + score, aa + score * score, b + usual, bb + usual * usual
            rest, least = variance - taken * gap * gap, quarter * variance
            gap = stretch * gap / np.sqrt(rest if rest > least else least)
            rise = gap * gap if gap > 0 else zero
            z, zz, up = z + abs(gap), zz + gap * gap, up + rise * rise
        count = max(np.float64(n), 1.0)
        own, other = abs(aa - a * a / count), abs(bb - b * b / count)
        out[0, place], out[1, place] = n, own / count
        out[2, place] = (ab - a * b / count) / np.sqrt(own * other + 1e-6)
        out[3, place] = np.sqrt(zz / count)
        out[4, place] = np.log((zz / count + 1e-4) / ((z / count) ** 2 + 1e-4))
        out[5, place] = np.log(up / count + 1e-2)
        out[6, place] = (am - a * m / count) / np.sqrt(own * abs(mm - m * m / count) + 1e-6)

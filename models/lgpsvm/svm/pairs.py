"""What the pairwise decisions say of each sample.

`decisions` is machines x pairs x samples, and may hold padding after the last sample.
"""

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.jit import entry


def winners(decisions: Floats, n_classes: int, n_samples: int) -> Ints:
    """Machines x samples: the class that wins most pairs or, of several, the first."""
    out = np.zeros((len(decisions), n_samples), np.int64)
    _count_votes(decisions, np.empty((n_classes, n_samples), np.int64), out)
    return out


def toward_own(decisions: Floats, n_classes: int, classes: Ints) -> Floats:
    """Machines x samples x classes: the decision for the sample's true class against each other."""
    out = np.zeros((len(decisions), len(classes), n_classes))
    _turn(decisions, classes, out)
    return out


@entry
def _count_votes(decisions: Floats, votes: Ints, out: Ints) -> None:
    n_classes, n_samples = votes.shape
    for machine in range(len(decisions)):
        for c in range(n_classes):
            for t in range(n_samples):
                votes[c, t] = c  # as if it won against every earlier class
        pair = 0
        for c in range(n_classes):
            for d in range(c + 1, n_classes):
                for t in range(n_samples):
                    won = decisions[machine, pair, t] > 0
                    votes[c, t] += won
                    votes[d, t] -= won
                pair += 1
            for t in range(n_samples):
                best = out[machine, t]
                out[machine, t] = c if votes[c, t] > votes[best, t] else best


@entry
def _turn(decisions: Floats, classes: Ints, out: Floats) -> None:
    for machine in range(len(decisions)):
        for t in range(len(classes)):
            own, n_classes = classes[t], out.shape[2]
            for other in range(n_classes):
                if other != own:
                    c, d = (own, other) if own < other else (other, own)
                    value = decisions[machine, c * (2 * n_classes - c - 1) // 2 + d - c - 1, t]
                    out[machine, t, other] = value if own == c else -value

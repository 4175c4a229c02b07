"""From one study to another of its family, with nothing from the new lab, beside two peers.

lgpsvm trains on the first study as it is, with all its genes. The peers get the shared genes
alone, which favours them, and tune one setting on the first study. Pairs and averages are those of
`benchmarks.adaptation`.
"""

import warnings

import numpy as np
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from benchmarks import cohorts
from benchmarks.adaptation import Studies, balanced, outcome, publish
from benchmarks.gene_panels import only
from benchmarks.peers import rotated, searched

PAIRS = (5, 15, 25)
CANDIDATES = 100  # genes in each direction, by the difference in mean rank


def ranks(dataset, genes):
    values = only(dataset, genes).values
    values = np.where(np.isnan(values), np.nanmedian(values, axis=0), values)
    return rankdata(values, axis=1) / len(genes)


def top_pairs(values, member):
    """Disjoint gene pairs whose order best tells a class from the rest (Tan et al. 2005)."""
    gaps = values[member].mean(axis=0) - values[~member].mean(axis=0)
    order, count = np.argsort(gaps), min(CANDIDATES, len(gaps) // 2)
    up, down = order[-count:], order[:count]
    above = values[:, up, None] > values[:, None, down]
    scores = above[member].mean(axis=0) - above[~member].mean(axis=0)
    scores += 1e-6 * (gaps[up, None] - gaps[down])
    pairs = []
    for _ in range(max(PAIRS)):
        first, second = np.unravel_index(scores.argmax(), scores.shape)
        scores[first], scores[:, second] = -np.inf, -np.inf
        pairs.append((up[first], down[second]))
    return np.transpose(pairs)


def k_tsp(values, labels, new):
    """For each number of pairs, the classes of the `new` samples."""
    names, votes = np.unique(labels), []
    for name in names:
        up, down = top_pairs(values, labels == name)
        votes.append((new[:, up] > new[:, down]).cumsum(axis=1))
    return {k: names[np.array(votes)[:, :, k - 1].argmax(axis=0)] for k in PAIRS}


def tuned_pairs(values, labels):
    """Of equally good numbers, the largest, since more pairs travel better."""
    scores = dict.fromkeys(reversed(PAIRS), 0)
    for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(values, labels):
        for k, calls in k_tsp(values[train], labels[train], values[test]).items():
            scores[k] += balanced(calls == labels[test], labels[test])
    return max(scores, key=scores.get)


def unadapted(studies, first, second, shared, rng):
    own, lab = studies.data[first], studies.data[second]
    values, new, labels = ranks(own, shared), ranks(lab, shared), np.array(own.labels)
    logistic = LogisticRegression(class_weight="balanced", max_iter=500)
    logistic = rotated(searched(logistic, {"C": np.logspace(-2, 2, 5)})).fit(values, labels)
    by_pairs = k_tsp(values, labels, new)
    peers = {
        "k-TSP, tuned": by_pairs[tuned_pairs(values, labels)],
        **{f"k-TSP, {k} pairs": by_pairs[k] for k in PAIRS[1:]},
        "Logistic on ranks": logistic.predict(new),
    }
    model = studies.model(first)
    top, right, wrong, _ = outcome(model, lab)
    sure_and_wrong = [
        each.top_class != label and each.probabilities[each.top_class] >= 0.9
        for each, label in zip(model.predict(lab), lab.labels, strict=True)
    ]
    yield {
        "lgpsvm": top,
        **{
            name: balanced(calls == np.array(lab.labels), lab.labels)
            for name, calls in peers.items()
        },
        "Right call": right,
        "Wrong call": wrong,
        "Wrong at 0.9, called or not": balanced(sure_and_wrong, lab.labels),
    }


def main():
    studies = Studies(cohorts.parser(__doc__).parse_args().shared / "studies")
    warnings.simplefilter("ignore")  # small classes make sklearn warn
    publish(studies, studies.related(), unadapted)


if __name__ == "__main__":
    main()

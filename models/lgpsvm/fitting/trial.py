"""A quick look at the training rows before tuning: which are odd, and how to normalise them."""

import numpy as np

from lgpsvm.algebra import median
from lgpsvm.arrays import Floats, Ints, Mask, submatrix
from lgpsvm.fitting.cohort import Cohort, centred_gram
from lgpsvm.fitting.splits import thinned
from lgpsvm.preprocess.normalise import GENES_FOR_RANKS, Kind, is_unlogged

_ROWS = 300
# Raw values have a good alternative to ranks in their logs, which play down the noise in weakly
# expressed genes just as rank scores do.
_GENES_FOR_RAW_RANKS = 100
_TOO_FAR = 3.0  # times the usual square distance between two samples of a class
_FEW_GENES = 10  # with this many, distances vary so much that the limit doubles
_MOST_ODD = 1 / 3  # of a class. More than that are what the class is like.
_CLEAR_GAIN = 0.08
_RIDGE = 0.3

ODD_REASONS = {
    "flat": "Every gene has the same value, as if the sample had failed or been zeroed.",
    "order": "Its genes are in another order than in any other sample, as if its values had been "
    "shuffled or came from another kind of sample.",
    "scale": "Its values are on another scale than any other sample's, as if it alone had been "
    "logged, left unlogged or given in another unit.",
}


def kinds(cohort: Cohort, rows: Ints) -> list[Kind]:
    """The normalisations worth trying. The first ignores a sample's level or depth, which usually
    is an accident. The second keeps more, for when that tells the classes apart.
    """
    values, batches = cohort.trial.values, cohort.labs[rows]
    parts = [rows[batches == batch] for batch in np.unique(batches)[:20]]
    scales = {is_unlogged(values[part[:: len(part) // 30 + 1]]) for part in parts}
    present = [np.isnan(values[part]).all(axis=0) for part in parts] if len(parts) > 1 else []
    if len(scales) > 1 or any((each != present[0]).mean() > 0.02 for each in present):
        return ["ranks"]  # nothing else puts different platforms on one scale
    genes = cohort.values.shape[1]
    if scales.pop():
        many = genes >= _GENES_FOR_RAW_RANKS
        found: list[Kind] = ["ranks", "depth_log"] if many else ["panel_log", "log"]
    else:
        found = ["ranks" if genes >= GENES_FOR_RANKS else "centred", "none"]
    return found if genes > 2 else found[1:]


def odd_rows(cohort: Cohort, rows: Ints, tried: list[Kind]) -> dict[int, str]:
    """The rows that are unlike every other, each with its key in `ODD_REASONS`."""
    trial, odd = cohort.trial, dict[int, str]()
    if trial.values.shape[1] > 2:
        own = trial.values[rows]
        flat = np.fmin.reduce(own, axis=1) == np.fmax.reduce(own, axis=1)
        odd = dict.fromkeys(rows[flat].tolist(), "flat")
    for kind in tried:
        for row in rows[_is_alone(trial, rows, kind)].tolist():
            odd.setdefault(row, "order" if kind == "ranks" else "scale")
    sizes = np.bincount(cohort.classes[rows])
    counts = np.bincount(cohort.classes[list(odd)], minlength=len(sizes))
    spared = (counts > np.maximum(_MOST_ODD * sizes, 1)) | (counts == sizes)
    return {row: why for row, why in sorted(odd.items()) if not spared[cohort.classes[row]]}


def best_kind(cohort: Cohort, rows: Ints, tried: list[Kind]) -> Kind:
    """The first, unless the second calls left-out samples clearly better."""
    if len(tried) == 1:
        return tried[0]
    rows = thinned(rows, cohort.classes, _ROWS)
    classes = cohort.classes[rows]
    weights = 1 / np.bincount(classes)[classes]
    weights /= weights.sum()
    first, second = (_left_out(cohort.trial, rows, kind, weights) for kind in tried)
    gain = weights @ (second - first)
    error = np.linalg.norm(weights * (second - first - gain))
    return tried[int(gain > _CLEAR_GAIN + error)]


def _products(trial: Cohort, rows: Ints, some: Ints, kind: Kind) -> tuple[Floats, Floats]:
    """The rows' dot products with `some` of them, and with themselves.

    They are taken about a point amid the usual samples, so that rounding spares their distances.
    """
    if (gram := trial.gram_for(kind, rows)) is not None:
        return submatrix(gram, rows, rows[some]), gram.diagonal()[rows]
    values = trial.normalised(kind)[rows]
    few = np.sort(values[:: len(rows) // 9 + 1], axis=0)
    values -= np.nan_to_num(few[len(few) // 2])
    values = np.nan_to_num(values, copy=False) if trial.missing.any() else values
    return values @ values[some].T, np.einsum("ij,ij->i", values, values)


def _is_alone(trial: Cohort, rows: Ints, kind: Kind) -> Mask:
    """Whether a row is much further from its nearest neighbour than classmates usually are."""
    some = np.searchsorted(rows, thinned(rows, trial.classes, _ROWS))
    (products, norms), groups = _products(trial, rows, some, kind), trial.groups[rows]
    squares = norms[:, None] + norms[some] - 2 * products
    squares[groups[:, None] == groups[some]] = np.inf
    classes, among = trial.classes[rows], squares[some]
    pairs = [among[own][:, own] for own in classes[some] == np.arange(trial.n_classes)[:, None]]
    pairs = [np.sort(each[np.isfinite(each)]) for each in pairs]
    pooled = np.concatenate(pairs)
    # A class's lower third, which an odd sample cannot reach even in a class of three.
    usual = np.array([each[(len(each) - 1) // 3] if len(each) else np.inf for each in pairs])
    usual = np.maximum(usual, median(pooled) if len(pooled) else 0)[classes]
    limit = _TOO_FAR * (1 + _FEW_GENES / trial.values.shape[1]) * usual
    alone: Mask = (squares.min(axis=1) > limit) & (limit > 0)
    return alone


def _left_out(trial: Cohort, rows: Ints, kind: Kind, weights: Floats) -> Floats:
    """How well each row is called, from 0 to 1, by a kernel ridge regression on the others."""
    products, classes = _products(trial, rows, np.arange(len(rows)), kind)[0], trial.classes[rows]
    gram = centred_gram(products.astype(np.float64), len(rows))
    gram /= max(gram.diagonal().mean(), 1e-300)
    members = np.eye(trial.n_classes)[classes]
    inverse = np.linalg.inv(gram + 1 + np.diag(_RIDGE / (weights * len(rows))))
    outputs = members - inverse @ members / inverse.diagonal()[:, None]
    margins = (outputs * members).sum(axis=1) - np.where(members, -np.inf, outputs).max(axis=1)
    size = max(float(np.sqrt(weights @ margins**2)), 1e-12)
    right: Floats = 0.5 + 0.5 * np.tanh(2 * margins / size)
    return right

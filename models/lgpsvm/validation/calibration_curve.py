"""Whether stated probabilities match how often the calls are right."""

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.results.estimates import CalibrationCurve

_BINS = 10


def calibration_curve(probabilities: Floats, truth: Ints) -> CalibrationCurve:
    """`probabilities` is samples x classes. They assume equal priors, so classes weigh the same."""
    weights = 1 / np.bincount(truth)[truth]
    weights /= weights.sum()
    top, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    bins = np.unique(np.minimum((top * _BINS).astype(int), _BINS - 1), return_inverse=True)[1]
    share = np.bincount(bins, weights)
    stated, observed = (np.bincount(bins, weights * each) / share for each in (top, right))
    return CalibrationCurve(
        stated=stated.tolist(),
        observed=observed.tolist(),
        share=share.tolist(),
        error=share @ np.abs(observed - stated),
    )

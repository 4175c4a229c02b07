"""Several columns for one gene: transcripts add up, and anything else gives its largest value."""

import numpy as np

from lgpsvm.arrays import Floats

_LARGEST_LOG = 25
_ENOUGH_COLUMNS = 100
"""Among so many unlogged transcripts, some exceed `_LARGEST_LOG`."""


def can_add_up(values: Floats) -> bool:
    """Counts and TPM can be added. Logarithms cannot, and their base is unknown."""
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    is_small = high < _LARGEST_LOG and values.shape[1] >= _ENOUGH_COLUMNS
    return not (low < 0 or (is_small and np.nan_to_num(values[0] % 1).any()))

"""How large an input may be."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    values: int = 300_000_000
    """Cells in one matrix, however it is compressed."""
    samples: int = 12_000
    """Training samples. Memory grows with their square."""
    features: int = 1_000_000
    classes: int = 200
    files: int = 200_000
    """Entries in the folders and archives of one request. salmon writes a dozen for each sample."""
    probabilities: int = 1_000_000
    """Samples times classes in one prediction. The time and the answer grow with it."""


DEFAULT_LIMITS = Limits()

LARGEST_VALUE = 1e15
"""No instrument reports more, and the squares of much larger numbers overflow."""

SMALLEST_CLASS = 3
"""Validation needs one sample of a class to test on, one to tune on and one to fit on."""
SMALL_CLASS_ADVICE = (
    "Add samples, merge the class into another with rename_classes, "
    "or leave it out with drop_classes."
)

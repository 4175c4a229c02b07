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


DEFAULT_LIMITS = Limits()

LARGEST_VALUE = 1e15
"""No instrument reports more, and the squares of much larger numbers overflow."""

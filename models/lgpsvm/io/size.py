"""Holding input to the `Limits`: loosely before it is read, exactly once it is understood."""

from lgpsvm.errors import LimitError
from lgpsvm.limits import Limits

MOST_WORDS = 6_000_000
"""Cells kept as text. One takes ten times the memory of a number."""
MOST_TEXT = 256 << 20
"""Characters of text, besides the numbers."""

_ANNOTATION_LINES = 1000


def longest_side(limits: Limits) -> int:
    """The most rows or columns of a table, whichever way it lies."""
    return max(limits.features, limits.samples) + _ANNOTATION_LINES


def check_table(rows: int, columns: int, limits: Limits) -> None:
    """Refuses a table that is too large even allowing for its names and annotation."""
    if max(rows, columns) > longest_side(limits):
        raise LimitError(
            f"The table has at least {max(rows, columns):,} "
            f"{'rows' if rows > columns else 'columns'}, and the limit is {limits.features:,} "
            f"features. Send fewer, or raise the limit."
        )
    if rows * columns > limits.values * 1.05 + 100_000:
        raise _too_many_values(f"at least {rows:,} rows of {columns:,}", limits)


def check_matrix(samples: int, genes: int, limits: Limits) -> None:
    if genes > limits.features:
        raise LimitError(
            f"The data has {genes:,} genes, and the limit is {limits.features:,} features. "
            f"Send fewer, or raise the limit."
        )
    if samples * genes > limits.values:
        raise _too_many_values(f"{samples:,} samples of {genes:,}", limits)


def too_much_text() -> LimitError:
    return LimitError(
        "The file holds far more text than an expression matrix does. "
        "Keep the ids, the labels and the numbers, and remove the rest."
    )


def _too_many_values(shape: str, limits: Limits) -> LimitError:
    return LimitError(
        f"The data has {shape} values, and the limit is {limits.values:,} values in all. "
        f"Send fewer samples or genes, or raise the limit."
    )

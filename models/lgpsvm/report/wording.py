"""How the report writes numbers."""

from lgpsvm.results.record import Estimate


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def points(difference: float) -> str:
    """A difference between two shares, in percentage points with its sign."""
    text = f"{100 * difference:+.1f}"
    return "0.0" if float(text) == 0 else text.replace("-", "\N{MINUS SIGN}")


def decimal(value: float) -> str:
    return f"{value:z.3f}".replace("-", "\N{MINUS SIGN}")


def gap(difference: Estimate) -> str:
    interval = f"{points(difference.low)} to {points(difference.high)}"
    return f"{points(difference.value)} points, 95% interval {interval}"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"

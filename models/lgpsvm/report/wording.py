"""How the pages write numbers and lists."""

from collections.abc import Mapping

from lgpsvm.card import ModelCard
from lgpsvm.results.record import Estimate


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def probability(share: float) -> str:
    """Never 0% or 100%, which would promise a certainty that no model has."""
    return ">99.9%" if share > 0.999 else "<0.1%" if share < 0.001 else percent(share)


def points(difference: float) -> str:
    """A difference between two shares, in percentage points with its sign."""
    text = f"{100 * difference:+.1f}"
    return "0.0" if float(text) == 0 else _with_minus(text)


def decimal(value: float) -> str:
    return _with_minus(f"{value:z.3f}")


def measured(value: float) -> str:
    """A value in any unit."""
    places = 0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2
    return _with_minus(f"{value:z,.{places}f}")


def thousands(number: int) -> str:
    return f"{number:,}"


def interval(estimate: Estimate) -> str:
    span = f"{percent(estimate.low)} to {percent(estimate.high)}"
    return f"{percent(estimate.value)} (95% interval {span})"


def gap(difference: Estimate) -> str:
    span = f"{points(difference.low)} to {points(difference.high)}"
    return f"{points(difference.value)} points, 95% interval {span}"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def shortened(name: str, most: int) -> str:
    """Cuts out the middle, since long names often differ only at one end."""
    start = most // 2
    return name if len(name) <= most else f"{name[:start]}…{name[start + 1 - most :]}"


def files(source: Mapping[str, str], role: str) -> list[str]:
    """The names of the files that served as `role`, such as data or labels."""
    return source[role].split("\n") if source.get(role) else []


def model_title(model: ModelCard) -> str:
    """Its name or, failing that, the files that it was made from."""
    verb, made = ("adapted", model.adaptation) if model.adaptation else ("trained", model)
    data = files(made.source, "data")
    if model.options.name or not data:
        return model.options.name or "Unnamed model"
    return f"Model {verb} on {data[0]}{f' and {len(data) - 1} more' if data[1:] else ''}"


def _with_minus(number: str) -> str:
    return number.replace("-", "\N{MINUS SIGN}")

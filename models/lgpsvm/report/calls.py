"""A summary of a set of calls, then a printable page that explains each one.

The pictures are a few lines of SVG each, so that hundreds of samples stay quick and small.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lgpsvm.card import ModelCard
from lgpsvm.errors import quote
from lgpsvm.report.rendering import render
from lgpsvm.report.verdict import Caution
from lgpsvm.results.prediction import GeneEvidence, Prediction

MOST_PAGES = 1000
# What fits on one printed page.
MOST_CLASSES, MOST_GENES = 7, 10
# Fewer samples than this often share a class by chance.
SMALLEST_BATCH = 5
LOPSIDED = 0.9


@dataclass(frozen=True)
class Strip:
    """A gene's picture, as places from 0 to 100 on its own axis."""

    sample: int
    ranges: list[tuple[str, int, int]]
    """A class, and where its range starts and ends."""


def render_calls(
    card: ModelCard, predictions: Sequence[Prediction], notes: Sequence[str] = ()
) -> str:
    """The calls as one HTML file.

    Args:
        card: The model that made them.
        predictions: Its calls. Those made with `explain` also show their checks and genes.
        notes: What reading did to the samples.
    """
    called = Counter(each.label for each in predictions if each.label is not None)
    withheld = Counter(each.top_class for each in predictions if each.label is None)
    return render(
        "calls.html",
        card,
        predictions=predictions,
        notes=notes,
        called=called,
        withheld=withheld,
        warnings=list(_warnings(card, called, withheld)),
        most_pages=MOST_PAGES,
        most_genes=MOST_GENES,
        likeliest=lambda call: _likeliest(card.classes, call),
        strip=_strip,
    )


def _warnings(card: ModelCard, called: Counter[str], withheld: Counter[str]) -> Iterator[Caution]:
    advice = "If they come from another lab or platform, adapt the model to it (lgpsvm adapt)."
    for tally, what in [(called + withheld, "samples"), (called, "calls")]:
        total = tally.total()
        if total >= SMALLEST_BATCH and max(tally.values()) >= LOPSIDED * total:
            [(name, most)] = tally.most_common(1)
            share = card.dataset.classes.get(name, 0) / card.dataset.samples
            yield Caution(
                f"{'All' if most == total else f'{most:,} of the'} {total:,} {what} fall into "
                f"one class, {quote(name)}.",
                f"That class was {share:.0%} of the training samples. Unless you expected this, "
                f"suspect a difference in how these samples were measured. {advice}",
            )
            break
    if withheld.total() > called.total() and (called + withheld).total() >= SMALLEST_BATCH:
        yield Caution("Most calls are withheld.", f"Each sample's page says why. {advice}")
    if card.result.claim != "better_than_chance":
        yield Caution(
            "The model has not been shown to beat chance.",
            "Evaluate it on labelled samples before you rely on its calls.",
        )


def _likeliest(classes: Sequence[str], call: Prediction) -> list[str]:
    """The classes that a sample's page shows: the top class, the runner-up, then the rest."""
    chances = call.probabilities or {}
    leaders = [call.top_class, *([call.explanation.runner_up] if call.explanation else [])]
    ranked = sorted(classes, key=lambda name: -chances.get(name, 0))
    return list(dict.fromkeys(leaders + ranked))[:MOST_CLASSES]


def _strip(gene: GeneEvidence, classes: Sequence[str]) -> Strip:
    ranges = [(name, *gene.ranges[name]) for name in classes if name in gene.ranges]
    values = [gene.value, *(end for _, *ends in ranges for end in ends)]
    low, width = min(values), max(values) - min(values)

    def place(value: float) -> int:
        return round(100 * ((value - low) / width)) if 0 < width < float("inf") else 50

    return Strip(place(gene.value), [(name, place(a), place(b)) for name, a, b in ranges])

"""When a name may move to another model by itself. Whoever asks by that name must not be harmed."""

from lgpsvm.errors import quote_some
from lgpsvm_worker.summaries import ModelFacts

_LEAST_SHARED_GENES = 0.8


def objection(old: ModelFacts, new: ModelFacts) -> str | None:
    """Why `new` may not take the name from `old`, as a clause about `new`. None if it may."""
    if set(new.classes) != set(old.classes):
        return f"its classes are {quote_some(new.classes)}, not {quote_some(old.classes)}"
    shared = len(set(new.genes) & set(old.genes))
    if shared < _LEAST_SHARED_GENES * max(len(new.genes), len(old.genes)):
        return (
            f"its genes differ: it has {len(new.genes):,}, that model has {len(old.genes):,}, "
            f"and they share {shared:,}"
        )
    if new.identity == old.identity:
        return None
    if new.adaptation and not old.adaptation:
        return "it is adapted to one lab's samples, which may not be everyone's who uses the name"
    return _clearly_worse(old, new)


def _clearly_worse(old: ModelFacts, new: ModelFacts) -> str | None:
    if new.claim == "confounded" and old.claim != "confounded":
        return "its classes cannot be told from its batches"
    if new.metrics is None:
        return "it has no estimate of accuracy to compare" if old.metrics else None
    score = new.metrics.balanced_accuracy.value
    if old.metrics and score < (before := old.metrics.balanced_accuracy).low:
        return (
            f"its balanced accuracy is {score:.1%}, clearly below that one's {before.value:.1%} "
            f"({before.low:.1%} to {before.high:.1%})"
        )
    if new.claim == "no_better_than_chance" and old.claim != new.claim:
        return f"its balanced accuracy of {score:.1%} is no better than chance"
    if new.claim == "too_few_samples" and old.claim == "better_than_chance":
        return "it was tested on too few samples to show that it beats chance"
    return None

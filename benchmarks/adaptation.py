"""Models adapted to another study of their family, beside z-scores within each study.

Takes every ordered pair of studies in which the first has 40 samples and the two share 100 genes.
Scores are balanced accuracies of `top_class`, averaged within each family and then over families.
Where adapting is refused, the model is scored as it was, since that is what a user is left with.
"""

import csv
import itertools
import warnings
from collections import defaultdict
from functools import cache

import numpy as np
from sklearn.linear_model import LogisticRegression

import lgpsvm
from benchmarks import cohorts
from benchmarks.gene_panels import only
from benchmarks.new_lab import SAMPLES_TO_TRAIN, SHARED_GENES
from benchmarks.peers import log, rotated, searched

SAME_ORGAN = {"crc": "colon", "all": "blood", "aml": "blood"}


class Studies:
    def __init__(self, folder):
        with (folder / "INDEX.tsv").open(encoding="utf-8") as file:
            self.index = {row["name"]: row for row in csv.DictReader(file, delimiter="\t")}
        self.data = {name: lgpsvm.read_dataset(folder / f"{name}.csv.gz") for name in self.index}
        self.model = cache(lambda name: lgpsvm.train(self.data[name], validation="none"))

    def family(self, name):
        return self.index[name]["family"]

    def organ(self, name):
        return SAME_ORGAN.get(word := name.split("_")[0], word)

    def pairs(self, wanted):
        """The two names and their shared genes, for the pairs that `wanted` accepts."""
        for first, second in itertools.permutations(self.data, 2):
            if len(self.data[first].samples) >= SAMPLES_TO_TRAIN and wanted(first, second):
                shared = sorted(set(self.data[first].genes) & set(self.data[second].genes))
                if len(shared) >= SHARED_GENES:
                    yield first, second, shared

    def related(self):
        return self.pairs(lambda first, second: self.family(first) == self.family(second))

    def z_scores(self, name, genes, rows=slice(None)):
        """Of all the study's samples, by the mean and spread of `rows`."""
        scale = self.index[name]["value_scale"]
        is_linear = ("intensity" in scale or "counts" in scale) and "log" not in scale
        values = log(only(self.data[name], genes).values, "raw" if is_linear else "")
        values = np.where(np.isnan(values), np.nanmean(values, axis=0), values)
        return (values - values[rows].mean(axis=0)) / (values[rows].std(axis=0) + 1e-6)


def balanced(right, labels):
    labels = np.array(labels)
    return 100 * np.mean([np.array(right)[labels == name].mean() for name in set(labels)])


def outcome(model, dataset):
    """Balanced shares: top class right, call right, call wrong, and wrong at 0.9 or more."""
    predictions = model.predict(dataset)
    right = np.array([each.top_class for each in predictions]) == np.array(dataset.labels)
    called = np.array([each.label is not None for each in predictions])
    sure = np.array([max(each.probabilities.values()) >= 0.9 for each in predictions])
    shares = (right, right & called, ~right & called, ~right & called & sure)
    return [balanced(each, dataset.labels) for each in shares]


def adapt(model, dataset, labelled=()):
    """With the labels of those rows alone. Returns the model itself if that is refused."""
    labels = [label if row in labelled else "" for row, label in enumerate(dataset.labels)]
    try:
        return model.adapt(dataset.changed(labels=labels if any(labels) else None))
    except lgpsvm.DataError:
        return model


def skewed(labels, rng):
    """For each class that is large enough, rows of which 90% are that class."""
    for name in sorted(set(labels)):
        own, others = (np.flatnonzero((np.array(labels) == name) == side) for side in (True, False))
        if tenth := min(len(own) // 9, len(others), 10):
            yield np.r_[rng.permutation(own)[: 9 * tenth], rng.permutation(others)[:tenth]]


def three_of_each(labels, rng):
    members = (np.flatnonzero(np.array(labels) == name) for name in sorted(set(labels)))
    return np.concatenate([rng.permutation(rows)[:3] for rows in members])


def without_labels(studies, first, second, shared, rng):
    model, lab = studies.model(first), studies.data[second]
    peer = LogisticRegression(class_weight="balanced", max_iter=500)
    peer = rotated(searched(peer, {"C": np.logspace(-4, 1, 6)}))
    peer.fit(studies.z_scores(first, shared), studies.data[first].labels)

    def by_peer(rows):
        calls = peer.predict(studies.z_scores(second, shared, rows))
        return balanced(calls == np.array(lab.labels), lab.labels)

    before, adapted = outcome(model, lab), adapt(model, lab)
    centred = only(lab, shared).changed(values=studies.z_scores(second, shared))
    heads = ["Adapted", "Right call", "Wrong call", "Wrong at 0.9"]
    yield {
        "Unadapted": before[0],
        "Unadapted, right call": before[1],
        "z-score peer": by_peer(slice(None)),
        **dict(zip(heads, outcome(adapted, lab), strict=True)),
        "Refused": 100 * (adapted is model),
        "Sent as z-scores": outcome(adapt(model, centred), centred)[0],
    }
    for rows in skewed(lab.labels, rng):
        adapted = adapt(model, lab.take(rows))
        yield {
            "90% one class: unadapted": before[0],
            "90%: peer": by_peer(rows),
            "90%: adapted": outcome(adapted, lab)[0],
            "90%: refused": 100 * (adapted is model),
        }


def with_labels(studies, first, second, shared, rng):
    model, lab = studies.model(first), studies.data[second]
    for _ in range(3):
        rows = three_of_each(lab.labels, rng)
        others = lab.take(np.setdiff1d(np.arange(len(lab.samples)), rows))
        among_all, alone = adapt(model, lab, rows), adapt(model, lab.take(rows), range(len(rows)))
        yield {
            "Three labels a class": outcome(among_all, others)[0],
            "Right call": outcome(among_all, others)[1],
            "Refused": 100 * (among_all is model),
            "Those samples alone": outcome(alone, others)[0],
            "Alone: right call": outcome(alone, others)[1],
            "Alone: refused": 100 * (alone is model),
        }


def panels(studies, first, second, shared, rng):
    """An assay measures its whole panel, so the genes are chosen among those that both share."""
    lab, full = studies.data[second], studies.model(first)
    panel = lgpsvm.train(only(studies.data[first], shared), max_genes=50, validation="none")
    adapted = adapt(panel, lab)
    yield {
        "All genes": outcome(full, lab)[0],
        "50 genes": outcome(panel, lab)[0],
        "All genes, adapted": outcome(adapt(full, lab), lab)[0],
        "50 genes, adapted": outcome(adapted, lab)[0],
        "50 genes: right call": outcome(adapted, lab)[1],
        "50 genes: refused": 100 * (adapted is panel),
    }


def other_tissues(studies, first, second, shared, rng):
    model, lab = studies.model(first), studies.data[second]
    adapted = adapt(model, lab)
    withheld = adapted is model or np.mean([p.label is None for p in adapted.predict(lab)]) > 0.9
    yield {"Refused": 100 * (adapted is model), "Refused, or withheld": 100 * withheld}


def publish(studies, pairs, measure):
    rng, found, count = np.random.default_rng(0), defaultdict(lambda: defaultdict(list)), 0
    for first, second, shared in pairs:
        count += 1
        for figures in measure(studies, first, second, shared, rng):
            for head, figure in figures.items():
                found[head][studies.family(first)].append(figure)
    print(f"\n{count} pairs\n\n| Family |", " | ".join(found), "|")
    print("|---" + "|--:" * len(found) + "|")
    families = list(next(iter(found.values())))
    table = np.array(
        [[np.mean(found[head][name] or np.nan) for head in found] for name in families]
    )
    for name, row in zip([*families, "Mean"], [*table, np.nanmean(table, axis=0)], strict=True):
        print(f"| {name} |", " | ".join(f"{x:.1f}" for x in row), "|", flush=True)


def main():
    parts = [without_labels, with_labels, other_tissues, panels]
    arguments = cohorts.parser(__doc__)
    arguments.add_argument("--part", choices=[part.__name__ for part in parts], action="append")
    given = arguments.parse_args()
    studies = Studies(given.shared / "studies")

    def unrelated(first, second):
        organs = {studies.organ(first), studies.organ(second)}
        return len(organs) == 2 and "tissue" not in organs  # tissue_origin holds several

    warnings.simplefilter("ignore")  # small classes make sklearn warn
    for part in parts:
        if part.__name__ in (given.part or [part.__name__]):
            pairs = studies.pairs(unrelated) if part is other_tissues else studies.related()
            publish(studies, pairs, part)


if __name__ == "__main__":
    main()

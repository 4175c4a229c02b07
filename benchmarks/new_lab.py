"""Trains on all of a family's studies but one, and holds the estimates against that one."""

import csv
from collections import defaultdict

import numpy as np

import lgpsvm
from benchmarks import cohorts
from benchmarks.cohorts import header, row

SAMPLES_TO_TRAIN, SHARED_GENES = 40, 100  # for a model of one study, as in the transfer benchmark


def families(folder):
    """Each family of three studies or more."""
    members = defaultdict(list)
    with (folder / "INDEX.tsv").open(encoding="utf-8") as file:
        for study in csv.DictReader(file, delimiter="\t"):
            members[study["family"]].append(folder / f"{study['name']}.csv.gz")
    return {family: paths for family, paths in members.items() if len(paths) >= 3}


def score(model, study):
    return model.evaluate(study).metrics.balanced_accuracy.value


def leave_each_out(studies):
    """For each study: the mean score of one other's model, that of all others', their two
    estimates, and whether the interval for a new lab holds the score.
    """
    singles = {
        study: lgpsvm.train(study, validation="none")
        for study in studies
        if len(study.samples) >= SAMPLES_TO_TRAIN
    }
    for target in studies:
        alone = [
            score(model, target)
            for study, model in singles.items()
            if study is not target and len(set(study.genes) & set(target.genes)) >= SHARED_GENES
        ]
        model = lgpsvm.train([study for study in studies if study is not target])
        truth, new_lab = score(model, target), model.result.batches.new_lab
        at_home = model.result.metrics.balanced_accuracy.value
        yield np.mean(alone), truth, new_lab.value, at_home, new_lab.low <= truth <= new_lab.high


def main():
    arguments = cohorts.parser(__doc__)
    arguments.add_argument("--family", help="run only this one")
    given = arguments.parse_args()
    header(
        "Family",
        "Trained on one",
        "On all but one",
        "New lab estimate",
        "Cross-validation",
        "Interval holds it",
        "New lab error, family",
        "Cross-validation error, family",
        "New lab error, study",
        "Cross-validation error, study",
    )
    rows = []
    for family, paths in families(given.shared / "studies").items():
        if given.family in (None, family):
            found = 100 * np.array(list(leave_each_out([lgpsvm.read_dataset(p) for p in paths])))
            errors = found[:, 2:4] - found[:, [1]]
            rows.append([*found.mean(axis=0), *abs(errors.mean(axis=0)), *abs(errors).mean(axis=0)])
            row(family, *(f"{each:.1f}" for each in rows[-1]))
    row("Mean", *(f"{each:.1f}" for each in np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()

"""What a default model does with samples that it should not trust, on public cohorts.

A wrong call is one that is made, not withheld, and is not the sample's class.
"""

import warnings
from collections import defaultdict
from itertools import permutations

import numpy as np
from sklearn.feature_selection import f_classif
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold

import lgpsvm
from benchmarks import cohorts
from benchmarks.peers import log

MANY_CLASSES = [
    "srbct_khan",
    "mll_armstrong",
    "carcinomas_su",
    "lung_bhattacharjee_1543",
    "stjude_yeoh_2526",
    "tumors14_ramaswamy",
    "brain5_pomeroy",
    "tcga_crc_cms_counts",
]
TISSUES = {
    "blood": ["aml_all_golub", "stjude_yeoh_2526", "stjude_yeoh_985", "mll_armstrong"],
    "lymph node": ["dlbcl_shipp"],
    "brain": ["brain5_pomeroy", "cns_outcome_pomeroy"],
    "prostate": ["prostate_singh"],
    "lung": ["lung_bhattacharjee_1543"],
    "soft tissue": ["sarcoma_nakayama"],
    "breast": ["pair_er_vdx", "pair_er_expo"],
}
DAMAGED = [
    "aml_all_golub",
    "srbct_khan",
    "stjude_yeoh_2526",
    "prostate_singh",
    "tcga_crc_cms_counts",
    "pair_er_vdx",
    "lung_bhattacharjee_1543",
    "sarcoma_nakayama",
]
SIZES = (5, 20, 50, 200, None)


def train(dataset):
    return lgpsvm.train(dataset, validation="none")


def splits(dataset):
    with warnings.catch_warnings(action="ignore"):  # classes of under five samples
        folds = list(StratifiedKFold(5, shuffle=True, random_state=1).split(*[dataset.labels] * 2))
    return [(dataset.take(rows), dataset.take(test)) for rows, test in folds]


def withheld(calls):
    return [call.label is None for call in calls]


def percent(values):
    return f"{100 * np.mean(values):.1f}"


def logged(name):
    dataset = cohorts.read(name)
    scale = {row["name"]: row["value_scale"] for row in cohorts.index()}[name]
    return dataset.changed(values=log(dataset.values, scale))


def best_genes(dataset, count):
    """As a user would choose a panel: by F test on the training samples."""
    with warnings.catch_warnings(action="ignore"):  # constant genes
        scores = np.nan_to_num(f_classif(dataset.values, dataset.labels)[0])
    return np.argsort(-scores)[:count]


def of_genes(dataset, columns):
    genes = [dataset.genes[column] for column in columns]
    return dataset.changed(values=dataset.values.take(columns, axis=1), genes=genes)


def unseen_class():
    """Leaves out each of a cohort's first six classes in turn."""
    cohorts.header("Cohort", "Left-out class withheld", "Called at 0.9 or more", "Known withheld")
    rows = []
    for name in MANY_CLASSES:
        dataset, runs = cohorts.read(name), []
        for left_out in sorted(set(dataset.labels))[:6]:
            is_new = np.array(dataset.labels) == left_out
            for training, known in splits(dataset.take(~is_new)):
                model = train(training)
                calls = model.predict(dataset.take(is_new))
                sure = [bool(c.label) and c.probabilities[c.label] >= 0.9 for c in calls]
                runs.append(
                    [*map(np.mean, (withheld(calls), sure, withheld(model.predict(known))))]
                )
        rows.append(np.mean(runs, axis=0))
        cohorts.row(name, *map(percent, rows[-1]))
    cohorts.row("Mean", *map(percent, np.transpose(rows)))


def other_tissue():
    """Every ordered pair of cohorts from different tissues that share 100 probe ids."""
    datasets = {
        name: (tissue, cohorts.read(name)) for tissue in TISSUES for name in TISSUES[tissue]
    }
    models, shares = {}, {}
    for (a, (one, first)), (b, (other, second)) in permutations(datasets.items(), 2):
        if one != other and len(set(first.genes) & set(second.genes)) >= 100:
            models[a] = models.get(a) or train(first)
            shares[a, b] = np.mean(withheld(models[a].predict(second)))
    worst = min(shares, key=shares.get)
    print(f"\nAnother tissue, {len(shares)} pairs: {percent(list(shares.values()))}% withheld")
    print(f"Least: {percent(shares[worst])}%, {worst[0]} model on {worst[1]}")


def damages(model, values, rng):
    def keeping(share):
        count = max(round(share * values.shape[1]), 1)
        return np.where(rng.permutation(values.shape[1]) < count, values, np.nan)

    driving = {each.gene for genes in model.result.driving_genes.values() for each in genes}
    zeros = rng.random(values.shape)
    return {
        "Clean": values,
        "Markers only": np.where([gene in driving for gene in model.genes], values, np.nan),
        "95% of genes": keeping(0.95),
        "70%": keeping(0.7),
        "50%": keeping(0.5),
        "10%": keeping(0.1),
        "10% zeros": np.where(zeros < 0.1, 0, values),
        "30% zeros": np.where(zeros < 0.3, 0, values),
        "50% zeros": np.where(zeros < 0.5, 0, values),
        "Offsets, sd 1": values + rng.normal(0, 1, values.shape[1]),
        "Offsets, sd 2": values + rng.normal(0, 2, values.shape[1]),
        "Reversed": 20 - values,
        "8 times the depth": values + 3,
    }


def damaged_samples():
    """On logged cohorts, with models of their best genes. Each cell is wrong calls / withheld."""
    rng, found = np.random.default_rng(0), defaultdict(list)
    for name in DAMAGED:
        for training, test in splits(logged(name)):
            for size in SIZES:
                columns = best_genes(training, size) if size else np.arange(len(test.genes))
                model, sent = train(of_genes(training, columns)), of_genes(test, columns)
                for damage, values in damages(model, sent.values, rng).items():
                    calls = model.predict(sent.changed(values=values))
                    pairs = zip(calls, test.labels, strict=True)
                    wrong = [call.label not in (None, label) for call, label in pairs]
                    found[damage, size].append((np.mean(wrong), np.mean(withheld(calls))))
    cohorts.header("Wrong / withheld, %", *(f"{size or 'All'} genes" for size in SIZES))
    for damage in dict.fromkeys(damage for damage, _ in found):
        cells = (map(percent, np.transpose(found[damage, size])) for size in SIZES)
        cohorts.row(damage, *map(" / ".join, cells))


def two_labs():
    pair = cohorts.read("pair_er_vdx"), cohorts.read("pair_er_expo")
    cohorts.header("Genes", *(f"{name}: score / called" for name in ("vdx to expo", "expo to vdx")))
    for size in (20, 50, 99, 100, len(pair[0].genes)):
        cells = []
        for training, test in (pair, pair[::-1]):
            calls = train(of_genes(training, best_genes(training, size))).predict(test)
            score = balanced_accuracy_score(test.labels, [call.top_class for call in calls])
            cells.append(f"{percent(score)} / {percent(1 - np.mean(withheld(calls)))}")
        cohorts.row(size, *cells)


def odd_training_sample():
    """The change in balanced accuracy on new samples, with a first, middle or last row spoiled."""
    rng, found = np.random.default_rng(0), defaultdict(list)
    spoilers = {"Unlogged": np.exp2, "Zeroed": np.zeros_like, "Shuffled": rng.permutation}
    for name in ("srbct_khan", "aml_all_golub", "pair_er_vdx", "lung_bhattacharjee_1543"):
        for size in (10, 50, None):
            calls, truth = defaultdict(list), []
            for training, test in splits(logged(name)):
                own = of_genes(training, best_genes(training, size)) if size else training
                truth += test.labels
                calls[None] += train(own).predict(test)
                for how, spoil in spoilers.items():
                    for place in range(3):
                        values, row = own.values.copy(), place * (len(own.values) - 1) // 2
                        values[row] = spoil(values[row])
                        calls[how, place] += train(own.changed(values=values)).predict(test)
            scores = {
                key: balanced_accuracy_score(truth, [call.top_class for call in each])
                for key, each in calls.items()
            }
            for how, place in filter(None, scores):
                found[how].append(scores[how, place] - scores[None])
    cohorts.header("One training sample", "Mean change", "Worst")
    for how, changes in found.items():
        cohorts.row(how, percent(changes), percent(min(changes)))


def main():
    parts = [unseen_class, other_tissue, damaged_samples, two_labs, odd_training_sample]
    arguments = cohorts.parser(__doc__)
    arguments.add_argument("--only", choices=[part.__name__ for part in parts])
    only = arguments.parse_args().only
    for part in parts:
        if only in (None, part.__name__):
            part()


if __name__ == "__main__":
    main()

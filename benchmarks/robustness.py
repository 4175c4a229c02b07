"""What happens to calls when the profiles sent are not like the ones trained on.

Each cohort is split into five folds, and every held-out sample is sent as it is and after each
change. Figures are means over cohorts, with the worst cohort in brackets.
"""

import warnings
from collections import defaultdict
from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

import lgpsvm
from benchmarks import cohorts

RECIPES = {"auto": {}, "paper": {"iterations": 5}}
UNSEEN_CLASS = (
    "srbct_khan",
    "mll_armstrong",
    "carcinomas_su",
    "lung_bhattacharjee_1543",
    "tcga_crc_cms_counts",
)


def part(dataset, rows):
    samples, labels = np.array(dataset.samples)[rows], np.array(dataset.labels)[rows]
    return lgpsvm.Dataset(dataset.values[rows], samples.tolist(), dataset.genes, labels.tolist())


def folds(dataset):
    with warnings.catch_warnings(action="ignore"):  # classes of three samples make sklearn warn
        splitter = StratifiedKFold(5, shuffle=True, random_state=1)
        splits = list(splitter.split(dataset.values, dataset.labels))
    return [(part(dataset, train), part(dataset, test)) for train, test in splits]


def fit(dataset, recipe):
    return lgpsvm.train(dataset, recipe=recipe, validation="none", **RECIPES[recipe])


def logged(dataset):
    return replace(dataset, values=np.log2(np.maximum(dataset.values, 0) + 1))


def outcomes(train, test, recipe, scale, rng):
    """For each measure, whether it held for each test sample."""
    model = fit(train, recipe)

    def send(values):
        return model.predict(replace(test, values=values))

    def withheld(values):
        return [each.label is None for each in send(values)]

    def changed(before, after):
        pairs = zip(before, after, strict=True)
        return [b.label is not None and b.label != a.top_class for a, b in pairs]

    values, original = test.values, model.predict(test)
    fewer = send(np.where(rng.random(values.shape[1]) < 0.2, np.nan, values))
    found = {
        "20% of genes absent: same answer": [
            a.label == b.label for a, b in zip(original, fewer, strict=True)
        ]
    }
    if not scale.startswith(("raw", "counts")):
        return found
    log_model, in_logs = fit(logged(train), recipe), send(logged(test).values)
    found |= {
        "Real samples: withheld": withheld(values),
        "Shuffled genes: withheld": withheld(rng.permuted(values, axis=1)),
        "Constant: withheld": withheld(np.full_like(values, np.median(values))),
        "All zero: withheld": withheld(np.zeros_like(values)),
        "Raw model, log2 sent: another call": changed(original, in_logs),
        "Raw model, log2 sent: withheld": [each.label is None for each in in_logs],
        "Log2 model, raw sent: another call": changed(
            log_model.predict(logged(test)), log_model.predict(test)
        ),
    }
    if scale.startswith("counts"):
        found["Ten times the depth: another call"] = changed(original, send(values * 10))
    return found


def changed_profiles():
    scales = {row["name"]: row["value_scale"] for row in cohorts.index()}
    shares = defaultdict(lambda: defaultdict(dict))
    for name in cohorts.panel():
        splits = folds(cohorts.read(name))
        for recipe in RECIPES:
            rng = np.random.default_rng(0)
            runs = [outcomes(train, test, recipe, scales[name], rng) for train, test in splits]
            for measure in runs[0]:
                share = np.concatenate([run[measure] for run in runs]).mean()
                shares[measure][recipe][name] = 100 * share
    print("| % of held-out samples | auto | paper |\n|---|--:|--:|")
    for measure, by_recipe in shares.items():
        cells = []
        for by_cohort in by_recipe.values():
            each = list(by_cohort.values())
            worst = min(each) if np.mean(each) > 50 else max(each)
            cells.append(f"{np.mean(each):.1f} ({worst:.1f})")
        print(f"| {measure} |", " | ".join(cells), "|")


def coverage_floor():
    """Agreement with the full profile's call as genes go missing, by reported coverage."""
    rng, rows = np.random.default_rng(0), []
    for name in cohorts.panel():
        for train, test in folds(cohorts.read(name)):
            model = fit(train, "auto")
            original = model.predict(test)
            for absent in np.arange(0.1, 1, 0.1):
                gone = rng.random(test.values.shape[1]) < absent
                fewer = model.predict(replace(test, values=np.where(gone, np.nan, test.values)))
                pairs = zip(original, fewer, strict=True)
                rows += [(b.gene_coverage, a.top_class == b.top_class) for a, b in pairs]
    coverage, same = np.array(rows).T
    tenths = np.clip(np.round(coverage * 10), 1, 9).astype(int)
    shares = [f"{100 * same[tenths == tenth].mean():.1f}" for tenth in range(1, 10)]
    print("\n| gene_coverage |", " | ".join(f"0.{tenth}" for tenth in range(1, 10)), "|")
    print("|---" + "|--:" * 9 + "|\n| Same top class, % |", " | ".join(shares), "|")


def another_lab():
    print("\n| Trained on | Sent | Recipe | Balanced accuracy | Given a call |")
    print("|---|---|---|--:|--:|")
    for source, target in (("pair_er_vdx", "pair_er_expo"), ("pair_er_expo", "pair_er_vdx")):
        for recipe in RECIPES:
            result = fit(cohorts.read(source), recipe).evaluate(cohorts.read(target))
            called = 1 - result.withheld / result.dataset.samples
            accuracy = result.metrics.balanced_accuracy.value
            print(f"| {source} | {target} | {recipe} | {accuracy:.3f} | {called:.0%} |")


def unseen_class_auroc(dataset, left_out, recipe):
    is_new = np.array(dataset.labels) == left_out
    areas = []
    for train, test in folds(part(dataset, ~is_new)):
        model = fit(train, recipe)
        known, new = model.predict(test), model.predict(part(dataset, is_new))
        truth = [0] * len(known) + [1] * len(new)
        areas.append(roc_auc_score(truth, [each.novelty for each in known + new]))
    return np.mean(areas)


def unseen_classes():
    print("\n| AUROC of novelty for a class left out | auto | paper |\n|---|--:|--:|")
    rows = {}
    for name in UNSEEN_CLASS:
        dataset = cohorts.read(name)
        rows[name] = [
            np.mean([unseen_class_auroc(dataset, c, recipe) for c in set(dataset.labels)])
            for recipe in RECIPES
        ]
    rows["Mean"] = np.mean(list(rows.values()), axis=0)
    for name, (auto, paper) in rows.items():
        print(f"| {name} | {auto:.3f} | {paper:.3f} |")


if __name__ == "__main__":
    cohorts.parser(__doc__).parse_args()
    changed_profiles()
    coverage_floor()
    another_lab()
    unseen_classes()

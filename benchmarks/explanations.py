"""Whether the genes that explain a call are the ones that make it.

A held-out sample's ten strongest genes are reset to the runner-up's training means, and so are ten
genes at random. The margin is the SVM's decision between the two classes, since probabilities
level off. Values are logged first, so that a mean is a typical value.
"""

import numpy as np

from benchmarks import cohorts
from benchmarks.robustness import logged, splits, train
from lgpsvm.predict.calibration import pair_of


def margin(model, values, top, rival):
    pipeline = model.classifier.pipeline
    sent = pipeline.embed(pipeline.normaliser.apply(values[None]))
    decision = pipeline.decide(sent.scores, sent.norms)[0, pair_of(top, rival, len(model.classes))]
    return decision if top < rival else -decision


def cuts(name, rng):
    """The mean cut in the margin by the strongest genes, and its mean size by random ones."""
    (training, test), found = splits(logged(name))[0], []
    model = train(training)
    places = {gene: place for place, gene in enumerate(model.genes)}
    for values, call in zip(test.values, model.predict(test, explain=True), strict=True):
        pair = [model.classes.index(each) for each in (call.top_class, call.explanation.runner_up)]
        means = training.values[np.array(training.labels) == call.explanation.runner_up].mean(
            axis=0
        )
        strongest = [places[each.gene] for each in call.explanation.genes_for]
        changes = []
        for genes in [strongest, *(rng.choice(len(means), 10, replace=False) for _ in range(20))]:
            reset = values.copy()
            reset[genes] = means[genes]
            changes.append(margin(model, values, *pair) - margin(model, reset, *pair))
        found.append((changes[0], np.abs(changes[1:]).mean()))
    return np.mean(found, axis=0)


def main():
    cohorts.parser(__doc__).parse_args()
    rng, ratios = np.random.default_rng(0), []
    cohorts.header("Cohort", "Strongest ten", "Random ten", "Ratio")
    for name in cohorts.panel():
        strongest, random = cuts(name, rng)
        ratios.append(strongest / random)
        cohorts.row(name, f"{strongest:.3f}", f"{random:.4f}", f"{ratios[-1]:.0f}")
    print(f"\nMedian ratio {np.median(ratios):.0f}, least {min(ratios):.0f}")


if __name__ == "__main__":
    main()

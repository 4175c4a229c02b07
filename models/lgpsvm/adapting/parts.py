"""From a model and a lab's samples to the fields in which the adapted model differs."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self

import numpy as np

from lgpsvm.adapting import refusals
from lgpsvm.adapting.moving import Moved, Parent, class_weights
from lgpsvm.arrays import Floats, Ints, Mask, doubles
from lgpsvm.card import ModelCard
from lgpsvm.dataset import Dataset
from lgpsvm.errors import DataError, quote_some
from lgpsvm.fitting.cohort import Cohort
from lgpsvm.fitting.drivers import driving_genes, signed_weights
from lgpsvm.fitting.splits import groups_per_class, k_folds
from lgpsvm.options import TrainOptions
from lgpsvm.predict import residuals
from lgpsvm.predict.centroids import Centroids
from lgpsvm.predict.classifier import Classifier
from lgpsvm.predict.familiarity import Familiarity
from lgpsvm.preprocess.normalise import DESCRIPTIONS, Normaliser, normalise
from lgpsvm.preprocess.weights import GeneStats
from lgpsvm.results.estimates import TrainingResult
from lgpsvm.results.fit import Adaptation, Search
from lgpsvm.sharing.rounding import rounded_centroids
from lgpsvm.threads import single_threaded_blas
from lgpsvm.validation.external import class_numbers
from lgpsvm.validation.held_out import HeldOut, OuterFold
from lgpsvm.validation.recognition import Signatures


@dataclass(frozen=True)
class Lab:
    """The samples and genes that can be adapted on."""

    dataset: Dataset
    rows: Ints
    genes: Ints
    """Their places in the data as it was sent."""
    cohort: Cohort
    """Its class 0 is the samples with no label."""
    ranker: Normaliser
    ranks: Floats

    @classmethod
    def of(cls, dataset: Dataset, names: list[str], telling: Mask) -> Self:
        """Keeps the genes that most samples have, and the samples that have most of those."""
        values = doubles(dataset.values)
        varies = np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1)
        known = (values == values) & varies[:, None]
        genes = np.flatnonzero(2 * known.sum(axis=0) > varies.sum())
        is_whole = len(genes) == len(telling) and telling.any()
        refusals.check_genes(len(genes) if is_whole else int(telling[genes].sum()), len(telling))
        usable = 2 * known[:, genes].sum(axis=1) > len(genes)
        rows, notes = np.flatnonzero(usable), list(dataset.notes)
        if left_out := [dataset.samples[row] for row in np.flatnonzero(~usable)]:
            notes.append(
                f"Samples that lack most values, or have one value throughout, were left out: "
                f"{quote_some(left_out)}."
            )
        kept = [dataset.genes[gene] for gene in genes]
        dataset = dataset.changed(values=values[:, genes], genes=kept, notes=notes).take(rows)

        classes = _class_numbers(dataset, names)
        cohort = Cohort.of(dataset.values, classes + 1, dataset.groups, dataset.batches)
        labelled = groups_per_class(cohort.classes, cohort.groups, len(names) + 1)[1:]
        refusals.check_samples(len(np.unique(cohort.groups)), labelled)
        dataset = dataset.changed(labels=[[*names, ""][number] for number in classes])
        ranker = Normaliser("ranks", _means(normalise(dataset.values, "ranks")))
        return cls(dataset, rows, genes, cohort, ranker, ranker.apply(dataset.values))

    @property
    def classes(self) -> Ints:
        return self.cohort.classes - 1

    def filled(self, rows: Ints) -> Floats:
        ranks = self.ranks[rows]
        return np.where(ranks == ranks, ranks, _means(ranks))

    def move(self, parent: Parent, rows: Ints) -> Moved:
        return parent.move(self.ranker, self.filled(rows), self.classes[rows])


def adapted_parts(
    card: ModelCard,
    classifier: Classifier,
    dataset: Dataset,
    seen: Mask,
    name: str | None,
    vouched: bool = False,
) -> dict[str, Any]:
    """What `dataclasses.replace` needs to turn a model into the adapted one.

    Args:
        card: The model to adapt.
        classifier: Its classifier.
        dataset: The lab's samples over the model's genes. Any of them may have a label.
        seen: Which of them the model was trained on. They cannot test it.
        name: The new model's name.
        vouched: Whether the full form of this shareable model has accepted the samples.
    """
    options = card.options.model_copy(update={"name": TrainOptions.checked(name=name).name})
    with single_threaded_blas():
        lab = Lab.of(dataset, card.classes, _telling(classifier.centroids))
        parent, everyone = Parent.of(classifier.centroids, lab.genes), np.arange(len(lab.rows))
        if not vouched:
            refusals.check_profiles(parent, lab.filled(everyone), lab.classes)

        centroids, mix = lab.move(parent, everyone)
        rng = np.random.default_rng(options.seed)
        splits = k_folds(everyone, lab.cohort.classes, lab.cohort.groups, rng)
        folds = [(test, lab.move(parent, train).centroids) for train, test in splits]
        if card.is_shareable:  # so that the adapted model can be shared in turn
            centroids = rounded_centroids(centroids)
            folds = [(test, rounded_centroids(each)) for test, each in folds]
        stats = _gene_stats(centroids)
        shares = _influence(centroids, stats.contrasts)
        adapted = Classifier(None, None, centroids, _familiarity(lab, folds), shares)
        tests = (lab.classes >= 0) & ~seen[lab.rows]
        estimates: dict[str, Any] = {"folds": 0}
        sizes = groups_per_class(lab.classes[tests], lab.cohort.groups[tests], len(mix))
        if sizes.min() >= refusals.LEAST_OF_A_CLASS:
            unadapted = classifier.classify(dataset.values[lab.rows]).classes
            estimates = _estimates(lab, card.classes, adapted, folds, tests, unadapted)

    genes, labelled = lab.dataset.genes, lab.classes >= 0
    return {
        "genes": genes,
        "options": options,
        "checksum": lab.dataset.checksum(),
        "normalisation": DESCRIPTIONS["ranks"],
        "result": TrainingResult(
            duplicates=[],
            driving_genes=driving_genes(shares, stats, genes, card.classes),
            search=Search(particles=0, fitness=[], parameters={}),
            **estimates,
        ),
        "overview": None,
        "symbols": {gene: card.symbols[gene] for gene in genes if gene in card.symbols},
        "measure": dataset.measure,
        "gene_weights": signed_weights(shares, stats),
        "adaptation": Adaptation(
            parent=card.identity,
            parent_name=card.options.name,
            dataset=lab.dataset.summary(),
            source=dataset.source,
            labelled=np.count_nonzero(labelled),
            class_mix=dict(zip(card.classes, mix.tolist(), strict=True)),
        ),
        "is_shareable": False,
        "classifier": adapted,
        "ranges": None,
        "signatures": [Signatures.of(lab.dataset.values[labelled], genes)]
        if labelled.any()
        else [],
        "fingerprints": [],
    }


def _telling(centroids: Centroids) -> Mask:
    """Rounding for a shareable form can leave a weight on a gene whose class means are equal."""
    telling: Mask = (centroids.weights > 0) & (np.ptp(centroids.means, axis=0) > 0)
    return telling


def _class_numbers(dataset: Dataset, names: list[str]) -> Ints:
    labels = dataset.labels or [""] * len(dataset.samples)
    numbers = class_numbers(labels, names)
    if unknown := sorted(set(compress(labels, numbers < 0)) - {""}):
        raise DataError(
            f"The model has no class {quote_some(unknown)}; its classes are {quote_some(names)}. "
            f"Match the labels to them with rename_classes, or leave those samples out with "
            f"drop_classes."
        )
    return numbers


def _means(ranks: Floats) -> Floats:
    known = np.maximum(np.count_nonzero(ranks == ranks, axis=0), 1)
    means: Floats = np.nansum(ranks, axis=0, dtype=np.float64) / known
    return means


def _gene_stats(centroids: Centroids) -> GeneStats:
    means, within = centroids.means, centroids.within
    middle, counts = means.mean(axis=0), np.broadcast_to(centroids.counts[:, None], means.shape)
    contrasts = (means - middle) * len(means) / (len(means) - 1)
    return GeneStats(middle, within + means.var(axis=0), within, contrasts, means, counts)


def _influence(centroids: Centroids, contrasts: Floats) -> Floats:
    shares = np.maximum(class_weights(centroids) * contrasts, 0) + 1e-30
    influence: Floats = (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
    return influence


def _familiarity(lab: Lab, folds: list[tuple[Ints, Centroids]]) -> Familiarity:
    """The checks are set on samples that each fold's class means never saw."""
    parts = []
    for test, centroids in folds:
        positions = centroids.place(lab.ranks[test])
        called = centroids.probabilities(positions.log_odds).argmax(axis=1)
        rows, variances = np.arange(len(test)), residuals.gene_variances(centroids.within)
        parts.append(residuals.measure(positions.ranks, rows, called, centroids.means, variances))
    own = residuals.Residuals(*np.concatenate(parts, axis=1))
    return Familiarity.fit(own.size, np.zeros(len(own.size)), own)


def _estimates(
    lab: Lab,
    names: list[str],
    adapted: Classifier,
    folds: list[tuple[Ints, Centroids]],
    tests: Mask,
    unadapted: Ints,
) -> dict[str, Any]:
    """The labelled samples, each called by an adaptation that saw nothing of it."""
    rows, tested = np.flatnonzero(tests), []
    for test, centroids in folds:
        if len(own := test[tests[test]]):
            calls = replace(adapted, centroids=centroids).classify(lab.cohort.values[own])
            baselines = {"unadapted": unadapted[own]}
            tested.append(OuterFold(np.searchsorted(rows, own), calls, baselines, lab.genes, {}))
    dataset = lab.dataset.take(rows)
    labelled = Cohort.of(dataset.values, lab.classes[rows], dataset.groups, dataset.batches)
    return {"folds": len(tested)} | HeldOut(dataset, labelled, names, tested).fields({}, [])

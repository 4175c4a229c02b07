"""Normaliser, PCA and SVM: what calls a sample that is like the training samples."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.predict.calibration import Calibration, in_favour
from lgpsvm.preprocess.harmonise import without_batch
from lgpsvm.preprocess.normalise import Normaliser
from lgpsvm.preprocess.pca import Projection
from lgpsvm.svm.machine import Svm, vote


class Embedding(NamedTuple):
    """Samples on their way to the SVM."""

    values: Floats
    """Normalised, and without their batch's offsets."""
    scores: Floats
    norms: Floats
    """Square norms before PCA."""
    measured: Floats
    """The share of a training sample's square norm that lies in the genes sent."""


@dataclass(frozen=True)
class Pipeline:
    normaliser: Normaliser
    offsets: Floats | None
    """Batches x genes, where the training samples came in several."""
    projection: Projection
    svm: Svm
    calibration: Calibration | None
    """None for recipe paper, whose class is a vote on scores as they are."""

    def embed(self, normalised: Floats) -> Embedding:
        projection = self.projection
        if self.offsets is not None:
            counted = projection.scale > 0
            normalised = without_batch(normalised, self.offsets, projection.centre, counted)
        return Embedding(normalised, *projection.apply(normalised))

    def decide(self, scores: Floats, norms: Floats) -> Floats:
        """Samples x pairs of classes."""
        return self.svm.decide(scores if self.calibration is None else toward_unit(scores, norms))

    def call(self, scores: Floats, norms: Floats) -> tuple[Ints, Floats]:
        """Each sample's class, and samples x classes: probabilities or, without, votes."""
        return from_decisions(self.decide(scores, norms), self.calibration)


def from_decisions(decisions: Floats, calibration: Calibration | None) -> tuple[Ints, Floats]:
    if calibration is not None:
        probabilities = calibration.probabilities(decisions)
        return probabilities.argmax(axis=1), probabilities
    favour = in_favour(decisions)
    classes, margins = vote(decisions, favour.shape[1]), favour.sum(axis=2)
    # Margins order the samples that have equal votes, but the winner always comes out highest.
    votes = (favour > 0).sum(axis=2) + 0.2 * margins / (1 + np.abs(margins))
    votes[np.arange(len(classes)), classes] += 0.5
    return classes, votes


def toward_unit(scores: Floats, norms: Floats) -> Floats:
    """Draws samples toward unit length, so that a noisy one is not an extreme one."""
    drawn: Floats = scores / np.sqrt((1 + norms[:, None]) / 2)
    return drawn

"""The folds on which recipe paper's swarm is scored."""

import numpy as np

from lgpsvm.arrays import Floats, Ints
from lgpsvm.method.cohort import Cohort
from lgpsvm.method.folds import k_folds
from lgpsvm.method.pipeline import Steps
from lgpsvm.svm.search import Fold


def paper_folds(
    values: Floats, classes: Ints, n_classes: int, rng: np.random.Generator
) -> list[Fold]:
    rows = np.arange(len(values))
    steps = Steps(Cohort(values, classes, n_classes, rows, rows), "paper", "none")
    return [steps.fold(split) for split in k_folds(rows, classes, rows, rng)]

"""Everything that can be said of a model without calling a sample. The report draws from this."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from lgpsvm.arrays import Floats
from lgpsvm.options import TrainOptions
from lgpsvm.results.data import DatasetSummary
from lgpsvm.results.estimates import TrainingResult
from lgpsvm.results.fit import Adaptation


@dataclass(frozen=True)
class Overview:
    """A picture of the training samples."""

    samples: list[str]
    labels: list[str]
    scores: Floats
    """Samples x the model's first two components."""
    explained: Floats
    """Those components' shares of the variance."""
    genes: list[str]
    heat: Floats
    """Genes x samples: z-scores of the normalised values."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ModelCard:
    genes: list[str]
    classes: list[str]
    options: TrainOptions
    dataset: DatasetSummary
    source: dict[str, str]
    grouped: bool
    """Whether the data named each sample's patient."""
    checksum: str
    """Of the training data."""
    versions: dict[str, str]
    normalisation: str
    """What is done to each sample's values, in words."""
    result: TrainingResult
    overview: Overview | None
    """None for a shareable or an adapted model."""
    symbols: dict[str, str] = field(default_factory=dict)
    """The symbol of each gene whose id is not one, where it is known."""
    measure: str | None = None
    """Which of its samples' several columns the model was trained on, such as TPM."""
    gene_weights: Floats | None = None
    """Classes x genes: each gene's pull toward a class, negative where it is lower there."""
    adaptation: Adaptation | None = None
    is_shareable: bool = False

    @cached_property
    def identity(self) -> str:
        """A short hash that tells this model from others, wherever its file is copied."""
        parts = (self.options, self.result.search, self.adaptation)
        text = "".join(part.model_dump_json(exclude_defaults=True) for part in parts if part)
        return hashlib.sha256(f"{self.checksum}{text}{self.is_shareable}".encode()).hexdigest()[:12]

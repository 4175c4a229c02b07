"""What a fitted model leans on, and how it came to be."""

from typing import Literal

from pydantic import Field

from lgpsvm.results.data import DatasetSummary
from lgpsvm.results.record import Record


class DrivingGene(Record):
    gene: str
    direction: Literal["up", "down"] = Field(description="In this class, against the others.")
    weight: float = Field(description="Its pull toward the class; the strongest gene has 1.")


class Search(Record):
    """What the swarm did for the final model. Its fitness is not an estimate of accuracy."""

    particles: int
    fitness: list[float] = Field(description="The best fitness after each step; higher is better.")
    parameters: dict[str, float]


class Panel(Record):
    """How the genes of a model with `max_genes` were chosen."""

    genes: dict[str, float] = Field(
        description="The model's genes in the order chosen, each with the share of the folds "
        "that chose it too."
    )
    accuracy_by_size: dict[int, float] = Field(
        description="Held-out balanced accuracy with the first so many genes of each fold."
    )


class OddSample(Record):
    """A training sample that was kept out of the fit."""

    sample: str
    reason: str


class Adaptation(Record):
    """What a model was adapted from, and on."""

    parent: str = Field(description="The `identity` of the model that was adapted.")
    parent_name: str | None
    dataset: DatasetSummary = Field(description="The lab's samples.")
    source: dict[str, str] = Field(description="Their file names and reading options.")
    labelled: int = Field(description="How many of them had a label.")
    class_mix: dict[str, float] = Field(description="Each class's estimated share of them.")

"""What a new sample gets."""

from typing import TYPE_CHECKING

from pydantic import Field

from lgpsvm.results.record import Record

if TYPE_CHECKING:
    import pandas


class Check(Record):
    """One measure of a sample, beside the range in which the model makes a call."""

    name: str
    meaning: str = Field(description="What is measured, in a sentence.")
    value: float
    low: float | None
    high: float | None
    passed: bool


class GeneEvidence(Record):
    gene: str
    symbol: str | None = Field(description="The gene's symbol, where its id is not one.")
    weight: float = Field(
        description="What the gene adds to the log odds of the top class over the runner-up."
    )
    value: float = Field(description="The sample's normalised value.")
    ranges: dict[str, tuple[float, float]] = Field(
        description="For each class, where 90% of its training samples are expected to lie."
    )


class Explanation(Record):
    runner_up: str
    genes_for: list[GeneEvidence] = Field(description="The strongest first.")
    genes_against: list[GeneEvidence]
    checks: list[Check]


class Prediction(Record):
    sample: str
    label: str | None = Field(description="The call, or null when it is withheld.")
    top_class: str
    probabilities: dict[str, float] | None = Field(
        description="Under equal class priors. Null for recipe paper."
    )
    gene_coverage: float = Field(description="The share of the genes' influence that was sent.")
    novelty: float = Field(
        description="Grows with the distance from every training class. "
        "The median training sample has 1."
    )
    reasons: list[str] = Field(description="Why the call is withheld.")
    novelty_percentile: float | None = Field(
        None,
        description="The percentage of the model's held-out samples that were more typical. "
        "Null for a model of format 1.",
    )
    explanation: Explanation | None = Field(None, description="Given with `explain`.")


class Predictions(list[Prediction]):
    """A list of predictions, in the order sent."""

    def to_frame(self) -> "pandas.DataFrame":
        """A data frame indexed by sample, with a `probability_` column for each class."""
        import pandas  # slow to import

        rows = [
            {"label": call.label, "top_class": call.top_class}
            | {f"probability_{name}": each for name, each in (call.probabilities or {}).items()}
            | call.model_dump(include={"gene_coverage", "novelty", "novelty_percentile"})
            | {"reasons": " ".join(call.reasons)}
            for call in self
        ]
        return pandas.DataFrame(rows, pandas.Index([call.sample for call in self], name="sample"))

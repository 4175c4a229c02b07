"""What a shareable model may hold. Whatever is not listed here is left out, a new field too."""

from dataclasses import dataclass
from typing import Any

from lgpsvm.arrays import Floats
from lgpsvm.card import ModelCard
from lgpsvm.predict.classifier import Classifier
from lgpsvm.predict.explain import ClassRanges
from lgpsvm.results.data import DatasetSummary
from lgpsvm.results.estimates import TrainingResult
from lgpsvm.results.fit import Adaptation

_TOTALS = (
    "folds",
    "metrics",
    "chance",
    "per_class",
    "confusion_matrix",
    "calibration",
    "withheld",
    "accuracy_when_called",
    "baselines",
    "driving_genes",
    "search",
)


@dataclass(frozen=True)
class SharedForm:
    """What differs in a model's shareable form. Making and testing it takes the samples, so that
    is done with the model itself, which then carries it along.
    """

    genes: list[str]
    classifier: Classifier
    ranges: ClassRanges | None
    gene_weights: Floats | None
    result: TrainingResult

    def fields(self, card: ModelCard) -> dict[str, Any]:
        """Those of the shareable model, where `card` is the full one."""
        return vars(self) | {
            "classes": card.classes,
            "options": card.options,
            "dataset": _counts(card.dataset),
            "source": {},
            "grouped": card.grouped,
            "checksum": card.checksum,
            "versions": card.versions,
            "normalisation": card.normalisation,
            "overview": None,
            "symbols": {gene: card.symbols[gene] for gene in self.genes if gene in card.symbols},
            "measure": card.measure,
            "adaptation": card.adaptation and _lineage(card.adaptation),
            "is_shareable": True,
        }


def totals(fields: dict[str, Any]) -> TrainingResult:
    """A result of those `fields` that name no sample. A batch may be named after one."""
    kept = {name: fields[name] for name in _TOTALS if name in fields}
    if batches := fields.get("batches"):
        rows = {f"batch {number}": row for number, row in enumerate(batches.rows.values(), 1)}
        kept["batches"] = batches.model_copy(update={"rows": rows})
    return TrainingResult(duplicates=[], **kept)


def _counts(dataset: DatasetSummary) -> DatasetSummary:
    return DatasetSummary(
        samples=dataset.samples, genes=dataset.genes, classes=dataset.classes, notes=[]
    )


def _lineage(adaptation: Adaptation) -> Adaptation:
    return Adaptation(
        parent=adaptation.parent,
        parent_name=adaptation.parent_name,
        dataset=_counts(adaptation.dataset),
        source={},
        labelled=adaptation.labelled,
        class_mix=adaptation.class_mix,
    )

"""A request's data as a reader process sees it: open files, and how to read them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import IO, Any

from lgpsvm.dataset import Dataset
from lgpsvm.io.read import Inspection, inspect_dataset, read_dataset
from lgpsvm.io.records import dataset_from_records
from lgpsvm.io.source import Source
from lgpsvm.limits import Limits
from lgpsvm.options import ReadOptions
from lgpsvm_service.intake.json_body import BODY, large_samples

Files = Mapping[str, IO[bytes]]

_FIRST = 5


@dataclass(frozen=True)
class Upload:
    options: ReadOptions
    limits: Limits
    file_names: dict[str, str]
    """The user's names for the files `data` and `labels`. They only ever appear in text."""

    def read(
        self, files: Files, *, labelled: bool | None, known_genes: list[str] | None = None
    ) -> Dataset:
        if BODY in files:
            genes, samples = large_samples(files[BODY], type(self.options), self.limits)
            return dataset_from_records(
                genes, samples, known_genes=known_genes, labelled=labelled, limits=self.limits
            )
        return read_dataset(**self._arguments(files), labelled=labelled, known_genes=known_genes)

    def inspect(self, files: Files) -> Inspection:
        if BODY not in files:
            return inspect_dataset(**self._arguments(files))
        sent = self.read(files, labelled=None)
        dataset = sent.labelled()
        return Inspection(
            **dataset.summary().model_dump(),
            format="JSON",
            orientation="samples_in_rows",
            label_column="label" if dataset.labels else None,
            label_candidates=["label"] if dataset.labels else [],
            unlabelled=len(sent.samples) - len(dataset.samples),
            first_samples=dataset.samples[:_FIRST],
            first_genes=dataset.genes[:_FIRST],
        )

    def _arguments(self, files: Files) -> dict[str, Any]:
        sources = {part: Source(name, files[part]) for part, name in self.file_names.items()}
        options = self.options.model_dump(include=set(ReadOptions.model_fields), exclude_none=True)
        return {**sources, **options, "limits": self.limits}

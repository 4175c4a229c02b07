"""A request's data as a reader process sees it: one open file, and how to read it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import IO, Any

from lgpsvm.card import ModelCard
from lgpsvm.dataset import Dataset
from lgpsvm.io.inspection import Inspection
from lgpsvm.io.read import inspect_dataset, read_dataset
from lgpsvm.io.records import dataset_from_records, inspect_records
from lgpsvm.io.source import Source
from lgpsvm.limits import Limits
from lgpsvm.options import Options, ReadOptions
from lgpsvm_service.intake.form_parts import FilePart
from lgpsvm_service.intake.json_body import OutlinedBody, mapped
from lgpsvm_service.schemas import only

OpenFiles = Mapping[str, IO[bytes]]

SPOOL = "spool"
"""The name under which a reader gets the temporary file that holds the request."""


def read_json_options(kind: type[Options], limits: Limits, *, files: OpenFiles) -> dict[str, Any]:
    return OutlinedBody(mapped(files[SPOOL]), kind, limits).options()


@dataclass(frozen=True)
class Upload:
    options: Options
    limits: Limits
    parts: list[FilePart]
    """A form's files. With none, the request is JSON."""

    def read(
        self, files: OpenFiles, *, labelled: bool | None, model: ModelCard | None = None
    ) -> Dataset:
        """With a `model`, its genes and measure settle what the data leaves open."""
        how = self._how(model)
        if self.parts:
            return read_dataset(**self._files(files), **how, labelled=labelled)
        return dataset_from_records(**self._json(files), **how, labelled=labelled)

    def inspect(self, files: OpenFiles, model: ModelCard | None) -> Inspection:
        if self.parts:
            return inspect_dataset(**self._files(files), **self._how(model))
        return inspect_records(**self._json(files), **self._how(model))

    def sources(self, files: OpenFiles, field: str) -> list[Source]:
        parts = (part for part in self.parts if part.field == field)
        return [Source(part.name or field, part.open(files[SPOOL])) for part in parts]

    def _how(self, model: ModelCard | None) -> dict[str, Any]:
        known = {"known_genes": model.genes, "preferred_measure": model.measure} if model else {}
        return {"limits": self.limits, **known}

    def _files(self, files: OpenFiles) -> dict[str, Any]:
        return {
            "data": self.sources(files, "data"),
            "labels": self.sources(files, "labels") or None,
            "gene_map": next(iter(self.sources(files, "gene_map")), None),
            **only(ReadOptions, self.options).model_dump(),
        }

    def _json(self, files: OpenFiles) -> dict[str, Any]:
        body = OutlinedBody(mapped(files[SPOOL]), type(self.options), self.limits)
        options = only(ReadOptions, self.options)
        return {"genes": body.genes(), "samples": body.samples(), "options": options}

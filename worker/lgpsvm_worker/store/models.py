"""Stored models: add, find, list and delete. A model's file is written once."""

import logging
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import Connection, delete, func, insert, select, update

import lgpsvm
from lgpsvm.errors import BundleError, quote_some
from lgpsvm.options import TrainOptions
from lgpsvm_worker.failures import NotFoundError, SeveralModelsError, damaged_model, no_such_model
from lgpsvm_worker.store.database import AnyRow, Database
from lgpsvm_worker.store.files import DataDirectory, publish
from lgpsvm_worker.store.pointers import POINTERS, Names, find_model
from lgpsvm_worker.store.tables import jobs, models, name_moves
from lgpsvm_worker.summaries import ModelFacts, ModelSummary, Naming, Origin

log = logging.getLogger(__name__)

_SUMMARIES = select(*(column for column in models.c if column.name in ModelSummary.model_fields))
_NEWEST_FIRST = models.c.number.desc()


class Models:
    def __init__(self, database: Database, files: DataDirectory, names: Names) -> None:
        self._database = database
        self._files = files
        self._names = names

    def add(
        self,
        model_id: str,
        draft: Path,
        facts: ModelFacts,
        *,
        origin: Origin,
        name: str | None = None,
        parent_id: str | None = None,
    ) -> ModelSummary:
        """Stores a model that no job made. `draft` is its bundle, in `model_id`'s workspace."""
        TrainOptions.checked(name=name)
        publish(draft, self._files.bundle(model_id))
        with self._database.transaction() as connection:
            if facts.adaptation and not parent_id:  # An imported model's parent may be here too.
                parent = select(models.c.id).where(models.c.identity == facts.adaptation.parent)
                parent_id = connection.scalar(parent.order_by(_NEWEST_FIRST).limit(1))
            self.record(connection, model_id, facts, origin, name, parent_id=parent_id)
        return self.get(model_id)

    def record(
        self,
        connection: Connection,
        model_id: str,
        facts: ModelFacts,
        origin: Origin,
        name: str | None,
        **lineage: str | None,
    ) -> Naming | None:
        """Writes the row of a model whose bundle is in place, and offers it the name."""
        naming = self._names.offer(connection, name, model_id, facts, origin) if name else None
        connection.execute(
            insert(models).values(
                id=model_id,
                name=name,
                origin=origin,
                naming=naming and naming.model_dump(),
                created_at=self._database.now,
                file_size=self._files.bundle(model_id).stat().st_size,
                **lineage,
                **facts.model_dump(),
            )
        )
        return naming

    def get(self, wanted: str) -> ModelSummary:
        """By id, name or identity."""
        if rows := self._database.rows(_SUMMARIES.where(models.c.id == self.resolve(wanted))):
            return self._summaries(rows)[0]
        raise no_such_model(wanted)

    def resolve(self, wanted: str | None) -> str:
        """The id for an id, a name or an identity, or for nothing (the only model)."""
        return self._only_one() if wanted is None else find_model(self._database.rows, wanted)

    def page(self, limit: int, offset: int) -> tuple[list[ModelSummary], int]:
        rows, total = self._database.page(_SUMMARIES.order_by(_NEWEST_FIRST), limit, offset)
        return self._summaries(rows), total

    def count(self) -> int:
        return int(self._database.rows(select(func.count()).select_from(models))[0][0])

    def open(self, model_id: str) -> BinaryIO:
        """The model's whole bundle, which stays readable if the model is deleted meanwhile."""
        try:
            file = self._files.bundle(model_id).open("rb")
        except FileNotFoundError:
            self.resolve(model_id)
            self._files.check()
            raise damaged_model(model_id) from None
        try:
            rows = self._database.rows(select(models.c.file_size).where(models.c.id == model_id))
            if not rows:
                raise no_such_model(model_id)
            if rows[0].file_size != os.fstat(file.fileno()).st_size:
                raise damaged_model(model_id)
        except BaseException:
            file.close()
            raise
        return file

    def delete(self, wanted: str) -> str:
        """Returns the id of the model that was deleted."""
        model_id = self.resolve(wanted)

        def forget() -> None:
            with self._files.workspace(model_id), self._database.transaction() as connection:
                self._names.release(connection, find_model(connection.execute, model_id))
                connection.execute(delete(models).where(models.c.id == model_id))

        self._files.even_if_full(forget, self._files.bundle(model_id))
        return model_id

    def describe_old(self) -> None:
        """Completes the rows of format 1 from their models' files."""
        undescribed = select(models.c.id).where(models.c.identity.is_(None))
        for (model_id,) in self._database.rows(undescribed):
            path = self._files.bundle(model_id)
            try:
                facts, size = ModelFacts.of(lgpsvm.load_model(path)), path.stat().st_size
            except (BundleError, OSError):
                log.warning("model %s: its file is damaged or missing", model_id)
                continue
            of_job = update(jobs).where(jobs.c.model_id == model_id)
            self._database.rows(of_job.values(source=facts.source))
            of_model = update(models).where(models.c.id == model_id)
            self._database.rows(of_model.values(file_size=size, **facts.model_dump()))

    def _summaries(self, rows: Sequence[AnyRow]) -> list[ModelSummary]:
        names = defaultdict(list)
        pointers = POINTERS.where(name_moves.c.model_id.in_([row.id for row in rows]))
        for name, model_id in self._database.rows(pointers):
            names[model_id].append(name)
        return [ModelSummary(**row._asdict(), names=sorted(names[row.id])) for row in rows]

    def _only_one(self) -> str:
        rows = self._database.rows(select(models.c.id).limit(2))
        if not rows:
            raise NotFoundError("There is no model yet. Train one with POST /train.", "no_model")
        if len(rows) > 1:
            newest = [(each.names or [each.id])[0] for each in self.page(3, 0)[0]]
            raise SeveralModelsError(
                "There are several models, so set the option model to an id or a name, "
                f"such as {quote_some(newest)}. GET /models lists them."
            )
        return str(rows[0].id)

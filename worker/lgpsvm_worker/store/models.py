"""Trained models: find, list and delete. A model is written once, by the run that made it."""

from sqlalchemy import delete, func, select

from lgpsvm.errors import DataError, quote, quote_some
from lgpsvm_worker.errors import NotFoundError
from lgpsvm_worker.records import ModelSummary
from lgpsvm_worker.store.database import Database
from lgpsvm_worker.store.files import Files
from lgpsvm_worker.store.tables import is_id, models

_NEWEST_FIRST = models.c.number.desc()


class Models:
    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files

    def get(self, model_id: str) -> ModelSummary:
        query = select(models).where(models.c.id == model_id)
        if is_id(model_id) and (rows := self._database.rows(query)):
            return ModelSummary.model_validate(rows[0]._asdict())
        raise no_such_model(model_id)

    def resolve(self, wanted: str | None) -> str:
        """The id for an id, for a name (its newest model), or for nothing (the only model)."""
        if wanted is None:
            return self._only_one()
        has_id = models.c.id == wanted
        query = select(models.c.id).where(has_id | (models.c.name == wanted))
        if rows := self._database.rows(query.order_by(has_id.desc(), _NEWEST_FIRST).limit(1)):
            return str(rows[0].id)
        raise no_such_model(wanted)

    def page(self, limit: int, offset: int) -> tuple[list[ModelSummary], int]:
        rows, total = self._database.page(select(models).order_by(_NEWEST_FIRST), limit, offset)
        return [ModelSummary.model_validate(row._asdict()) for row in rows], total

    def count(self) -> int:
        return int(self._database.rows(select(func.count()).select_from(models))[0][0])

    def delete(self, model_id: str) -> None:
        with self._files.workspace(self.get(model_id).id):
            self._database.rows(delete(models).where(models.c.id == model_id))

    def _only_one(self) -> str:
        query = select(models.c.id, models.c.name).order_by(_NEWEST_FIRST).limit(3)
        rows = self._database.rows(query)
        if not rows:
            raise NotFoundError("There is no model yet. Train one with POST /train.")
        if len(rows) > 1:
            newest = list(dict.fromkeys(row.name or row.id for row in rows))
            raise DataError(
                "There are several models, so set the option model to an id or a name, "
                f"such as {quote_some(newest)}. GET /models lists them."
            )
        return str(rows[0].id)


def no_such_model(wanted: str) -> NotFoundError:
    return NotFoundError(f"There is no model {quote(wanted)}. GET /models lists them.")

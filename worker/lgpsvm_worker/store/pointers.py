"""Names, each a pointer to a model. Every move is a row, and a name's newest row is where it is."""

import json
from collections import defaultdict
from urllib.parse import quote as quote_in_url

from sqlalchemy import Connection, delete, func, insert, select

from lgpsvm.errors import quote
from lgpsvm.options import TrainOptions
from lgpsvm_worker.failures import NotFoundError, no_such_model
from lgpsvm_worker.store.database import Database, Execute
from lgpsvm_worker.store.name_rule import objection
from lgpsvm_worker.store.tables import is_id, models, name_moves
from lgpsvm_worker.summaries import Cause, ModelFacts, Move, Name, Naming

_each = name_moves.alias()
_NEWEST_OF_NAME = select(func.max(_each.c.number)).where(_each.c.name == name_moves.c.name)
POINTERS = select(name_moves.c.name, name_moves.c.model_id).where(
    name_moves.c.number == _NEWEST_OF_NAME.scalar_subquery()
)


class Names:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Name]:
        """In alphabetical order."""
        moves = defaultdict(list)
        for row in self._database.rows(select(name_moves).order_by(name_moves.c.number.desc())):
            moves[row.name].append(Move.model_validate(row._asdict()))
        return [_name(name, moves[name]) for name in sorted(moves)]

    def get(self, name: str) -> Name:
        query = select(name_moves).where(name_moves.c.name == name)
        if rows := self._database.rows(query.order_by(name_moves.c.number.desc())):
            return _name(name, [Move.model_validate(row._asdict()) for row in rows])
        raise NotFoundError(f"There is no name {quote(name)}. GET /names lists them.", "no_name")

    def point(self, name: str, wanted: str) -> Name:
        """Promotes or rolls back. This is the user's own choice, so no rule applies."""
        TrainOptions.checked(name=name)
        with self._database.transaction() as connection:
            model_id = find_model(connection.execute, wanted)
            if _holder(connection, name) != model_id:
                self._move(connection, name, model_id, "promoted")
        return self.get(name)

    def delete(self, name: str) -> None:
        """Forgets the name and its history. Its models stay."""
        self.get(name)
        self._database.rows(delete(name_moves).where(name_moves.c.name == name))

    def offer(
        self, connection: Connection, name: str, model_id: str, facts: ModelFacts, cause: Cause
    ) -> Naming:
        """Gives the name to a new model, if it is free or the rule allows it."""
        holder = _holder(connection, name)
        old = _facts(connection, holder) if holder else None
        if holder and old and (reason := objection(old, facts)):
            return Naming(
                name=name,
                moved=False,
                model_id=holder,
                message=f"The name {quote(name)} stays with model {holder}. "
                f"The new model did not take it because {reason}.",
                remedy=f"To move it anyway, send PUT /names/{quote_in_url(name, safe='')} "
                f"with {json.dumps({'model_id': model_id})}.",
            )
        self._move(connection, name, model_id, cause)
        before = f", and no longer at model {holder}" if holder else ""
        message = f"The name {quote(name)} points at the new model{before}."
        return Naming(name=name, moved=True, model_id=model_id, message=message, remedy=None)

    def release(self, connection: Connection, model_id: str) -> None:
        """Before a model is deleted, each of its names goes back to an older model, or to none."""
        leaving = _facts(connection, model_id)
        number = select(models.c.number).where(models.c.id == model_id).scalar_subquery()
        for name, _ in connection.execute(POINTERS.where(name_moves.c.model_id == model_id)).all():
            older = connection.scalars(
                select(models.c.id)
                .join(name_moves, name_moves.c.model_id == models.c.id)
                .where(name_moves.c.name == name, models.c.number < number)
                .order_by(name_moves.c.number.desc())
            ).first()
            facts = _facts(connection, older) if older else None
            if facts and not (leaving and objection(leaving, facts)):
                self._move(connection, name, older, "fallback")
            else:
                self._move(connection, name, None, "deleted")

    def _move(self, connection: Connection, name: str, model_id: str | None, cause: Cause) -> None:
        values = {"name": name, "model_id": model_id, "cause": cause, "at": self._database.now}
        connection.execute(insert(name_moves).values(values))


def find_model(execute: Execute, wanted: str) -> str:
    """The id of the model with this id, or else this name, or else this identity."""
    if is_id(wanted):
        for row in execute(select(models.c.id).where(models.c.id == wanted)):
            return str(row.id)
    for _, model_id in execute(POINTERS.where(name_moves.c.name == wanted)):
        if model_id is None:
            raise NotFoundError(
                f"The model named {quote(wanted)} was deleted. "
                "Point the name at another with PUT /names/{name}.",
                "no_model",
            )
        return str(model_id)
    if wanted.isascii() and wanted.isalnum():
        copies = select(models.c.id).where(models.c.identity == wanted)
        for row in execute(copies.order_by(models.c.number.desc()).limit(1)):
            return str(row.id)
    raise no_such_model(wanted)


def _name(name: str, history: list[Move]) -> Name:
    return Name(name=name, model_id=history[0].model_id, history=history)


def _holder(connection: Connection, name: str) -> str | None:
    pointer = connection.execute(POINTERS.where(name_moves.c.name == name)).first()
    return pointer.model_id if pointer else None


def _facts(connection: Connection, model_id: str) -> ModelFacts | None:
    """None for a format 1 model whose file has never been readable."""
    row = connection.execute(select(models).where(models.c.id == model_id)).one()
    return ModelFacts.model_validate(row._asdict()) if row.identity else None

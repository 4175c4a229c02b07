"""Which model a request means, and the models in memory. Used from the event loop only."""

import asyncio
from collections import OrderedDict
from pathlib import Path

from fastapi.concurrency import run_in_threadpool

from lgpsvm.model import Model
from lgpsvm_service.stored_model import load_stored, try_out
from lgpsvm_worker.store import Store

# `Model.nbytes` is only an estimate.
_MAX_MODELS = 16


class ModelCache:
    def __init__(self, store: Store, max_bytes: int) -> None:
        self._store = store
        self._max_bytes = max_bytes
        self._models: OrderedDict[str, Model] = OrderedDict()
        self._loading = asyncio.Lock()
        self._ids: dict[str | None, str] = {}
        self._ids_version: int | None = None

    async def resolve(self, wanted: str | None) -> str:
        """As `Models.resolve`, without a query while nobody has written to the database.

        So a model that another replica deleted or superseded is noticed by the very next request.
        """
        version = self._store.database.version()
        if version is None or version != self._ids_version:
            self._ids, self._ids_version = {}, version
        ids = self._ids
        if wanted not in ids:
            ids[wanted] = await run_in_threadpool(self._store.models.resolve, wanted)
        return ids[wanted]

    async def get(self, model_id: str) -> Model:
        if model_id not in self._models:
            async with self._loading:
                if model_id not in self._models:
                    path = await self.bundle(model_id)
                    self._add(model_id, await run_in_threadpool(_load_warm, path))
        self._models.move_to_end(model_id)
        return self._models[model_id]

    async def bundle(self, model_id: str) -> Path:
        """The model's file, for a reader. If it is missing or cut short, the error says so."""
        (await run_in_threadpool(self._store.models.open, model_id)).close()
        return self._store.files.bundle(model_id)

    def forget(self, model_id: str) -> None:
        self._models.pop(model_id, None)

    def _add(self, model_id: str, model: Model) -> None:
        models = self._models
        models[model_id] = model
        while len(models) > 1 and (
            len(models) > _MAX_MODELS
            or sum(kept.nbytes for kept in models.values()) > self._max_bytes
        ):
            models.popitem(last=False)


def _load_warm(path: Path) -> Model:
    """The first prediction loads compiled code, which must not happen on the event loop."""
    model = load_stored(path)
    try_out(model)
    return model

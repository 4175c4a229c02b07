"""Names, each of which points at one model and remembers the ones before."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool

from lgpsvm.options import NameOption
from lgpsvm_service.backend import BackendDep
from lgpsvm_service.http.openapi import options_body
from lgpsvm_service.routes.common import strict_router
from lgpsvm_service.routes.receiving import receive_options
from lgpsvm_service.schemas import NameList, NameTarget
from lgpsvm_worker.summaries import Name

router = strict_router("Names")


async def _valid(name: str) -> str:
    return str(NameOption.checked(name=unquote(name)).name)


ValidName = Annotated[str, Depends(_valid)]


@router.get("/names")
def list_names(backend: BackendDep) -> NameList:
    """Every name, with the model that it means and its history."""
    return NameList(names=backend.store.names.all())


@router.get("/names/{name}")
def get_name(valid: ValidName, backend: BackendDep) -> Name:
    """One name, with the model that it means and its history."""
    return backend.store.names.get(valid)


@router.put("/names/{name}", openapi_extra=options_body(NameTarget))
async def point_name(valid: ValidName, request: Request, backend: BackendDep) -> Name:
    """Points the name at a model, to promote it or to roll back. A new name is created."""
    target = await receive_options(request, NameTarget)
    return await run_in_threadpool(backend.store.names.point, valid, target.model_id)


@router.delete("/names/{name}", status_code=204)
def delete_name(valid: ValidName, backend: BackendDep) -> None:
    """Forgets the name and its history. Its models stay."""
    backend.store.names.delete(valid)

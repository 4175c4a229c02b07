"""Parameters and answers that several routes share."""

from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from pydantic import BaseModel

from lgpsvm.options import unknown_option
from lgpsvm_service.backend import BackendDep
from lgpsvm_service.http.accept import HTML
from lgpsvm_worker.summaries import ModelSummary

_PAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'"

Limit = Annotated[int, Query(ge=1, le=1000, description="The most entries to return.")]
Offset = Annotated[int, Query(ge=0, le=10**9, description="How many of the newest to skip.")]


def _find(
    id: Annotated[str, Path(description="The model's id, name or identity.")], backend: BackendDep
) -> ModelSummary:
    return backend.store.models.get(unquote(id))


Found = Annotated[ModelSummary, Depends(_find)]


async def _refuse_unknown_query(request: Request) -> None:
    known = [field.alias for field in request.scope["route"].dependant.query_params]
    for name in request.query_params:
        if name not in known:
            raise unknown_option(name, known)


def strict_router(tag: str) -> APIRouter:
    """For routes without a body. A misspelt query option is an error there too."""
    return APIRouter(tags=[tag], dependencies=[Depends(_refuse_unknown_query)])


def as_json(
    record: BaseModel, status: int = 200, headers: dict[str, str] | None = None
) -> Response:
    """Serialises in the caller's thread. FastAPI would do it on the event loop."""
    return Response(record.model_dump_json(), status, headers, "application/json")


def model_headers(model_id: str, identity: str | None) -> dict[str, str]:
    """They say which model answered, whatever the form of the answer."""
    return {"Lgpsvm-Model-Id": model_id, "Lgpsvm-Model-Identity": identity or ""}


def model_answer(content: bytes, media_type: str, model_id: str, identity: str | None) -> Response:
    headers = model_headers(model_id, identity)
    if media_type == HTML:
        headers["Content-Security-Policy"] = _PAGE_POLICY
    return Response(content, 200, headers, media_type)


def also_as(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """Declares the other forms that a route's answer can take."""
    return {200: {"content": {each: {"schema": {"type": "string"}} for each in media_types}}}


class CsvResponse(Response):
    media_type = "text/csv"


def attachment(file_name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{file_name}"'}

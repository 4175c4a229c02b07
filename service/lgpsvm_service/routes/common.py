"""Parameters and answers that several routes share."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel

from lgpsvm_service.validation import unknown_option

Limit = Annotated[int, Query(ge=1, le=1000, description="The most entries to return.")]
Offset = Annotated[int, Query(ge=0, le=10**9, description="How many of the newest to skip.")]


async def _refuse_unknown_query(request: Request) -> None:
    known = [field.alias for field in request.scope["route"].dependant.query_params]
    for name in request.query_params:
        if name not in known:
            raise unknown_option(name, known)


def strict_router(tag: str) -> APIRouter:
    """For routes without a body. A misspelt query option is an error there too."""
    return APIRouter(tags=[tag], dependencies=[Depends(_refuse_unknown_query)])


def as_json(record: BaseModel) -> Response:
    """Serialises in the caller's thread. FastAPI would do it on the event loop."""
    return Response(record.model_dump_json(), media_type="application/json")


class CsvResponse(Response):
    media_type = "text/csv"


def attachment(file_name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{file_name}"'}

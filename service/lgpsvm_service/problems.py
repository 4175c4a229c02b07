"""Every error leaves as RFC 9457 `application/problem+json`."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from lgpsvm.errors import LgpsvmError
from lgpsvm_service.schemas import Problem
from lgpsvm_service.validation import explain
from lgpsvm_worker.errors import (
    DISK_FULL,
    ConflictError,
    NotFoundError,
    QueueFullError,
    is_disk_full,
)
from lgpsvm_worker.logs import without_data

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
_RETRY_SOON = {"Retry-After": "10"}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    detail = detail.encode(errors="replace").decode()
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


def problem_for(error: Exception) -> Response:
    match error:
        case NotFoundError():
            return problem(404, str(error))
        case ConflictError():
            return problem(409, str(error))
        case QueueFullError():
            return problem(429, str(error), _RETRY_SOON)
        case LgpsvmError():
            return problem(422, str(error))
        case RequestValidationError():
            first = error.errors()[0]
            return problem(422, explain(first, first["loc"][1:]))
        case HTTPException(detail="Not Found" | "Method Not Allowed"):
            detail = "No route has this method and path. /docs lists them."
            return problem(error.status_code, detail, error.headers)
        case HTTPException():
            return problem(error.status_code, error.detail, error.headers)
        case ClientDisconnect():
            return problem(400, "The connection closed before the answer was ready.")
        case MemoryError():
            return problem(
                413, "The server has too little memory for this data. Send less at once."
            )
        case _ if is_disk_full(error):
            return problem(507, DISK_FULL)
        case OperationalError() | PoolTimeoutError():
            return problem(503, "The database is not answering. Try again shortly.", _RETRY_SOON)
    log.error("A request failed with %s", without_data(error))
    return problem(500, "The server failed unexpectedly. Its log has the details.")


def replace_default_handlers(app: FastAPI) -> None:
    """FastAPI would answer these two in its own format. `Gate` catches all the rest."""

    async def handle(_request: Request, error: Exception) -> Response:
        return problem_for(error)

    app.add_exception_handler(HTTPException, handle)
    app.add_exception_handler(RequestValidationError, handle)

"""Every error leaves as RFC 9457 `application/problem+json`, with a code that programs can test."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from lgpsvm.errors import BundleError, LgpsvmError, LimitError
from lgpsvm.options import OptionError, bad_option
from lgpsvm_service.schemas import ProblemDetails
from lgpsvm_worker.failures import (
    DISK_FULL,
    ConflictError,
    NotFoundError,
    QueueFullError,
    StorageError,
    is_disk_full,
)
from lgpsvm_worker.logs import without_data

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
_RETRY_SOON = {"Retry-After": "10"}

# The status and code of each kind of error, narrowest first. An error may carry its own code.
_ANSWERS = {
    StorageError: (500, "storage_down"),
    NotFoundError: (404, "not_found"),
    ConflictError: (409, "conflict"),
    QueueFullError: (429, "queue_full"),
    OptionError: (422, "option"),
    LimitError: (422, "limit"),
    BundleError: (422, "bundle"),
    LgpsvmError: (422, "data"),
}
_HTTP_CODES = {
    401: "key",
    403: "not_local",
    404: "no_route",
    405: "no_route",
    408: "upload_stalled",
    413: "too_large",
}


def problem_for(error: Exception) -> Response:
    match error:
        case LgpsvmError():
            status, code = next(pair for kind, pair in _ANSWERS.items() if isinstance(error, kind))
            code, option = getattr(error, "code", None) or code, getattr(error, "option", None)
            return _problem(
                status, code, str(error), _RETRY_SOON if status == 429 else None, option
            )
        case RequestValidationError():
            first = error.errors()[0]
            return problem_for(bad_option(str(first["loc"][1]), first["msg"]))
        case HTTPException():
            code, detail = _HTTP_CODES.get(error.status_code, "bad_request"), error.detail
            if code == "no_route":
                detail = "No route has this method and path. /docs lists them."
            return _problem(error.status_code, code, detail, error.headers)
        case ClientDisconnect():
            detail = "The connection closed before the answer was ready."
            return _problem(400, "bad_request", detail)
        case MemoryError():
            detail = "The server has too little memory for this data. Send less at once."
            return _problem(413, "too_large", detail)
        case _ if is_disk_full(error):
            return _problem(507, "disk_full", DISK_FULL)
        case OperationalError() | PoolTimeoutError():
            detail = "The database is not answering. Try again shortly."
            return _problem(503, "database_down", detail, _RETRY_SOON)
    log.error("A request failed with %s", without_data(error))
    return _problem(500, "internal", "The server failed unexpectedly. Its log has the details.")


def _problem(
    status: int,
    code: str,
    detail: str,
    headers: Mapping[str, str] | None = None,
    option: str | None = None,
) -> Response:
    body = ProblemDetails(
        title=HTTPStatus(status).phrase,
        status=status,
        detail=detail.encode(errors="replace").decode(),
        code=code,
        option=option,
    )
    return Response(body.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)


def replace_default_handlers(app: FastAPI) -> None:
    """FastAPI would answer these two in its own format. `Gate` catches all the rest."""

    async def handle(_request: Request, error: Exception) -> Response:
        return problem_for(error)

    app.add_exception_handler(HTTPException, handle)
    app.add_exception_handler(RequestValidationError, handle)

"""Receives a multipart or JSON request into nameless temporary files, and checks its options."""

import tempfile
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from lgpsvm.errors import DataError, quote
from lgpsvm.options import ReadOptions
from lgpsvm_service.backend import backend_of
from lgpsvm_service.intake.json_body import BODY, large_options
from lgpsvm_service.intake.upload import Upload
from lgpsvm_service.validation import validate_options

FieldsT = TypeVar("FieldsT", bound=ReadOptions)

_FILE_PARTS = ("data", "labels")
_JSON_LAYOUT = {"label_column": "label", "group_column": "group", "orientation": "samples_in_rows"}
_WRITE_BYTES = 2**20


@dataclass(frozen=True)
class Received(Generic[FieldsT]):
    options: FieldsT
    upload: Upload
    files: dict[str, int]
    """File descriptors, to be passed to a reader."""


def is_json(request: Request) -> bool:
    return _media_type(request) == "application/json"


@asynccontextmanager
async def receive(request: Request, kind: type[FieldsT]) -> AsyncIterator[Received[FieldsT]]:
    backend = backend_of(request)
    async with AsyncExitStack() as stack:
        names: dict[str, str] = {}
        if is_json(request):
            files = {BODY: await _spool(request, stack)}
            given = await backend.readers.run(request, large_options, kind, files=files)
            options = json_options(request, kind, given)
        elif _media_type(request) == "multipart/form-data":
            form = await stack.enter_async_context(request.form(max_files=4, max_fields=50))
            parts = _file_parts(form.multi_items())
            names = {part: file.filename or part for part, file in parts.items()}
            files = {part: _descriptor(file) for part, file in parts.items()}
            fields = [
                (name, value) for name, value in form.multi_items() if name not in _FILE_PARTS
            ]
            options = _options(request, kind, fields)
        else:
            raise HTTPException(
                415,
                "Send multipart/form-data with the file in the field data (curl -F data=@FILE), "
                "or JSON with the header Content-Type: application/json.",
            )
        yield Received(options, Upload(options, backend.limits, names), files)


def json_options(request: Request, kind: type[FieldsT], given: Mapping[str, Any]) -> FieldsT:
    options = _options(request, kind, given.items())
    for name, value in _JSON_LAYOUT.items():
        if getattr(options, name) not in (None, value):
            raise DataError(
                f"{name} is for files. In JSON, each sample has its own label, group and values."
            )
    return options


def _options(request: Request, kind: type[FieldsT], fields: Iterable[tuple[str, Any]]) -> FieldsT:
    """Options may be in the body or the query. An empty one, as forms send, is not set."""
    query = request.query_params.multi_items() if request.scope["query_string"] else []
    values: dict[str, Any] = {}
    for name, value in (*fields, *query):
        if name in kind.model_fields and value in ("", None):
            continue
        if values.setdefault(name, value) != value:
            raise DataError(f"The option {quote(name)} has two different values. Send one.")
    return validate_options(kind, values)


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def _spool(request: Request, stack: AsyncExitStack) -> int:
    file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    pending = bytearray()
    async for chunk in request.stream():
        pending += chunk
        if len(pending) >= _WRITE_BYTES:
            await run_in_threadpool(file.write, pending)
            pending.clear()
    file.write(pending)
    file.flush()
    return file.fileno()


def _file_parts(items: Iterable[tuple[str, UploadFile | str]]) -> dict[str, UploadFile]:
    parts: dict[str, UploadFile] = {}
    for name, value in items:
        if isinstance(value, str):
            if name in _FILE_PARTS and value:
                raise DataError(f"{name} must be a file, not text. With curl: -F {name}=@FILE.")
        elif name not in _FILE_PARTS:
            raise DataError(f"Unknown file field {quote(name)}. The files are data and labels.")
        elif name in parts:
            raise DataError(f"There are two files in the field {name}. Send one.")
        elif value.filename or value.size:  # A browser sends an unused file input as neither.
            parts[name] = value
    if "data" not in parts:
        raise DataError("There is no file in the field data. With curl: -F data=@FILE.")
    return parts


def _descriptor(upload: UploadFile) -> int:
    descriptor = upload.file.fileno()  # This moves a small upload from memory to disk.
    upload.file.flush()
    return descriptor

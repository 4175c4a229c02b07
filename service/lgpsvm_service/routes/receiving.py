"""Receives a multipart or JSON request into a nameless temporary file, and checks its options."""

import tempfile
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, Generic

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from lgpsvm.errors import DataError, quote
from lgpsvm.options import bad_option
from lgpsvm_service.backend import backend_of
from lgpsvm_service.intake.form_parts import FilePart, FormWriter
from lgpsvm_service.intake.json_body import OutlinedBody
from lgpsvm_service.intake.upload import SPOOL, Upload, read_json_options
from lgpsvm_service.schemas import BUNDLE_FILES, DATA_FILES, FileFields, OptionsT

# What the options that describe a file's layout may say about JSON, which has only one.
_JSON_LAYOUT = {
    "label_column": ("label", "none"),
    "group_column": ("group", "none"),
    "batch_column": ("batch", "none"),
    "orientation": ("samples_in_rows",),
    "measure": ("ct",),
    "keep_columns": (),
    "drop_columns": (),
}
_WRITE_BYTES = 2**21
_MAX_OPTIONS_BYTES = 2**16


@dataclass(frozen=True)
class Received(Generic[OptionsT]):
    options: OptionsT
    upload: Upload
    files: dict[str, int]
    """The descriptor of the temporary file, to be passed to a reader."""


def is_json(request: Request) -> bool:
    return _media_type(request) == "application/json"


@asynccontextmanager
async def receive(
    request: Request, kind: type[OptionsT], expected: FileFields = DATA_FILES
) -> AsyncIterator[Received[OptionsT]]:
    """The request's data, and its options of `kind`. A form has the `expected` files."""
    backend, parts = backend_of(request), []
    with tempfile.TemporaryFile() as spool:
        files = {SPOOL: spool.fileno()}
        if _media_type(request) == "multipart/form-data":
            form = FormWriter(request.headers["content-type"], spool)
            await _pour(request, form.write)
            spool.flush()
            fields = form.fields()
            parts = _checked_files(form.files, fields, expected)
            options = _options(request, kind, [each for each in fields if each[0] not in expected])
        elif is_json(request) and expected is not BUNDLE_FILES:
            await _pour(request, spool.write)
            spool.flush()
            given = await backend.readers.run(
                request, read_json_options, kind, backend.limits, files=files
            )
            options = json_options(request, kind, given)
        else:
            first = next(iter(expected))
            json = "" if expected is BUNDLE_FILES else ", or JSON as Content-Type: application/json"
            raise HTTPException(
                415,
                f"Send multipart/form-data with the file in the field {first} "
                f"(curl -F {first}=@FILE){json}.",
            )
        yield Received(options, Upload(options, backend.limits, parts), files)


@asynccontextmanager
async def receive_json(request: Request) -> AsyncIterator[dict[str, int]]:
    """A JSON body that holds no expression data, as a file for a reader."""
    if not is_json(request):
        raise HTTPException(415, "Send JSON, with the header Content-Type: application/json.")
    with tempfile.TemporaryFile() as spool:
        await _pour(request, spool.write)
        spool.flush()
        yield {SPOOL: spool.fileno()}


async def receive_options(request: Request, kind: type[OptionsT]) -> OptionsT:
    """A JSON body of options alone. It is read whatever its type, since `curl -d` names another."""
    text = b""
    async for piece in request.stream():
        text += piece
        if len(text) > _MAX_OPTIONS_BYTES:
            raise HTTPException(413, f"This route takes at most {_MAX_OPTIONS_BYTES:,} bytes.")
    return kind.checked(**OutlinedBody(text, kind, backend_of(request).limits).options())


def json_options(request: Request, kind: type[OptionsT], given: Mapping[str, Any]) -> OptionsT:
    options = _options(request, kind, given.items())
    for name in options.model_fields_set & _JSON_LAYOUT.keys():
        value = getattr(options, name)
        if value and str(value).strip().casefold() not in _JSON_LAYOUT[name]:
            raise bad_option(
                name, "it is for files. In JSON, each sample has its own label, group and values"
            )
    return options


def _options(request: Request, kind: type[OptionsT], fields: Iterable[tuple[str, Any]]) -> OptionsT:
    """Options may be in the body or the query. An empty one, as forms send, is not set."""
    query = request.query_params.multi_items() if request.scope["query_string"] else []
    values: dict[str, Any] = {}
    for name, value in (*fields, *query):
        if value in ("", None) and name in kind.model_fields:
            continue
        earlier = values.get(name)
        if earlier is None or earlier == value:
            values[name] = value
        elif kind.is_list(name) and isinstance(earlier, str):
            values[name] = f"{earlier},{value}"
        elif name in kind.model_fields:
            raise bad_option(name, "it has two different values. Send one")
    return kind.checked(**values)


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def _pour(request: Request, write: Callable[[bytes], object]) -> None:
    """Writes the body. A slow disk must not hold up the event loop, so bulk goes to a thread."""
    pending: list[bytes] = []
    size = 0

    def write_pending() -> None:
        for piece in pending:
            write(piece)
        pending.clear()

    async for piece in request.stream():
        pending.append(piece)
        size += len(piece)
        if size >= _WRITE_BYTES:
            await run_in_threadpool(write_pending)
            size = 0
    write_pending()


def _checked_files(
    files: list[FilePart], fields: list[tuple[str, str]], expected: FileFields
) -> list[FilePart]:
    for name, text in fields:
        if name in expected and text:
            raise DataError(f"{name} must be a file, not text. With curl: -F {name}=@FILE.")
    for part in files:
        if part.field not in expected:
            raise DataError(
                f"Unknown file field {quote(part.field)}. The files here are {', '.join(expected)}."
            )
    # A browser sends an unused file input with neither a name nor content.
    parts = [part for part in files if part.name or part.size]
    for name, field in expected.items():
        count = sum(part.field == name for part in parts)
        if field.is_required and not count:
            raise DataError(f"There is no file in the field {name}. With curl: -F {name}=@FILE.")
        if count > 1 and not field.repeats:
            raise DataError(f"There are {count:,} files in the field {name}. Send one.")
    return parts

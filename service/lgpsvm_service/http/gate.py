"""What every request passes: access, the limits on its body, safe headers, errors and metrics.

It is one plain ASGI middleware, because each further layer shows in `/predict`'s rate.
"""

import asyncio
import re
import time

from fastapi import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lgpsvm_service.http.access import check_key, check_local
from lgpsvm_service.http.problems import problem_for
from lgpsvm_service.monitoring import Monitor
from lgpsvm_worker.settings import Settings

_SAFE_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]
_SCHEME_AND_HOST = re.compile(rb"^https?://[^/]*/+")
_PATHS_WITH_NAMES = ("/models/", "/names/")


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings, monitor: Monitor) -> None:
        self._app = app
        self._key = settings.api_key.get_secret_value().encode() if settings.api_key else None
        self._max_bytes = settings.max_upload_bytes
        self._patience = settings.upload_timeout
        self._monitor = monitor

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start = time.perf_counter()
        received = status = 0
        is_uploading = True

        async def receive_within_limits() -> Message:
            nonlocal received, is_uploading
            if not is_uploading:  # Only a hang-up can follow, and it may never come.
                return await receive()
            try:
                async with asyncio.timeout(self._patience):
                    message = await receive()
            except TimeoutError:
                raise self._stalled() from None
            is_uploading = message.get("more_body", False)
            received += len(message.get("body", b""))
            self._check_size(received)
            return message

        async def send_safely(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], message["headers"]
                if status == 307:
                    headers = [(name, _as_relative(name, value)) for name, value in headers]
                message["headers"] = [*headers, *_SAFE_HEADERS]
            await send(message)

        try:
            self._admit(scope)
            if scope["path"].startswith(_PATHS_WITH_NAMES):
                # A name such as ALL%2FAML must stay one segment. `routes.common` decodes it.
                scope["path"] = scope["raw_path"].decode()
            await self._app(scope, receive_within_limits, send_safely)
        except Exception as error:
            answer = problem_for(error)
            if not status:
                await answer(scope, receive, send_safely)
        route = getattr(scope.get("route"), "path_format", "other")
        self._monitor.observe(scope["method"], route, status, time.perf_counter() - start)

    def _admit(self, scope: Scope) -> None:
        """Decides from the headers alone, before any of the body is read."""
        headers = dict(scope["headers"])
        if self._key:
            check_key(scope["path"], headers, self._key)
        else:
            check_local(scope["path"], headers)
        self._check_size(int(headers.get(b"content-length", 0)))

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise HTTPException(
                413,
                f"The request is over the limit of {self._max_bytes:,} bytes "
                "(LGPSVM_MAX_UPLOAD_BYTES). Gzip the file, or send fewer samples at once.",
            )

    def _stalled(self) -> HTTPException:
        return HTTPException(
            408,
            f"No more of the request arrived for {self._patience:g} seconds "
            "(LGPSVM_UPLOAD_TIMEOUT). Check the connection, and send it again.",
            {"Connection": "close"},
        )


def _as_relative(header: bytes, value: bytes) -> bytes:
    """Behind a proxy only the client knows the scheme and host, so a redirect names neither."""
    return _SCHEME_AND_HOST.sub(b"/", value) if header == b"location" else value

"""What every request passes: access, the size limit, safe headers, errors and metrics.

It is one plain ASGI middleware, because each further layer shows in `/predict`'s rate.
"""

import time

from fastapi import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lgpsvm_service.access import check_key, check_local
from lgpsvm_service.metrics import Metrics
from lgpsvm_service.problems import problem_for
from lgpsvm_worker.settings import Settings

_SAFE_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings, metrics: Metrics) -> None:
        self._app = app
        self._key = settings.api_key.get_secret_value().encode() if settings.api_key else None
        self._max_bytes = settings.max_upload_bytes
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start = time.perf_counter()
        received = status = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            self._check_size(received)
            return message

        async def send_safely(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_SAFE_HEADERS]
            await send(message)

        try:
            self._admit(scope)
            await self._app(scope, receive_within_limit, send_safely)
        except Exception as error:
            answer = problem_for(error)
            if not status:
                await answer(scope, receive, send_safely)
        route = getattr(scope.get("route"), "path", "other")
        self._metrics.observe(scope["method"], route, status, time.perf_counter() - start)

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

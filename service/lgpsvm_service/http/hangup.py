"""Notices that a client has left, so that nobody goes on working for it."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect


@contextmanager
def watch_for_hang_up(request: Request) -> Iterator[Callable[[], None]]:
    """Yields a check, for any thread, that raises once the client is gone or the block is left.

    Whatever is still unread of the request's body is lost.
    """
    gone = threading.Event()

    def check() -> None:
        if gone.is_set():
            raise ClientDisconnect

    async def watch() -> None:
        with suppress(HTTPException):  # A body that nobody asked for stalled, or has no end.
            while (await request.receive())["type"] != "http.disconnect":
                pass
        gone.set()

    watcher = asyncio.create_task(watch())
    try:
        yield check
    finally:
        watcher.cancel()
        gone.set()

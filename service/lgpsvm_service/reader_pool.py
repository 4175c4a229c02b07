"""The processes that read uploads and draw reports, where neither can stall the service."""

import asyncio
from collections.abc import Callable, Mapping
from typing import TypeVar

from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from lgpsvm.errors import DataError
from lgpsvm_service import reader_tasks
from lgpsvm_service.http.hangup import watch_for_hang_up
from lgpsvm_worker.processes import Check, Child, ForkServer, ProcessLostError
from lgpsvm_worker.settings import Settings

T = TypeVar("T")


class ReaderPool:
    def __init__(self, settings: Settings) -> None:
        self._forks = ForkServer(reader_tasks.__name__, settings.heartbeat_timeout)
        self._turns = asyncio.Semaphore(settings.readers)
        self._idle: list[Child] = []

    async def run(
        self,
        request: Request,
        task: Callable[..., T],
        *arguments: object,
        files: Mapping[str, int] | None = None,
    ) -> T:
        """Runs one of `reader_tasks` for a request that has been received in full.

        The work stops if the client hangs up.
        """

        def call(child: Child | None, check: Check) -> T:
            child = child if child and child.is_idle() else self._forks.fork(check)
            try:
                return child.call(task, *arguments, check=check, files=files)
            except ProcessLostError:
                raise DataError(
                    "The process that was reading this died. "
                    "Either the file is damaged, or the server has too little memory for it."
                ) from None
            finally:
                if child.is_idle():
                    self._idle.append(child)

        with watch_for_hang_up(request) as check:
            async with self._turns:
                check()
                # The reader used last is the likeliest to have the right model loaded.
                child = self._idle.pop() if self._idle else None
                return await run_in_threadpool(call, child, check)

    def close(self) -> None:
        self._forks.close()

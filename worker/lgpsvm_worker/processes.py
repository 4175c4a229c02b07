"""Warm child processes that can be killed at any moment and replaced in milliseconds.

A thread cannot be stopped inside LAPACK, holds the GIL while it parses, and takes its process down
with it. So training and large reads run in children of a `ForkServer`. `multiprocessing` has one
too, but only one for each process, and its children outlive a parent that is killed.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from multiprocessing.reduction import send_handle
from typing import Any, TypeVar

import psutil

T = TypeVar("T")

Check = Callable[[], object]
"""Called several times a second during a wait. It raises to end the wait."""

_CHECK_INTERVAL = 0.1


class ProcessLostError(Exception):
    """The process died, or stayed frozen for too long."""


class Child:
    def __init__(self, connection: Connection, pid: int, patience: float) -> None:
        self._connection = connection
        self._process = psutil.Process(pid)
        self._patience = patience

    def call(
        self,
        function: Callable[..., T],
        *arguments: object,
        check: Check,
        files: Mapping[str, int] | None = None,
        report: Callable[[Any], object] | None = None,
    ) -> T:
        """Returns or raises what `function(*arguments)` does in the child.

        It also gets the keyword `files` (these descriptors, as open files) and the keyword `report`
        (which calls this one) if they are given. A call that is cut short kills the child.
        """
        files = files or {}
        try:
            self._connection.send((function, arguments, list(files), report is not None))
            for descriptor in files.values():
                send_handle(self._connection, descriptor, self._process.pid)
            while True:
                kind, value = _receive(self._connection, self._process, self._patience, check)
                if kind != "report" or report is None:
                    break
                report(value)
        except BaseException as error:
            self.kill()
            if isinstance(error, ConnectionError):
                raise ProcessLostError from None
            raise
        if kind == "error":
            raise value
        result: T = value
        return result

    def is_idle(self) -> bool:
        """Whether it is still there to take a call. An idle child only ever sends end-of-file."""
        return not self._connection.closed and not self._connection.poll()

    def kill(self) -> None:
        """Also ends any process that it started."""
        family = [self._process]
        with suppress(psutil.NoSuchProcess):
            self._process.suspend()  # So that it starts no other meanwhile.
            family += self._process.children(recursive=True)
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self._connection.close()


class ForkServer:
    """Forks children in which `module.warm_up()` has already run."""

    def __init__(self, module: str, patience: float) -> None:
        self._module = module
        self._patience = patience
        self._lock = threading.Lock()
        self._start()

    def fork(self, check: Check) -> Child:
        """Waits for the warm-up if need be. A server that was lost is replaced."""
        with self._lock:
            try:
                return self._fork(check)
            except ProcessLostError:
                self.close()
                self._start()
                return self._fork(check)

    def close(self) -> None:
        """Kills the server and all its children."""
        if self._server.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._server.pid, signal.SIGKILL)
            self._server.wait()
        self._control.close()

    def _start(self) -> None:
        self._control, theirs = socket.socketpair()
        with theirs:
            arguments = [str(theirs.fileno()), self._module, str(os.getpid())]
            self._server = subprocess.Popen(
                # -P: a file in the working directory must not stand in for a module.
                [sys.executable, "-P", "-m", "lgpsvm_worker.forkserver", *arguments],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,
            )

    def _fork(self, check: Check) -> Child:
        ours, theirs = Pipe()
        try:
            with theirs:
                socket.send_fds(self._control, [b"f"], [theirs.fileno()])
            pid = _receive(ours, psutil.Process(self._server.pid), self._patience, check)
            return Child(ours, pid, self._patience)
        except (ConnectionError, psutil.NoSuchProcess):
            raise ProcessLostError from None


_started_early: dict[str, ForkServer] = {}


def start_early(module: str, patience: float) -> None:
    """Lets a fork server warm up while this program is still importing its own libraries."""
    _started_early[module] = ForkServer(module, patience)


def fork_server(module: str, patience: float) -> ForkServer:
    """The one that was started early, or else a new one."""
    return _started_early.pop(module, None) or ForkServer(module, patience)


def _receive(connection: Connection, sender: psutil.Process, patience: float, check: Check) -> Any:
    # Silence proves nothing, since one LAPACK call can take minutes. Being stopped does.
    last_awake = time.monotonic()
    while True:
        check()
        try:
            if connection.poll(_CHECK_INTERVAL):
                return connection.recv()
            if sender.status() != psutil.STATUS_STOPPED:
                last_awake = time.monotonic()
        except (EOFError, OSError, psutil.NoSuchProcess):
            raise ProcessLostError from None
        if time.monotonic() - last_awake > patience:
            raise ProcessLostError

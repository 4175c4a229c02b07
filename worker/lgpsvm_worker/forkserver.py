"""The far side of `processes`: a process that warms up once and then forks on request.

Run as `python -m lgpsvm_worker.forkserver SOCKET MODULE PARENT`, in a process group of its own.
It calls `MODULE.warm_up()` first. When its parent goes, it kills the whole group.
"""

import gc
import os
import signal
import socket
import sys
import threading
from contextlib import ExitStack, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from typing import Any, NoReturn

from lgpsvm_worker.logs import without_data


def main(control: socket.socket, module: str, parent: int) -> None:
    # A service manager signals every process, but only the parent knows how to stop cleanly.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()  # Importing and compiling make millions of objects, and few are garbage.
    warming = threading.Thread(target=lambda: import_module(module).warm_up())
    warming.start()
    while warming.is_alive():  # The first compilation is long, and the parent may die during it.
        warming.join(0.2)
        if os.getppid() != parent:
            return
    gc.freeze()  # Collections in a child would otherwise copy every shared page.
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while fds := socket.recv_fds(control, 1, 1)[1]:
        if os.fork() == 0:
            control.close()
            _serve(Connection(fds[0]))
        os.close(fds[0])


def _serve(connection: Connection) -> NoReturn:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.nice(5)  # Short requests in the service come first.
        with suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:  # noqa: PTH123
            score.write("1000")  # Short of memory, Linux should end this process, not its parent.
        connection.send(os.getpid())
        while True:
            connection.send(_call(connection))
    finally:
        os._exit(0)


def _call(connection: Connection) -> tuple[str, Any]:
    function, arguments, file_names, reports = connection.recv()
    sending = threading.Lock()

    def report(message: object) -> None:
        with sending:
            connection.send(("report", message))

    with ExitStack() as stack:
        keywords: dict[str, Any] = {"report": report} if reports else {}
        if file_names:
            keywords["files"] = {
                name: stack.enter_context(os.fdopen(recv_handle(connection), "rb"))
                for name in file_names
            }
        try:
            return "result", function(*arguments, **keywords)
        except Exception as error:
            error.add_note(f"In the child process: {without_data(error)}")
            return "error", error


if __name__ == "__main__":
    try:
        main(socket.socket(fileno=int(sys.argv[1])), sys.argv[2], int(sys.argv[3]))
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)

"""What the serving benchmarks share: a warm service, HTTP clients and simulated files."""

import json
import selectors
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from tests import servers
from tests.service.cohort import Cohort, cohort


@contextmanager
def warm_service(**settings: object) -> Iterator[servers.Service]:
    """A default service that has run one small job, so everything is loaded."""
    with tempfile.TemporaryDirectory() as folder, servers.service(folder, **settings) as server:
        server.train(cohort().csv())
        yield server


def time_job(server: servers.Service, path: Path, **options: object) -> float:
    """Seconds from the start of the upload until the client sees `succeeded`."""
    return seconds(lambda: server.train(path, **options))


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def command(*words: object) -> None:
    subprocess.run([servers.LGPSVM, *map(str, words)], check=True, capture_output=True)


def curl(url: str, path: Path) -> list[str]:
    """A command that posts a file, as JSON if that is its suffix and otherwise as a form."""
    body = ["-F", f"data=@{path}"]
    if path.suffix == ".json":
        body = ["-X", "POST", "-H", "Content-Type: application/json", "-T", str(path)]
    return ["curl", "-sS", "--fail", "--noproxy", "*", "-o", "/dev/null", *body, url]


def write(data: Cohort, path: Path, *, genes_in_rows: bool = False) -> Path:
    """Unlabelled CSV, or JSON if that is the suffix."""
    if path.suffix == ".json":
        path.write_text(json.dumps(data.json()))
        return path
    frame = pd.DataFrame(data.values, data.ids, data.genes)
    frame, corner = (frame.T, "gene") if genes_in_rows else (frame, "sample")
    with path.open("w") as file:
        print(corner, *frame.columns, sep=",", file=file)
        for name, row in zip(frame.index, frame.to_numpy(), strict=True):
            print(name, ",".join(map(str, row.tolist())), sep=",", file=file)
    return path


class Caller:
    """One keep-alive connection that repeats one POST, using far less CPU than any server does."""

    def __init__(self, port: int, path: str, body: object) -> None:
        text = json.dumps(body).encode()
        head = (
            f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(text)}\r\n\r\n"
        )
        self._request = head.encode() + text
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._answers = self.socket.makefile("rb")
        self.sent_at = 0.0

    def send(self) -> None:
        self.sent_at = time.perf_counter()
        self.socket.sendall(self._request)

    def receive(self) -> bytes:
        status, length = self._answers.readline(), 0
        while (line := self._answers.readline()).strip():
            if line.lower().startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
        body = self._answers.read(length)
        if b" 200 " not in status:
            raise RuntimeError(f"{status!r} {body!r}")
        return body

    def __enter__(self) -> "Caller":
        return self

    def __exit__(self, *_: object) -> None:
        self._answers.close()
        self.socket.close()


def saturate(
    port: int, path: str, body: object, connections: int, duration: float
) -> tuple[float, float]:
    """Requests per second and the p99 in ms, with each connection calling as fast as it can."""
    latencies = []
    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        for _ in range(connections):
            caller = stack.enter_context(Caller(port, path, body))
            selector.register(caller.socket, selectors.EVENT_READ, caller)
            caller.send()
        start = time.perf_counter()
        while selector.get_map():
            for key, _ in selector.select():
                key.data.receive()
                now = time.perf_counter()
                latencies.append(now - key.data.sent_at)
                if now - start < duration:
                    key.data.send()
                else:
                    selector.unregister(key.fileobj)
    return len(latencies) / (now - start), 1000 * float(np.percentile(latencies, 99))


def paced(caller: Caller, going: Callable[[], bool], rate: float = 100) -> np.ndarray:
    """Latencies in ms, each counted from when the call was due, so that a stall shows in full."""
    latencies = []
    due = time.perf_counter()
    while going():
        caller.send()
        caller.receive()
        latencies.append(time.perf_counter() - due)
        due += 1 / rate
        time.sleep(max(0, due - time.perf_counter()))
    return 1000 * np.array(latencies)

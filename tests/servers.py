"""Real servers on loopback, for tests and benchmarks. Each is a context manager that stops it."""

import io
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil

LGPSVM = str(Path(sys.executable).with_name("lgpsvm"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, what, seconds=90):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.05)
    return value


def environment(**settings):
    """This process's environment with exactly these settings, such as `data_dir=...`."""
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith("LGPSVM_")
    }
    return inherited | {f"LGPSVM_{name.upper()}": str(value) for name, value in settings.items()}


def is_gone(process):
    try:
        # A zombie keeps its files open until its last thread has ended.
        ended = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
        return ended or not process.is_running()
    except psutil.NoSuchProcess:
        return True


def data_files(folder):
    """What is in a data directory, apart from the database."""
    return {str(path.relative_to(folder)) for path in Path(folder).glob("*/*")}


class Process:
    """A program that can be killed, frozen and started again. `log()` is all that it printed."""

    stop_signal = signal.SIGTERM

    def __init__(self, command, **popen_arguments):
        self.command = [str(word) for word in command]
        self._popen_arguments = popen_arguments
        self._log = tempfile.NamedTemporaryFile("ab")  # noqa: SIM115
        self._log_start = 0

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        with self._log:
            self.stop()

    def is_ready(self):
        return True

    def start(self, wait=True):
        self._log_start = len(self.log())
        self.popen = subprocess.Popen(
            self.command, stdout=self._log, stderr=self._log, **self._popen_arguments
        )
        return self.wait() if wait else self

    def wait(self):
        def ready():
            if self.popen.poll() is not None:
                raise RuntimeError(f"{self.command} exited:\n{self.log()}")
            return self.is_ready()

        wait_until(ready, self.command, seconds=300)  # The first start may have to compile.
        return self

    def stop(self):
        self.popen.send_signal(signal.SIGCONT)
        self.popen.send_signal(self.stop_signal)
        try:
            return self.popen.wait(30)
        except subprocess.TimeoutExpired:
            self.kill()
            raise

    def kill(self):
        self.popen.kill()
        self.popen.wait()

    def family(self):
        """The process and all its descendants."""
        process = psutil.Process(self.popen.pid)
        return [process, *process.children(recursive=True)]

    def forks(self, module):
        """The fork server that has `module` loaded, and then its children."""
        found = []
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                if module in process.cmdline():
                    found.append(process)
        return found

    def trainers(self):
        return self.forks("lgpsvm_worker.trainer")[1:]

    def signal_family(self, number):
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    def log(self):
        return Path(self._log.name).read_text(errors="replace")


class Service(Process):
    """`lgpsvm serve` at `url`. `http` is a client for it that sends the key, if there is one."""

    def __init__(self, command, port, key=None, **popen_arguments):
        super().__init__(command, **popen_arguments)
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=300, trust_env=False)

    def __exit__(self, *_):
        self.http.close()
        super().__exit__()

    def is_ready(self):
        with suppress(httpx.TransportError):
            return self.http.get("/health").is_success

    def submit(self, data, headers=None, **options):
        """Uploads a path or bytes to /train, and returns the job."""
        is_bytes = isinstance(data, bytes)
        with io.BytesIO(data) if is_bytes else Path(data).open("rb") as content:
            files = {"data": ("data.csv" if is_bytes else Path(data).name, content)}
            answer = self.http.post("/train", files=files, data=options, headers=headers)
        assert answer.status_code == 202, answer.text
        return answer.json()

    def job(self, job, wait=0):
        return self.http.get(f"/jobs/{job['id']}", params={"wait": wait}).raise_for_status().json()

    def running(self, job):
        """Returns the job once training is under way."""

        def under_way():
            now = self.job(job)
            assert not now["finished_at"], f"the job has already {now['status']}: {now['error']}"
            return now["progress"]["stage"] not in ("queued", "compiling", "starting") and now

        return wait_until(under_way, "training to start", 300)

    def finish(self, job):
        """Returns the job once it has ended."""
        return wait_until(
            lambda: (now := self.job(job, wait=30))["finished_at"] and now, "the job to end", 1800
        )

    def train(self, data, **options):
        """Returns the job once it has succeeded."""
        job = self.finish(self.submit(data, **options))
        assert job["status"] == "succeeded", (job["error"], self.log())
        return job


class Worker(Process):
    def is_ready(self):
        return "The worker is ready" in self.log()[self._log_start :]


def service(data_dir, *, program=LGPSVM, popen=None, **settings):
    """`with service(folder, api_key="k") as server:` runs the service at `server.url`."""
    port = free_port()
    return Service(
        [program, "serve", "--port", port],
        port,
        settings.get("api_key"),
        env=environment(data_dir=data_dir, **settings),
        **(popen or {}),
    )


def worker(data_dir, *, launcher=(), **settings):
    return Worker([*launcher, LGPSVM, "worker"], env=environment(data_dir=data_dir, **settings))


class MissingProgramError(Exception):
    """A server is not installed. Tests skip for it, except in CI."""


def find_program(name, *folders):
    path = os.pathsep.join([os.environ["PATH"], *map(str, folders)])
    if found := shutil.which(name, path=path):
        return found
    raise MissingProgramError(f"{name} is not installed")


class Redis(Process):
    """Redis at `url`, with no persistence: a restart loses every message."""

    def __init__(self, *more_options, host="127.0.0.1"):
        self.port = free_port()
        self.url = f"redis://{host}:{self.port}/0"
        options = ["--bind", host, "--port", self.port, "--save", "", "--appendonly", "no"]
        command = [find_program("redis-server"), *options, *more_options]
        super().__init__(command, cwd=tempfile.gettempdir())

    def is_ready(self):
        return "Ready to accept connections" in self.log()[self._log_start :]


class Postgres(Process):
    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave.

    def is_ready(self):
        return "ready to accept connections" in self.log()[self._log_start :]

    def new_database(self, encoding="UTF8"):
        """The URL of another empty database. Each data directory needs its own."""
        import psycopg

        name = f"lgpsvm_{uuid.uuid4().hex}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING '{encoding}'")
        return f"{self.url.rpartition('/')[0]}/{name}"


@contextmanager
def postgres(host="127.0.0.1"):
    """An empty PostgreSQL at `url`. It trusts everyone on the subnet of `host`."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb = Path(find_program("initdb", *debian))
    with tempfile.TemporaryDirectory() as folder:
        account = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            account["user"] = "nobody"
            shutil.chown(folder, "nobody")
        create = [initdb, "-D", folder, "-U", "lgpsvm", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*create, "--no-locale"], check=True, capture_output=True, **account)
        Path(folder, "pg_hba.conf").write_text("host all all samenet trust\n")
        port = free_port()
        options = ["-D", folder, "-h", host, "-p", port, "-k", "", "-F"]
        with Postgres([initdb.with_name("postgres"), *options], **account) as server:
            server.port, server.url = port, f"postgresql://lgpsvm@{host}:{port}/postgres"
            yield server

"""Reads a binary format in a process of its own.

The libraries behind xlsx, HDF5 and R's formats can abort, loop or allocate without bound on a
damaged file, and they hold the GIL while they work. In a child, with its memory and CPU time
capped, the worst that they can do is fail.
"""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib import import_module
from typing import IO

from lgpsvm.errors import DataError, LimitError
from lgpsvm.io.request import Request
from lgpsvm.io.table import Table

_CHILD = f"from {__name__} import serve; serve()"
_NAMES = {"robjects": "an R object"}
_BASE_MEMORY = 512 << 20
_BASE_SECONDS = 5
_BYTES_PER_SECOND = 10 << 20


def read_isolated(format: str, file: IO[bytes], request: Request) -> Table:
    """The table from `read` in this package's module named `format`."""
    environment = {
        **os.environ,
        "OPENBLAS_NUM_THREADS": "1",
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        "HDF5_PLUGIN_PRELOAD": "::",  # a file may name a filter, but no plugin is loaded for it
    }
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.seek(0)
        with subprocess.Popen(
            [sys.executable, "-P", "-c", _CHILD, pickle.dumps((format, request)).hex()],
            stdin=copy,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
        ) as child:
            assert child.stdout
            try:
                answer = pickle.load(child.stdout)
            except (EOFError, pickle.UnpicklingError):
                answer = _damaged(format)
            finally:
                child.kill()
    if not isinstance(answer, Table):
        raise answer
    return answer


def serve() -> None:
    """The child: the file is its standard input, and the table or the error is its output."""
    format, request = pickle.loads(bytes.fromhex(sys.argv[1]))
    answer: Table | DataError
    try:
        reader = import_module(f"{__package__}.{format}")
        _allow(0)
        answer = reader.read(sys.stdin.buffer, request, _allow)
    except DataError as error:
        answer = error
    except ModuleNotFoundError as error:
        answer = DataError(
            f"Reading {format} needs {error.name}. Run: pip install {_needs(format)}"
        )
    except MemoryError:
        answer = LimitError("It unpacks to more than its size explains, or than memory holds.")
    except Exception:  # these libraries raise many kinds of error for one cause
        answer = _damaged(format)
    pickle.dump(answer, sys.stdout.buffer, protocol=5)
    sys.stdout.flush()


def _needs(format: str) -> str:
    return "'lgpsvm[h5ad]'" if format == "h5ad" else "lgpsvm"


def _allow(size: int) -> None:
    """Caps this process at what a job of `size` bytes needs. A reader calls it once it knows."""
    if sys.platform == "win32":
        return
    import resource

    seconds = int(time.process_time()) + _BASE_SECONDS + size // _BYTES_PER_SECOND
    for kind, cap in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_CPU, seconds),
        (resource.RLIMIT_DATA, _BASE_MEMORY + size),
    ):
        with suppress(ValueError):  # the system's own cap is lower
            resource.setrlimit(kind, (cap, resource.getrlimit(kind)[1]))


def _damaged(format: str) -> DataError:
    return DataError(
        f"The file cannot be read as {_NAMES.get(format, format)}: it is damaged, cut short, or "
        f"far larger inside than its contents need. Save it again, or export the matrix as CSV."
    )

"""Input files that may be pipes. The reader goes through a file more than once."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from lgpsvm.io.source import Source

STDIN = Path("-")


@contextmanager
def seekable(path: Path | None) -> Iterator[Path | Source | None]:
    """Standard input or a pipe, as from `<(…)`, is first copied to a nameless temporary file."""
    if path is None or not (path == STDIN or path.is_fifo()):
        yield path
        return
    with tempfile.TemporaryFile() as copy:
        with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as pipe:
            shutil.copyfileobj(pipe, copy)
        copy.flush()
        yield Source(str(path), copy)

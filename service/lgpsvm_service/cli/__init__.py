"""The `lgpsvm` command. Heavy libraries load only once a command needs them."""

import io
import os
import sys
from collections.abc import Sequence

from lgpsvm.errors import LgpsvmError
from lgpsvm_service.cli.arguments import parse_arguments


def main(words: Sequence[str] | None = None) -> None:
    arguments = parse_arguments(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A path that is not UTF-8 is printed as the bytes that it came as.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="")
    try:
        from lgpsvm_service.cli import commands

        getattr(commands, arguments.command)(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # As in `lgpsvm predict … | head`. Python would flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if arguments.traceback:
            raise
        sys.exit(f"lgpsvm: {_explain(error)}")


def _explain(error: Exception) -> str:
    if isinstance(error, LgpsvmError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if isinstance(error, MemoryError):
        return "There is too little memory for this data."
    return f"Unexpected {type(error).__name__}. Run lgpsvm --traceback … to see where."

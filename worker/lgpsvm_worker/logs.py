"""Logging that keeps users' data out."""

import logging
import traceback


def log_to_stderr() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    for package in ("lgpsvm_worker", "lgpsvm_service"):
        logging.getLogger(package).setLevel(logging.INFO)


def without_data(error: BaseException) -> str:
    """An error's type and traceback. Its message is left out, since it may quote a sample."""
    if isinstance(error, OSError) and error.strerror:
        return f"{type(error).__name__}: {error.strerror}"
    frames = traceback.format_tb(error.__traceback__)
    notes = getattr(error, "__notes__", [])
    return "\n".join([type(error).__name__, "".join(frames).rstrip(), *notes])

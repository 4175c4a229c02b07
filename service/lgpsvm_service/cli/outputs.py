"""Output files that appear whole and together, or not at all."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from lgpsvm.errors import DataError


def check_outputs(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Finds out before any long work whether the outputs can be written."""
    taken = [path.resolve() for path in inputs]
    for output in outputs:
        if output.resolve() in taken:
            raise DataError(f"{output} is named twice, so it would be overwritten.")
        if output.exists() and not output.is_file():
            raise DataError(f"{output} is not a regular file. Name a file to write.")
        taken.append(output.resolve())
        _folder_beside(output).cleanup()


@contextmanager
def staged(outputs: Sequence[Path]) -> Iterator[list[Path]]:
    """Yields a draft path for each output, and moves them into place if the block succeeds."""
    with ExitStack() as stack:
        drafts = [Path(stack.enter_context(_folder_beside(path))) / path.name for path in outputs]
        yield drafts
        for draft, output in zip(drafts, outputs, strict=True):
            draft.replace(output.resolve())


def _folder_beside(output: Path) -> tempfile.TemporaryDirectory[str]:
    try:
        return tempfile.TemporaryDirectory(prefix=".lgpsvm-", dir=output.resolve().parent)
    except OSError as error:
        raise DataError(f"Cannot write {output}: {error.strerror}.") from None

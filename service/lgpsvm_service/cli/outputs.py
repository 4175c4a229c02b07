"""Output files that appear whole and together, or not at all."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from lgpsvm.errors import DataError


@contextmanager
def staged(outputs: Sequence[Path], inputs: Sequence[Path | None]) -> Iterator[list[Path]]:
    """Yields a draft path for each output, and moves the drafts into place if the block succeeds.

    An output that cannot be written is refused first, before any long work.
    """
    taken = [path.resolve() for path in inputs if path]
    with ExitStack() as stack:
        drafts = {}
        for output in outputs:
            target = output.resolve()
            if target in taken or target in drafts:
                raise DataError(f"{output} is named twice, so it would be overwritten.")
            if target.exists() and not target.is_file():
                raise DataError(f"{output} is not a regular file. Name a file to write.")
            try:
                folder = tempfile.TemporaryDirectory(prefix=".lgpsvm-", dir=target.parent)
            except OSError as error:
                raise DataError(f"Cannot write {output}: {error.strerror}.") from None
            drafts[target] = Path(stack.enter_context(folder)) / target.name
        yield list(drafts.values())
        for target, draft in drafts.items():
            draft.replace(target)

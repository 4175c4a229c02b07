"""A file to read, and the name that messages call it by."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from lgpsvm.errors import DataError, quote

# What pipelines and packers call their files, or add to a sample's name.
_TOOL_WORDS = (
    "quant|abundances?|abund|gene_abundances?|t_data|genes?|isoforms|results|counts?|htseq|rsem"
    "|salmon|kallisto|star|stringtie|rna_seq|augmented|out|fpkm_tracking|sf|tsv|csv|txt|tab|ctab"
    "|rcc|xlsx?|gz"
)
_TOOL_ENDING = re.compile(rf"((^|[._-])({_TOOL_WORDS})|[._-]?ReadsPerGene)+$", re.I)


@dataclass(frozen=True)
class Source:
    name: str
    file: IO[bytes]
    """Seekable. It is read from its start and left open."""


File = str | os.PathLike[str] | IO[bytes] | Source


def name_of(file: File, default: str) -> str:
    if isinstance(file, Source):
        return file.name or default
    path = file if isinstance(file, str | os.PathLike) else getattr(file, "name", None)
    if not isinstance(path, str | os.PathLike):
        return default
    return os.fsencode(Path(path).name).decode(errors="replace")  # a name need not be UTF-8


def sample_name(file: File) -> str:
    """The name of a file's one sample: S1 for S1.genes.results, and for S1/quant.sf."""
    path = file if isinstance(file, str | os.PathLike) else getattr(file, "name", None)
    path = path if isinstance(path, str | os.PathLike) else ""
    if path and not isinstance(file, Source):
        path = Path(path).absolute()
    parts = re.split(r"[/\\]", os.fsencode(path).decode(errors="replace"))[::-1]
    stems = (_TOOL_ENDING.sub("", part[-255:]) for part in parts)
    return next(filter(None, stems), parts[0].partition(".")[0] or "sample")


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    if not isinstance(file, str | os.PathLike):
        yield file.file if isinstance(file, Source) else file
        return
    try:
        with Path(file).open("rb") as stream:
            yield stream
    except OSError as error:
        raise DataError(f"The file cannot be read: {error.strerror or error}.") from error


@contextmanager
def errors_about(name: str) -> Iterator[None]:
    """Puts the file's name in front of any `DataError`, so that no other code has to carry it."""
    try:
        yield
    except DataError as error:
        raise type(error)(f"{quote(name, 80)}: {error}") from error.__cause__

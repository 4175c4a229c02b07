"""Folders and zip or tar archives become a list of files.

An archive's member is only ever copied to a nameless temporary file, so its path is just a name.
"""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import tarfile
import threading
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile, TemporaryFile
from typing import IO, Any

from lgpsvm.errors import DataError, LimitError
from lgpsvm.io.source import File, Source, errors_about, name_of, opened
from lgpsvm.limits import Limits

_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError)
"""What the unpackers raise on damaged data."""
_ARCHIVE_DAMAGE = (*DAMAGE, zipfile.BadZipFile, tarfile.TarError, ValueError, RuntimeError)

_BYTES_PER_VALUE = 100
"""A quantifier writes a line of about 70 bytes for each value that is taken."""
_BYTES_PER_ENTRY = 300
_MOST_PACKING = 200
"""Tables pack to about a tenth of their size, and sparse ones to a hundredth."""
_ALWAYS_ALLOWED = 64 << 20
_IN_MEMORY = 32 << 20
_BLOCK = 1 << 16
_HIDDEN = re.compile(r"(^|/)(\.[^./]|__MACOSX/|~\$)")
_DOCUMENT_PARTS = ("[Content_Types].xml", "mimetype", "xl/workbook.xml")


@dataclass(frozen=True)
class ListedFile:
    """A file that can be opened when its turn comes."""

    name: str
    open: Callable[[], AbstractContextManager[File]]
    place: int
    argument: str
    """The place and the name of the argument that is the file, or holds it."""
    is_member: bool = False

    @property
    def container(self) -> int | None:
        return self.place if self.is_member else None


def list_files(sources: Sequence[File], limits: Limits, stack: ExitStack) -> list[ListedFile]:
    """Each file, or each one in it, by name. They can be opened until `stack` closes."""
    entries, budget = [], _Budget(limits)
    for place, (source, name) in enumerate(zip(sources, names_of(sources, "data"), strict=True)):
        with errors_about(name):
            if isinstance(source, str | os.PathLike) and Path(source).is_dir():
                members: list[_Member] | None = _in_folder(Path(source), budget)
            else:
                members = _in_archive(source, budget, stack)
            if members == []:
                raise DataError("There are no files in it.")
        if members is None:
            entries.append(ListedFile(name, partial(_as_given, name, source), place, name))
        else:
            entries += [
                ListedFile(*each, place, name, True)
                for each in sorted(members, key=lambda each: each[0])
            ]
    return entries


def names_of(sources: Sequence[File], default: str) -> list[str]:
    """The files' names. Paths with one name, like S1/quant.sf and S2/quant.sf, keep a folder."""
    names = [name_of(source, default) for source in sources]
    times = Counter(names)
    return [
        f"{name_of(Path(source).absolute().parent, '')}/{name}"
        if times[name] > 1 and isinstance(source, str | os.PathLike)
        else name
        for source, name in zip(sources, names, strict=True)
    ]


def unpacked(file: IO[bytes]) -> IO[bytes]:
    """The content of a file that gzip, bzip2 or xz packed. Any other file is its own content."""
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    unpack = next((each for sign, each in _UNPACKERS.items() if start.startswith(sign)), None)
    return unpack(file) if unpack else file


_Member = tuple[str, Callable[[], AbstractContextManager[File]]]


class _Budget:
    """Counts the files and the unpacked bytes of one request."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._files = self._size = self._packed = 0

    def add_archive(self, file: IO[bytes]) -> None:
        self._packed += file.seek(0, os.SEEK_END)

    def add_file(self, size: int = 0) -> None:
        self._files += 1
        self._size += size
        most = min(_MOST_PACKING * self._packed, _BYTES_PER_VALUE * self.limits.values)
        if self._files > self.limits.files:
            raise self.too_many()
        if self._size > _ALWAYS_ALLOWED + most:
            raise LimitError(
                f"It unpacks to more than {(_ALWAYS_ALLOWED + most) >> 20:,} MiB, the limit for "
                f"an archive of its size. Pack only the expression tables, or fewer of them."
            )

    def too_many(self) -> LimitError:
        return LimitError(
            f"It lists more than the limit of {self.limits.files:,} files, or its list of files "
            f"is damaged. Send only the expression tables."
        )


class _ShortReads:
    """A file that refuses a long read. zipfile and tarfile read any size that a header declares."""

    def __init__(self, file: IO[bytes], longest: int, error: DataError) -> None:
        self._file, self._longest, self._error = file, longest, error

    def read(self, size: int = -1) -> bytes:
        if size > self._longest:
            raise self._error
        return self._file.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


def _as_given(name: str, file: File) -> AbstractContextManager[File]:
    is_renamed = isinstance(file, str | os.PathLike) and name != name_of(file, "")
    return _on_disk(name, file) if is_renamed else nullcontext(file)


def _in_folder(folder: Path, budget: _Budget) -> list[_Member]:
    def refuse(error: OSError) -> None:
        raise DataError(f"A folder in it cannot be read: {error.strerror}.")

    members: list[_Member] = []
    top, seen = folder.resolve().name, set()
    # Workflow managers publish their results as links.
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = [
            name
            for name in folders
            if not name.startswith(".") and os.path.realpath(Path(parent, name)) not in seen
        ]
        for path in (Path(parent, name) for name in files):
            budget.add_file()
            name = path.relative_to(folder).as_posix()
            if not _HIDDEN.search(name) and (path.is_file() or not path.exists()):
                members.append((name := _printable(f"{top}/{name}"), partial(_on_disk, name, path)))
    return members


@contextmanager
def _on_disk(name: str, path: File) -> Iterator[File]:
    with ExitStack() as stack:
        with errors_about(name):
            file = stack.enter_context(opened(path))
        yield Source(name, file)


def _in_archive(source: File, budget: _Budget, stack: ExitStack) -> list[_Member] | None:
    """None if the file is no archive."""
    with ExitStack() as own:
        file = own.enter_context(opened(source))
        file.seek(0)
        if file.read(4) in (b"PK\x03\x04", b"PK\x05\x06"):
            with _refusing_damage():
                members = _in_zip(file, budget)
            if members is not None:
                stack.push(own.pop_all())
            return members
        if not _is_tar(file):
            return None
        with _refusing_damage():
            return _in_tar(file, budget, stack.enter_context(TemporaryFile()))


def _is_tar(file: IO[bytes]) -> bool:
    with suppress(*DAMAGE, MemoryError):  # the file's reader reports that
        return unpacked(file).read(263)[257:] in (b"ustar\0", b"ustar ")
    return False


def _in_zip(file: IO[bytes], budget: _Budget) -> list[_Member] | None:
    budget.add_archive(file)
    longest = _BYTES_PER_ENTRY * budget.limits.files + 2 * _BLOCK
    guarded: Any = _ShortReads(file, longest, budget.too_many())
    archive = zipfile.ZipFile(guarded)
    if any(name in _DOCUMENT_PARTS for name in archive.namelist()):
        return None  # a workbook
    members: list[_Member] = []
    for info in archive.infolist():
        budget.add_file(info.file_size)
        name = _printable(info.filename)
        if name.endswith("/") or _HIDDEN.search(name):
            continue
        # zipfile bounds what it unpacks at a time only for these two.
        if info.flag_bits & 1 or info.compress_type not in (0, zipfile.ZIP_DEFLATED):
            raise DataError("It has a password, or an unusual compression. Save it as a plain zip.")
        members.append((name, partial(_zip_member, name, archive, info)))
    return members


@contextmanager
def _zip_member(name: str, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Iterator[File]:
    with SpooledTemporaryFile(_IN_MEMORY) as copy:
        with errors_about(name), _refusing_damage(), archive.open(info) as member:
            shutil.copyfileobj(member, copy, _BLOCK)
        yield Source(name, copy)


def _in_tar(file: IO[bytes], budget: _Budget, store: IO[bytes]) -> list[_Member]:
    """A packed tar can only be read in order, so its files are copied to `store`, end to end."""
    budget.add_archive(file)
    content = unpacked(file)
    guarded: Any = _ShortReads(content, 2 * _BLOCK, _damaged())
    members: list[_Member] = []
    lock = threading.Lock()
    with tarfile.open(fileobj=guarded, mode="r:") as archive:
        for info in archive:
            if info.size < 0:
                raise _damaged()
            budget.add_file(info.size)
            name = _printable(info.name)
            if info.isdir() or _HIDDEN.search(name):
                continue
            if not info.isreg() or not (member := archive.extractfile(info)):
                members.append((name, partial(_refuse_link, name)))
                continue
            place = range(store.tell(), store.tell() + info.size)
            members.append((name, partial(_tar_member, name, store, place, lock)))
            shutil.copyfileobj(member, store, _BLOCK)
        # tarfile takes a damaged or missing header for the end. The true end is all zeros.
        content.seek(archive.offset)
        if not (end := content.read(_IN_MEMORY)) or end.strip(b"\0"):
            raise _damaged()
    return members


@contextmanager
def _tar_member(name: str, store: IO[bytes], place: range, lock: threading.Lock) -> Iterator[File]:
    with io.BytesIO() if len(place) < _IN_MEMORY else TemporaryFile() as copy:
        with lock:
            store.seek(place.start)
            for start in place[::_IN_MEMORY]:
                copy.write(store.read(min(_IN_MEMORY, place.stop - start)))
        yield Source(name, copy)


def _refuse_link(name: str) -> AbstractContextManager[File]:
    with errors_about(name):
        raise DataError("It is a link, which is not followed. Pack the files themselves: tar -h.")


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except _ARCHIVE_DAMAGE as error:
        raise _damaged() from error


def _damaged() -> DataError:
    return DataError("The archive is damaged or cut short. Pack it or copy it again.")


def _printable(name: str) -> str:
    """A path with forward slashes, whichever system and encoding it was written in."""
    return name.encode(errors="replace").decode().replace("\\", "/").removeprefix("./")

"""A multipart body whose files all lie in one temporary file.

A cohort can be thousands of files. A temporary file for each would use up the descriptors that a
process may hold, and each would have to be handed to the reader.
"""

import io
import os
from dataclasses import dataclass
from typing import IO, Any

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.exceptions import HTTPException

from lgpsvm.errors import LimitError

_MAX_PARTS = 30_000
_MAX_TEXT_BYTES = 2**23  # All the options and file names together.
_BUFFER_BYTES = 2**16


@dataclass
class FilePart:
    field: str
    name: str
    """The user's name for the file, such as S1/quant.sf. It is never used as a path."""
    start: int
    size: int = 0

    def open(self, spool: IO[bytes]) -> IO[bytes]:
        return io.BufferedReader(_Span(spool.fileno(), self.start, self.size), _BUFFER_BYTES)


class FormWriter:
    """Takes a body piece by piece. Files go into `spool`, and text fields stay in memory."""

    def __init__(self, content_type: str, spool: IO[bytes]) -> None:
        self.files: list[FilePart] = []
        self._texts: list[tuple[str, bytearray]] = []
        self._spool = spool
        self._part: FilePart | bytearray = bytearray()
        self._header, self._disposition = bytearray(), b""
        self._text_bytes, self._is_whole = 0, False
        callbacks: Any = {
            "on_header_field": self._add_to_header,
            "on_header_value": self._add_to_header,
            "on_header_end": self._end_header,
            "on_headers_finished": self._begin_part,
            "on_part_data": self._add_to_part,
            "on_end": self._end,
        }
        try:
            boundary = parse_options_header(content_type)[1][b"boundary"]
            self._parser = MultipartParser(boundary, callbacks)
        except (KeyError, FormParserError):
            raise _broken() from None

    def write(self, piece: bytes) -> None:
        try:
            self._parser.write(piece)
        except FormParserError:
            raise _broken() from None

    def fields(self) -> list[tuple[str, str]]:
        """The text fields, once the whole body has been written."""
        if not self._is_whole:
            raise _broken()
        return [(name, text.decode(errors="replace")) for name, text in self._texts]

    def _add_to_header(self, piece: bytes, start: int, end: int) -> None:
        self._count_text(end - start)
        self._header += piece[start:end]

    def _end_header(self) -> None:
        name = b"content-disposition"
        if self._header.lower().startswith(name):
            self._disposition = bytes(self._header[len(name) :])
        self._header.clear()

    def _begin_part(self) -> None:
        if len(self.files) + len(self._texts) >= _MAX_PARTS:
            raise LimitError(f"The form has over {_MAX_PARTS:,} parts. Send fewer files.")
        given = parse_options_header(self._disposition)[1]
        self._disposition = b""
        if b"name" not in given:
            raise _broken()
        field = given[b"name"].decode(errors="replace")
        if b"filename" in given:
            name = given[b"filename"].decode(errors="replace")
            self._part = FilePart(field, name, self._spool.tell())
            self.files.append(self._part)
        else:
            self._part = bytearray()
            self._texts.append((field, self._part))

    def _add_to_part(self, piece: bytes, start: int, end: int) -> None:
        if isinstance(self._part, FilePart):
            self._part.size += self._spool.write(memoryview(piece)[start:end])
        else:
            self._count_text(end - start)
            self._part += piece[start:end]

    def _count_text(self, size: int) -> None:
        self._text_bytes += size
        if self._text_bytes > _MAX_TEXT_BYTES:
            raise LimitError(
                f"The form has over {_MAX_TEXT_BYTES:,} bytes of options and file names. "
                "Send data as a file, not as text. With curl: -F data=@FILE."
            )

    def _end(self) -> None:
        self._is_whole = True


def _broken() -> HTTPException:
    return HTTPException(400, "The multipart body is broken or cut short. Send it again.")


class _Span(io.RawIOBase):
    """A stretch of a file, with a position of its own, so that threads can read several at once."""

    def __init__(self, descriptor: int, start: int, size: int) -> None:
        self._descriptor, self._start, self._size = descriptor, start, size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError("negative position in a file")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        room = memoryview(buffer).cast("B")[: max(0, self._size - self._position)]
        count = os.preadv(self._descriptor, [room], self._start + self._position) if room else 0
        self._position += count
        return count

    def readall(self) -> bytes:
        """In large reads; the inherited method takes 8 KB at a time."""
        pieces = []
        while (left := self._size - self._position) > 0 and (
            piece := os.pread(self._descriptor, left, self._start + self._position)
        ):
            pieces.append(piece)
            self._position += len(piece)
        return b"".join(pieces)

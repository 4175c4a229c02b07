"""What was done to the data on its way in, told to the user."""

from collections.abc import Iterable
from typing import Self


class Note(str):
    """A sentence for the user, with a `kind` by which a program can find or retract it."""

    kind: str

    def __new__(cls, text: str, kind: str = "") -> Self:
        note = super().__new__(cls, text)
        note.kind = kind
        return note


def kind_of(note: str) -> str:
    return note.kind if isinstance(note, Note) else ""


def without(notes: Iterable[str], *kinds: str) -> list[str]:
    return [note for note in notes if kind_of(note) not in kinds]

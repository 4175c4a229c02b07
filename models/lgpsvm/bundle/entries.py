"""The kinds of entry that a bundle's schema is written in. Each stores a value, and checks one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from pydantic import TypeAdapter

Sizes = dict[str, int]
"""The length of each named dimension, as first met. Later entries have to agree."""
_MAY_BE_EMPTY = ("anchors", "factors", "shown", "vectors")


class Entry(Protocol):
    def store(self, value: Any) -> Any: ...

    def load(self, stored: Any, sizes: Sizes) -> Any:
        """Raises a ValueError or a TypeError on anything that `store` cannot have written."""


@dataclass(frozen=True)
class Value:
    """Anything that pydantic can check. A list's length may be a named dimension."""

    type: Any
    length: str | None = None

    def store(self, value: Any) -> Any:
        return self._adapter.dump_python(value, mode="json")

    def load(self, stored: Any, sizes: Sizes) -> Any:
        value = self._adapter.validate_python(stored)
        if self.length:
            _agree(sizes, self.length, len(value))
        return value

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.type)


@dataclass(frozen=True)
class Array:
    """`shape` names each dimension. Bounds keep the arithmetic on a forged file finite."""

    dtype: str
    shape: str
    largest: float
    signed: bool = True
    gaps: bool = False

    def store(self, value: Any) -> Any:
        return np.asarray(value, self.dtype)

    def load(self, stored: Any, sizes: Sizes) -> Any:
        if stored.dtype.kind != np.dtype(self.dtype).kind:
            raise TypeError("the wrong kind of number")
        for name, length in zip(self.shape.split(), stored.shape, strict=True):
            _agree(sizes, name, length)
        known = stored[~np.isnan(stored)] if self.gaps else stored
        least = -self.largest if self.signed else 0
        if not least <= float(known.min(initial=0)) <= float(known.max(initial=0)) <= self.largest:
            raise ValueError("a number is out of range")
        return np.array(stored, self.dtype, order="C")


class Group:
    """An object. Each entry's name is its attribute's, and its name in the file."""

    def __init__(self, build: Callable[..., Any], **entries: Entry) -> None:
        self.build, self.entries = build, entries

    def store(self, value: Any) -> Any:
        return {name: entry.store(getattr(value, name)) for name, entry in self.entries.items()}

    def load(self, stored: Any, sizes: Sizes) -> Any:
        if stored.keys() != self.entries.keys():
            raise ValueError("an entry is missing or unknown")
        return self.build(
            **{name: entry.load(stored[name], sizes) for name, entry in self.entries.items()}
        )


@dataclass(frozen=True)
class OrNone:
    entry: Entry

    def store(self, value: Any) -> Any:
        return None if value is None else self.entry.store(value)

    def load(self, stored: Any, sizes: Sizes) -> Any:
        return None if stored is None else self.entry.load(stored, sizes)


@dataclass(frozen=True)
class Apart:
    """An entry whose dimensions have lengths of their own, but for those in `common`."""

    entry: Entry
    common: tuple[str, ...]

    def store(self, value: Any) -> Any:
        return self.entry.store(value)

    def load(self, stored: Any, sizes: Sizes) -> Any:
        return self.entry.load(stored, {name: sizes[name] for name in self.common})


@dataclass(frozen=True)
class Each:
    """A list of entries, each with dimensions of its own."""

    entry: Entry

    def store(self, value: Any) -> Any:
        return [self.entry.store(each) for each in value]

    def load(self, stored: Any, sizes: Sizes) -> Any:
        if not isinstance(stored, list):
            raise TypeError("a list is expected")
        return [self.entry.load(each, {}) for each in stored]


def _agree(sizes: Sizes, name: str, length: int) -> None:
    if not length and name not in _MAY_BE_EMPTY:
        raise ValueError(f"there are no {name}")
    if sizes.setdefault(name, length) != length:
        raise ValueError(f"two entries disagree on the number of {name}")

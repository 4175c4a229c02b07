"""The general JSON parser: bodies of any size, read a sample at a time through msgspec.

As Python objects, numbers take several times the room of their text. So the body is only
outlined, which finds where each part lies without building it, and each part is measured against
the limits before it is built.
"""

import codecs
import mmap
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import IO, Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Raw

from lgpsvm.errors import DataError, LimitError, quote
from lgpsvm.io.records import SampleRecord
from lgpsvm.limits import Limits
from lgpsvm.options import Options, unknown_option
from lgpsvm_service.intake.complaints import Place, complaint, explained, spell
from lgpsvm_service.intake.plain_json import plain_body, plain_numbers
from lgpsvm_service.schemas import Genes, JsonBody, Sample

Text = Raw | memoryview | bytes
Values = Sequence[float | None] | Mapping[str, float | None]

_DATA_KEYS = tuple(JsonBody.model_fields)
_SAMPLE_KEYS = tuple(Sample.model_fields)
_MAX_FIELD_BYTES = 2**16
_CHUNK = 2**24
_STRING = re.compile(rb'"(?:[^"\\]|\\.)*+"')
_VALUES = msgspec.json.Decoder(list[float | None] | dict[str, float | None])


class SmallBody(NamedTuple):
    genes: list[str] | None
    samples: Sequence[SampleRecord]
    options: Mapping[str, Any]


def parse_small(
    text: bytes, kind: type[Options], limits: Limits, most_samples: int
) -> SmallBody | None:
    """A whole body, by the fast path where that applies. None if it has too many samples."""
    if plain := plain_body(text, most_samples):
        return SmallBody(plain.genes, plain.samples, plain.model_extra or {})
    body = OutlinedBody(text, kind, limits)
    if body.count_samples() > most_samples:
        return None
    # Values are built here, since the caller may move on to a thread and the fast path cannot.
    samples = [Sample.model_construct(**each.built()) for each in body.samples()]
    return SmallBody(body.genes(), samples, body.options())


def mapped(file: IO[bytes]) -> memoryview:
    """A file's content, without reading it into memory."""
    if not file.seek(0, 2):
        return memoryview(b"")
    return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


@dataclass(frozen=True, slots=True)
class LazySample:
    """A sample whose values stay text until they are asked for."""

    id: str | None
    label: str | None
    group: str | None
    batch: str | None
    number: int
    raw: Raw

    @property
    def values(self) -> Values:
        return _parse_values(self.raw, ("samples", self.number, "values"))

    def built(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _SAMPLE_KEYS}


class OutlinedBody:
    """A body of samples and the options of `kind`."""

    def __init__(self, text: memoryview | bytes, kind: type[Options], limits: Limits) -> None:
        self._limits = limits
        text = text[3:] if bytes(text[:3]) == codecs.BOM_UTF8 else text
        try:
            self._parts = _members(text, (*_DATA_KEYS, *kind.model_fields), ())
        except KeyError as error:
            raise unknown_option(error.args[0], kind.model_fields) from None

    def options(self) -> dict[str, Any]:
        """Their values are still to be checked."""
        names = (name for name in self._parts if name not in _DATA_KEYS)
        return {name: _small_value(self._parts[name], (name,)) for name in names}

    def genes(self) -> list[str] | None:
        if "genes" not in self._parts:
            return None
        self._check_length(self._parts["genes"], ("genes",))
        with explained(("genes",)):
            return Genes(msgspec.json.decode(self._parts["genes"])).root

    def count_samples(self) -> int:
        raw, limits = self._parts.get("samples", Raw(b"[]")), self._limits
        # A sample opens one or two braces, and each value after the first follows a comma.
        if _count(raw, "{") > 2 * limits.features:
            raise LimitError(f"The body has over {limits.features:,} samples. Send fewer at once.")
        with explained():
            try:
                count = len(msgspec.json.decode(raw, type=list[_AnyObject]))
            except msgspec.ValidationError:
                count = 0
        if not count:
            raise complaint(["samples"], "expected a list of one or more objects, each with values")
        if _count(raw, ",") > limits.values + count * len(_SAMPLE_KEYS):
            raise LimitError(f"The body has over {limits.values:,} values. Send fewer at once.")
        return count

    def samples(self) -> list[LazySample]:
        self.count_samples()
        samples = []
        for number, raw in enumerate(msgspec.json.decode(self._parts["samples"], type=list[Raw])):
            self._check_length(raw, ("samples", number))
            samples.append(_lazy_sample(raw, number))
        return samples

    def _check_length(self, raw: Raw, place: Place) -> None:
        most = self._limits.features + len(_SAMPLE_KEYS)
        if len(raw) > most and _count(raw, ",") > most:
            raise LimitError(
                f"{spell(place)} has over {self._limits.features:,} features. Send fewer genes."
            )


class _AnyObject(msgspec.Struct, gc=False):
    """Matches an object and keeps nothing of it."""


def _lazy_sample(raw: Raw, number: int) -> LazySample:
    place = ("samples", number)
    try:
        parts = _members(raw, _SAMPLE_KEYS, place)
    except KeyError as error:
        known = ", ".join(_SAMPLE_KEYS)
        raise complaint((*place, error.args[0]), f"unknown key; a sample has {known}") from None
    values = parts.pop("values", None)
    if values is None:
        raise complaint((*place, "values"), "it is required")
    fields = {name: _small_value(part, (*place, name)) for name, part in parts.items()}
    with explained(place):
        sample = Sample.model_validate(fields | {"values": []})
    return LazySample(sample.id, sample.label, sample.group, sample.batch, number, values)


def _members(text: Text, keys: tuple[str, ...], place: Place) -> dict[str, Raw]:
    """An object's values, still as text. A key that is not among `keys` raises KeyError."""
    with explained():
        try:
            outline = msgspec.structs.asdict(_outliner(keys).decode(text))
        except msgspec.ValidationError as error:
            if unknown := re.search("unknown field `(.*)`", str(error), re.DOTALL):
                raise KeyError(unknown[1]) from None
            raise complaint(place, "expected an object") from None
    parts = {name: raw for name, raw in outline.items() if len(raw)}
    # The outline keeps a repeated key's last value, which leaves a colon unaccounted for.
    if _count(text, ":") > sum(1 + _count(raw, ":") for raw in parts.values()):
        for name in parts:
            if any(islice(re.finditer(rf'"{name}"\s*:'.encode(), text), 1, None)):
                raise complaint(place, f"the key {quote(name)} is repeated. Send it once")
        raise complaint(place, "a key is repeated. Send each once")  # It is spelt with escapes.
    return parts


@cache
def _outliner(keys: tuple[str, ...]) -> "msgspec.json.Decoder[Any]":
    fields = [(name, Raw, Raw()) for name in keys]
    return msgspec.json.Decoder(msgspec.defstruct("Outline", fields, forbid_unknown_fields=True))


def _small_value(raw: Raw, place: Place) -> Any:
    if len(raw) > _MAX_FIELD_BYTES:
        raise complaint(place, "the value is too long")
    with explained():
        return msgspec.json.decode(raw)


def _parse_values(raw: Raw, place: Place) -> Values:
    text = bytes(raw)
    values: Values | None = plain_numbers(text)
    if values is not None:
        return values
    with explained():
        try:
            values = _VALUES.decode(text)
        except msgspec.ValidationError:
            raise _first_bad_value(text, place) from None
        if isinstance(values, dict) and text.count(b":") > len(values):
            # Its only strings are its keys.
            keys = Counter(map(msgspec.json.decode, _STRING.findall(text)))
            [(key, times)] = keys.most_common(1)
            if times > 1:
                raise complaint(
                    place,
                    f"the key {quote(key)} is repeated. Send it once, or send genes and lists of "
                    "values, where a repeated gene takes its largest value",
                )
    return values


def _first_bad_value(text: bytes, place: Place) -> DataError:
    if text.startswith((b"[", b"{")):
        cells = msgspec.json.decode(text, type=list[Raw] | dict[str, Raw])
        for key, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
            try:
                msgspec.json.decode(cell, type=float | None)
            except msgspec.ValidationError:
                return complaint((*place, key), "expected a number or null")
    return complaint(place, "expected a list of numbers, or an object from gene to number")


def _count(text: Text, character: str) -> int:
    codes = np.frombuffer(text, np.uint8)
    chunks = (codes[start : start + _CHUNK] for start in range(0, len(codes), _CHUNK))
    return sum(int(np.count_nonzero(chunk == ord(character))) for chunk in chunks)

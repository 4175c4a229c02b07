"""JSON bodies of any size, read a sample at a time.

As Python objects, numbers take several times the room of their text. So the body is mapped
into memory and only outlined, which finds where each part lies without building it.
"""

import codecs
import mmap
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

import msgspec
import numpy as np

from lgpsvm.errors import DataError, LimitError
from lgpsvm.limits import Limits
from lgpsvm.options import Options
from lgpsvm_service.intake.json_samples import parse_sample
from lgpsvm_service.schemas import Genes, JsonBody, Sample
from lgpsvm_service.validation import Place, not_json, repeated_key, unknown_option, validate_json

BODY = "body"
"""The name under which a JSON body is passed among a request's files."""

_DATA_KEYS = tuple(JsonBody.model_fields)
_MAX_OPTION_BYTES = 10_000
_CHUNK = 2**24


def large_options(kind: type[Options], *, files: Mapping[str, IO[bytes]]) -> dict[str, Any]:
    """The options' values, still to be checked."""
    options = {}
    with _explained():
        text = _mapped(files[BODY])
        parts = _outline(text, kind)
        _refuse_repeated_parts(text, parts)
        for name, raw in parts.items():
            if name not in _DATA_KEYS:
                if len(raw) > _MAX_OPTION_BYTES:
                    raise DataError(f"{name}: the value is too long.")
                options[name] = msgspec.json.decode(raw)
    return options


class _Parser:
    """Keeps the last sample, since callers ask for its values several times in a row."""

    _raw: msgspec.Raw | None = None

    def sample(self, raw: msgspec.Raw, place: Place = ()) -> Sample:
        if raw is not self._raw:
            self._sample = parse_sample(bytes(raw), place)
            self._raw = raw
        return self._sample


@dataclass(frozen=True, slots=True)
class LazySample:
    """A checked sample whose values stay text until they are asked for."""

    id: str | None
    label: str | None
    group: str | None
    raw: msgspec.Raw
    parser: _Parser

    @property
    def values(self) -> Sequence[float | None] | Mapping[str, float | None]:
        return self.parser.sample(self.raw).values


def large_samples(
    file: IO[bytes], kind: type[Options], limits: Limits
) -> tuple[list[str] | None, list[LazySample]]:
    """The genes and the samples. Every part is measured before it is built."""
    with _explained():
        parts = _outline(_mapped(file), kind)
    genes = None
    if "genes" in parts:
        _check_length(parts["genes"], "genes", limits)
        genes = validate_json(Genes, bytes(parts["genes"]), ("genes",)).root
    samples, parser = [], _Parser()
    named: set[str] = set()
    for number, raw in enumerate(_split_samples(parts.get("samples"), limits)):
        _check_length(raw, f"samples[{number}]", limits)
        sample = parser.sample(raw, ("samples", number))
        if isinstance(sample.values, dict):
            named.update(sample.values)
            if len(named) > limits.features:
                raise _too_many_features("The body", limits)
        samples.append(LazySample(sample.id, sample.label, sample.group, raw, parser))
    return genes, samples


def _mapped(file: IO[bytes]) -> memoryview:
    if not file.seek(0, 2):
        raise not_json("it is empty")
    text = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    return text[3:] if bytes(text[:3]) == codecs.BOM_UTF8 else text


def _outline(text: memoryview, kind: type[Options]) -> dict[str, msgspec.Raw]:
    keys = [(name, msgspec.Raw, msgspec.Raw()) for name in (*_DATA_KEYS, *kind.model_fields)]
    outline = msgspec.defstruct("Outline", keys, forbid_unknown_fields=True)
    try:
        parts = msgspec.structs.asdict(msgspec.json.decode(text, type=outline))
    except msgspec.ValidationError as error:
        if unknown := re.search("unknown field `(.*)`", str(error), re.DOTALL):
            raise unknown_option(unknown[1], list(kind.model_fields)) from None
        raise not_json("expected an object") from None
    return {name: raw for name, raw in parts.items() if len(raw)}


def _refuse_repeated_parts(text: memoryview, parts: Mapping[str, msgspec.Raw]) -> None:
    """The outline keeps a repeated key's last value, which leaves a colon unaccounted for."""
    if _count(text, ":") == sum(1 + _count(raw, ":") for raw in parts.values()):
        return
    for name in parts:
        if any(islice(re.finditer(rf'"{name}"\s*:'.encode(), text), 1, None)):
            raise repeated_key(name)
    raise DataError("The body: a key is repeated. Send each once.")  # It is spelt with escapes.


class _AnyObject(msgspec.Struct, gc=False):
    """Matches an object and keeps nothing of it."""


def _split_samples(raw: msgspec.Raw | None, limits: Limits) -> list[msgspec.Raw]:
    # A sample opens one or two braces, and each value after the first follows a comma.
    if raw and _count(raw, "{") > 2 * limits.features:
        raise LimitError(f"The body has over {limits.features:,} samples. Send fewer at once.")
    try:
        count = len(msgspec.json.decode(raw or b"[]", type=list[_AnyObject]))
    except msgspec.ValidationError:
        count = 0
    if not raw or not count:
        raise DataError("samples: expected a list of one or more objects, each with values.")
    if _count(raw, ",") > limits.values + count * len(Sample.model_fields):
        raise LimitError(f"The body has over {limits.values:,} values. Send fewer at once.")
    return msgspec.json.decode(raw, type=list[msgspec.Raw])


def _check_length(raw: msgspec.Raw, place: str, limits: Limits) -> None:
    most = limits.features + len(Sample.model_fields)
    if len(raw) > most and _count(raw, ",") > most:
        raise _too_many_features(place, limits)


def _too_many_features(place: str, limits: Limits) -> LimitError:
    return LimitError(f"{place} has over {limits.features:,} features. Send fewer genes.")


def _count(raw: msgspec.Raw | memoryview, character: str) -> int:
    text = np.frombuffer(raw, np.uint8)
    chunks = (text[start : start + _CHUNK] for start in range(0, len(text), _CHUNK))
    return sum(int(np.count_nonzero(chunk == ord(character))) for chunk in chunks)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise not_json(str(error).removeprefix("JSON is malformed: ")) from None

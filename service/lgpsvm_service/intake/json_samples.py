"""Parses and checks JSON samples.

Pydantic can parse any of them, and explains what is wrong. But it makes a Python float of every
number, which is half of a single prediction's time. So lists of plain numbers, the common case,
go straight from text to doubles through simdjson. For one thread only.
"""

import codecs
import json
from contextlib import suppress
from typing import Any

from lgpsvm_service.schemas import JsonBody, Sample
from lgpsvm_service.validation import Place, repeated_key, validate_json

try:
    import simdjson
except ImportError:  # It has no wheels for the newest Pythons.
    _parser = None
else:
    _parser = simdjson.Parser()

_NOT_PLAIN = (AttributeError, LookupError, RuntimeError, TypeError, ValueError)
_MAX_KEYS = 32  # simdjson finds each key by a linear search.


def parse_body(text: bytes) -> JsonBody:
    text = text.removeprefix(codecs.BOM_UTF8)
    with suppress(*_NOT_PLAIN):
        document = _parse(text)
        fields = _fields(document, but="samples")
        samples = [_plain_sample(sample) for sample in document["samples"]]
        if _lists_in(text) == 1 + len(samples) + isinstance(fields.get("genes"), list):
            return JsonBody.model_validate(fields | {"samples": samples})
    body = validate_json(JsonBody, text)
    _refuse_repeats(text, len(body.model_fields_set) + sum(map(_keys_in, body.samples)), ())
    return body


def parse_sample(text: bytes, place: Place) -> Sample:
    if _lists_in(text) == 1:
        with suppress(*_NOT_PLAIN):
            return _plain_sample(_parse(text))
    sample = validate_json(Sample, text, place)
    _refuse_repeats(text, _keys_in(sample), place)
    return sample


def _keys_in(sample: Sample) -> int:
    genes = len(sample.values) if isinstance(sample.values, dict) else 0
    return len(sample.model_fields_set) + genes


def _refuse_repeats(text: bytes, keys_kept: int, place: Place) -> None:
    """Pydantic keeps a repeated key's last value. Every key has a colon, so a loss shows."""
    if text.count(b":") > keys_kept:
        _check_keys(json.loads(text, object_pairs_hook=tuple, parse_int=str), place)


def _check_keys(node: Any, place: Place) -> None:
    """An object is a tuple of its pairs here."""
    seen = set()
    for key, value in node if isinstance(node, tuple) else enumerate(node):
        if key in seen:
            raise repeated_key(key, place)
        seen.add(key)
        if isinstance(value, tuple) or (key == "samples" and isinstance(value, list)):
            _check_keys(value, [*place, key])


def _parse(text: bytes) -> Any:
    if _parser is None:
        raise LookupError
    return _parser.parse(text)


def _plain_sample(node: Any) -> Sample:
    sample = Sample.model_validate(_fields(node, but="values") | {"values": []})
    doubles: Any = memoryview(node["values"].as_buffer(of_type="d")).cast("d")
    sample.values = doubles
    return sample


def _fields(node: Any, but: str) -> dict[str, Any]:
    keys = {key for key in node.keys() if key.isidentifier()}  # noqa: SIM118 - a list has none.
    if not len(keys) == len(node) <= _MAX_KEYS:
        raise ValueError("odd, repeated or too many keys")
    return {key: _built(node[key]) for key in node if key != but}


def _built(value: Any) -> Any:
    if isinstance(value, simdjson.Array):
        return value.as_list()
    return value.as_dict() if isinstance(value, simdjson.Object) else value


def _lists_in(text: bytes) -> int:
    """At least as many as there are. `as_buffer` would flatten a list in a list without a word."""
    return text.count(b"[", 0, text.rfind(b"[") + 1)

"""The fast path for JSON: lists of plain numbers go from text to doubles through simdjson.

A general parser makes a Python float of every number, which would be half of a single
prediction's time. These functions give None for anything unusual or wrong, and `json_body` then
reads it or says why not. For one thread only.
"""

from contextlib import suppress
from typing import Any

from lgpsvm_service.schemas import JsonBody, Sample

try:
    import simdjson
except ImportError:  # It has no wheels for the newest Pythons.
    _parser: Any = None
else:
    _parser = simdjson.Parser()

_NOT_PLAIN = (AttributeError, LookupError, RuntimeError, TypeError, ValueError)
_MAX_KEYS = 32  # simdjson finds each key by a linear search.


def plain_body(text: bytes, most_samples: int) -> JsonBody | None:
    with suppress(*_NOT_PLAIN):
        document = _parser.parse(text)
        fields = _fields(document, but="samples")
        count = len(nodes := document["samples"])
        lists = 1 + count + sum(isinstance(value, list) for value in fields.values())
        if count <= most_samples and _lists_in(text) == lists:
            return JsonBody.model_validate(fields | {"samples": [_sample(node) for node in nodes]})
    return None


def plain_numbers(text: bytes) -> Any:
    """A buffer of doubles, or None."""
    with suppress(*_NOT_PLAIN):
        if _lists_in(text) == 1:
            return _doubles(_parser.parse(text))
    return None


def _sample(node: Any) -> Sample:
    sample = Sample.model_validate(_fields(node, but="values") | {"values": []})
    sample.values = _doubles(node["values"])
    return sample


def _doubles(node: Any) -> Any:
    return memoryview(node.as_buffer(of_type="d")).cast("d")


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

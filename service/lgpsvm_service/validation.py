"""Turns pydantic's complaints into one short sentence that never repeats the input."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from lgpsvm.errors import DataError, quote
from lgpsvm_service.schemas import NO_BOOLEANS

ModelT = TypeVar("ModelT", bound=BaseModel)
Place = Sequence[str | int]

_PLAINER = {
    "extra_forbidden": "unknown key; a sample has id, label, group and values",
    "float_type": "expected a number or null",
    "list_type": "expected a list",
    "missing": "it is required",
    "model_type": "expected an object",
    "string_pattern_mismatch": "expected one line of text without control characters",
}


def validate_options(kind: type[ModelT], values: Mapping[str, Any]) -> ModelT:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
    if first["type"] == "extra_forbidden":
        raise unknown_option(first["loc"][0], list(kind.model_fields))
    raise DataError(explain(first, first["loc"]))


def validate_json(kind: type[ModelT], text: bytes, place: Place = ()) -> ModelT:
    has_booleans = _contains(text, b"true") or _contains(text, b"false")
    try:
        document = orjson.loads(text)  # It refuses NaN and numbers that overflow.
        return kind.model_validate(document, context=None if has_booleans else NO_BOOLEANS)
    except orjson.JSONDecodeError as error:
        raise not_json(f"{error} of {_spell(place)}" if place else str(error)) from None
    except ValidationError as error:
        # `values` is tried as a list and as an object. The try that got further is the one meant.
        found = max(error.errors(include_input=False)[:2], key=lambda each: len(each["loc"]))
    raise DataError(explain(found, [*place, *found["loc"]]))


def _contains(text: bytes, word: bytes) -> bool:
    """As `word in text`, but it skips the long runs of digits at either end ten times as fast."""
    start = text.find(word[0])
    return start >= 0 and text.find(word, start, text.rfind(word[-2]) + 2) >= 0


def not_json(reason: str) -> DataError:
    return DataError(
        f"The body is not valid JSON: {reason[:200]}. "
        "Send an object with samples, and null for a missing value."
    )


def unknown_option(name: object, known: Sequence[str]) -> DataError:
    remedy = f"The options here are {', '.join(known)}." if known else "This route takes none."
    return DataError(f"Unknown option {quote(name)}. {remedy}")


def explain(error: Mapping[str, Any], place: Place) -> str:
    message = _PLAINER.get(error["type"], error["msg"])
    return f"{_spell(place) or 'The body'}: {message[0].lower()}{message[1:]}."


def _spell(place: Place) -> str:
    """Such as `samples[3].values['TP53']`."""
    if list(place[2:3]) == ["values"]:
        # Pydantic names the union's member next, which means nothing to the sender.
        return _spell(place[:2]) + ".values" + "".join(_index(word) for word in place[4:])
    parts = (f".{word}" if _is_plain(word) else _index(word) for word in place)
    return "".join(parts).removeprefix(".")


def _is_plain(word: str | int) -> bool:
    return isinstance(word, str) and word.isidentifier() and len(word) <= 40


def _index(word: str | int) -> str:
    return f"[{word if isinstance(word, int) else quote(word)}]"

"""Turns pydantic's complaints into one short sentence that never repeats the input."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from lgpsvm.errors import DataError, quote

ModelT = TypeVar("ModelT", bound=BaseModel)
Place = Sequence[str | int]

_PLAINER = {
    "extra_forbidden": "unknown key; a sample has id, label, group and values",
    "finite_number": "expected a finite number, or null for a missing value",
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
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        # `values` is tried as a list and as an object. The try that got further is the one meant.
        found = max(error.errors(include_input=False)[:2], key=lambda each: len(each["loc"]))
    if found["type"] == "json_invalid":
        raise not_json(found["ctx"]["error"])
    raise DataError(explain(found, [*place, *found["loc"]]))


def not_json(reason: str) -> DataError:
    return DataError(
        f"The body is not valid JSON: {reason[:200]}. "
        "Send an object with samples, and null for a missing value."
    )


def repeated_key(key: object, place: Place = ()) -> DataError:
    remedy = "Send it once"
    if "values" in place:
        remedy += (
            ", or send genes and lists of values, where a repeated gene takes its largest value"
        )
    return DataError(f"{_spell(place) or 'The body'}: the key {quote(key)} is repeated. {remedy}.")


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

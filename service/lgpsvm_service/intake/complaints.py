"""Says what is wrong with a JSON body in one short sentence that never repeats the input."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec
from pydantic import ValidationError

from lgpsvm.errors import DataError, quote

Place = Sequence[str | int]
"""The keys and indexes that lead to a part of the body."""

_PLAINER = {
    "list_type": "expected a list",
    "missing": "it is required",
    "model_type": "expected an object",
}


@contextmanager
def explained(place: Place = ()) -> Iterator[None]:
    """Turns what parsing or checking the JSON at `place` raises into a `DataError`."""
    try:
        yield
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        message = _PLAINER.get(first["type"], first["msg"])
        raise complaint([*place, *first["loc"]], message[0].lower() + message[1:]) from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        reason = str(error).removeprefix("JSON is malformed: ")[:200]
        raise DataError(
            f"The body is not valid JSON: {reason}. Send an object, with null for a missing value."
        ) from None


def complaint(place: Place, message: str) -> DataError:
    return DataError(f"{spell(place)}: {message}.")


def spell(place: Place) -> str:
    """Such as `samples[3].values['TP53']`."""
    text = ""
    for word in place:
        if isinstance(word, int):
            text += f"[{word}]"
        elif word.isidentifier() and len(word) <= 40 and not text.endswith(".values"):
            text += f".{word}"
        else:
            text += f"[{quote(word)}]"
    return text.removeprefix(".") or "The body"

"""The model file: a joblib pickle of built-in types only, so loading it runs no code.

The file holds {"format": "lgpsvm", "version": n, "sha256": ..., "model": JSON, "arrays": [bytes]}.
The JSON follows `schema.py`, with each array replaced by its dtype, shape and place in the list.
"""

import hashlib
import json
import os
import pickle
import uuid
from pathlib import Path
from typing import Any, ClassVar, NoReturn

import numpy as np

from lgpsvm.bundle import schema
from lgpsvm.bundle.migrations import FORMAT_VERSION, migrate
from lgpsvm.errors import BundleError, quote

_DTYPES = ("<f4", "<f8", "<i8")
_MOST_DIGITS, _LARGEST = 100, 1e100  # so that any sum or ratio of stored numbers stays finite


def write(model: object, path: Path) -> None:
    """Leaves either the whole file or what was there before."""
    import joblib  # slow to import, and prediction never needs it

    arrays: list[bytes] = []

    def set_aside(array: np.ndarray[Any, Any]) -> dict[str, Any]:
        arrays.append(array.tobytes())
        return {"dtype": array.dtype.str, "shape": array.shape, "array": len(arrays) - 1}

    text = json.dumps(schema.to_document(model), default=set_aside)
    content = {"format": "lgpsvm", "version": FORMAT_VERSION, "sha256": _digest(text, arrays)}
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        with partial.open("wb") as file:
            joblib.dump({**content, "model": text, "arrays": arrays}, file, protocol=4)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read(path: Path) -> dict[str, Any]:
    """A model's fields, each checked, from a bundle of any released format."""
    name = quote(path.name, 80)
    damaged = BundleError(
        f"{name} is damaged or is not an lgpsvm model. Copy it again, or train again."
    )
    with path.open("rb") as file:
        try:
            content = _DataOnly(file).load()
            version = int(content["version"]) if content["format"] == "lgpsvm" else 0
        except Exception as error:  # a damaged pickle can raise almost anything
            raise damaged from error
    if version > FORMAT_VERSION:
        raise BundleError(
            f"{name} has format {min(version, 10**9)}, from a newer lgpsvm; this one reads format "
            f"{FORMAT_VERSION} and earlier. Upgrade lgpsvm."
        )
    try:
        text, arrays = content["model"], content["arrays"]
        if version < 1 or content["sha256"] != _digest(text, arrays):
            raise ValueError("wrong checksum")
        unused = dict(enumerate(arrays))  # each is used once, so a small file stays small

        def with_array(entry: dict[str, Any]) -> Any:
            if entry.keys() != {"dtype", "shape", "array"} or entry["dtype"] not in _DTYPES:
                return entry
            return np.frombuffer(unused.pop(entry["array"]), entry["dtype"]).reshape(entry["shape"])

        if "\\ud" in text:  # half of a surrogate pair, which no page or database would take
            text = json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace")
        document = json.loads(
            text, object_hook=with_array, parse_int=_whole_number, parse_float=_real_number
        )
        return schema.from_document(migrate(document, version))
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        raise damaged from error


class _DataOnly(pickle._Unpickler):
    """The Python unpickler, less one opcode: the C one fills any size a damaged file asks for."""

    dispatch: ClassVar = {
        code: load
        for code, load in pickle._Unpickler.dispatch.items()
        if code != pickle.BYTEARRAY8[0]
    }

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError("a bundle refers to no code")


def _whole_number(text: str) -> int:
    if len(text) > _MOST_DIGITS:
        raise ValueError("a number is out of range")
    return int(text)


def _real_number(text: str) -> float:
    if abs(number := float(text)) > _LARGEST:
        raise ValueError("a number is out of range")
    return number


def _digest(text: str, arrays: list[bytes]) -> str:
    digest = hashlib.sha256(text.encode())
    for array in arrays:
        digest.update(array)
    return digest.hexdigest()

"""The model file: a joblib pickle of built-in types only, so loading it runs no code.

The file holds {"format": "lgpsvm", "version": n, "sha256": ..., "model": JSON, "arrays": [bytes]}.
The JSON is the model's fields, with each array replaced by its dtype, shape and place in the list.
"""

import dataclasses
import hashlib
import json
import os
import pickle
import types
import uuid
from pathlib import Path
from typing import Any, ClassVar, NoReturn, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from lgpsvm.errors import BundleError, quote

FORMAT_VERSION = 1
_DTYPES = ("<f4", "<f8", "<i8")

Stored = TypeVar("Stored")


def write(model: object, path: Path) -> None:
    """Leaves either the whole file or what was there before."""
    import joblib  # slow to import, and prediction never needs it

    arrays: list[bytes] = []
    text = json.dumps(_flatten(model, arrays))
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


def read(kind: type[Stored], path: Path) -> Stored:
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
            f"{FORMAT_VERSION}. Upgrade lgpsvm."
        )
    try:
        text, arrays = content["model"], content["arrays"]
        if version != FORMAT_VERSION or content["sha256"] != _digest(text, arrays):
            raise ValueError("wrong checksum")
        model: Stored = _restore(kind, json.loads(text), arrays)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise damaged from error
    return model


class _DataOnly(pickle._Unpickler):
    """The Python unpickler, less one opcode: the C one fills any size a damaged file asks for."""

    dispatch: ClassVar = {
        code: load
        for code, load in pickle._Unpickler.dispatch.items()
        if code != pickle.BYTEARRAY8[0]
    }

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError("a bundle refers to no code")


def _digest(text: str, arrays: list[bytes]) -> str:
    digest = hashlib.sha256(text.encode())
    for array in arrays:
        digest.update(array)
    return digest.hexdigest()


def _flatten(value: Any, arrays: list[bytes]) -> Any:
    if isinstance(value, np.ndarray):
        value = value.astype(value.dtype.newbyteorder("<"), copy=False)
        arrays.append(value.tobytes())
        return {"dtype": value.dtype.str, "shape": value.shape, "array": len(arrays) - 1}
    if isinstance(value, BaseModel):
        return value.model_dump()
    if dataclasses.is_dataclass(value):
        return {f.name: _flatten(getattr(value, f.name), arrays) for f in dataclasses.fields(value)}
    return value


def _restore(kind: Any, value: Any, arrays: list[bytes]) -> Any:
    """Our own annotations, never the file, say which classes get built."""
    if get_origin(kind) in (Union, types.UnionType):
        return None if value is None else _restore(get_args(kind)[0], value, arrays)
    if get_origin(kind) in (np.ndarray, NDArray):
        if value["dtype"] not in _DTYPES:
            raise ValueError("unknown dtype")
        return np.frombuffer(arrays[value["array"]], value["dtype"]).reshape(value["shape"]).copy()
    if get_origin(kind) is None and issubclass(kind, BaseModel):
        return kind.model_validate(value)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{name: _restore(hints[name], each, arrays) for name, each in value.items()})
    return value

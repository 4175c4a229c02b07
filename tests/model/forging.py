"""Bundles with one entry changed and a checksum that is still right."""

import copy
import json

import joblib
import numpy as np

from lgpsvm.bundle import container

_ABSENT = object()
_NUMBERS = [0, -1, 1e-300, 0.999, 2, 1e6, 1e308, -1e308, 10**30, 10**400, float("nan")]
_TEXTS = ["", "other", "$\\x{ </script>\x00", "\ud800", "x" * 3000]


def opened(path):
    """The format's version, and the document with its arrays in place."""
    content = joblib.load(path)

    def with_array(entry):
        if entry.keys() != {"dtype", "shape", "array"}:
            return entry
        data = content["arrays"][entry["array"]]
        return np.frombuffer(data, entry["dtype"]).reshape(entry["shape"])

    return content["version"], json.loads(content["model"], object_hook=with_array)


def write(path, version, document):
    arrays = []

    def set_aside(array):
        arrays.append(array.tobytes())
        return {"dtype": array.dtype.str, "shape": array.shape, "array": len(arrays) - 1}

    text = json.dumps(document, default=set_aside)
    content = {"format": "lgpsvm", "version": version, "model": text, "arrays": arrays}
    joblib.dump(content | {"sha256": container._digest(text, arrays)}, path, protocol=4)


def entries(node, place=()):
    """Every entry with its place. The first item of a list stands for the rest."""
    if place:
        yield place, node
    if isinstance(node, dict):
        for key, child in node.items():
            yield from entries(child, (*place, key))
    elif isinstance(node, list) and node:
        yield from entries(node[0], (*place, 0))


def changes(value):
    """What might stand where `value` does."""
    found = [None, _ABSENT]
    if isinstance(value, np.ndarray):
        found += [value[:0], value[..., :0], value[:-1], value[..., :-1], value[None], value[::-1]]
        found += [value.astype("<f8" if value.dtype.kind == "i" else "<i8"), value.tolist()]
        fills = [0, 1, -1, 9999, 10**9]
        if value.dtype.kind == "f":
            fills += [1e-30, 99, 1e12, 1e17, 1e30, -1e30, np.nan, np.inf]
            fills += [1e-300, 1e100, 1e150] * (value.itemsize == 8)
        return found + [np.full_like(value, fill) for fill in fills]
    if isinstance(value, bool):
        return [*found, not value]
    if isinstance(value, int | float):
        return found + _NUMBERS
    if isinstance(value, str):
        return [*found, 1, *_TEXTS]
    if isinstance(value, list):
        return [*found, [], value[1:], value * 2, value[::-1], value[:1] * len(value), {}]
    if isinstance(value, dict):
        items = list(value.items())
        renamed = {f"{key}?": each for key, each in items[:1]}
        return [*found, {}, [], dict(items[::-1]), dict(items[1:]) | renamed, value | renamed]
    return [_ABSENT, 0, 1, "other", [], {}]


def changed(document, place, value):
    document = copy.copy(document)
    if len(place) > 1:
        document[place[0]] = changed(document[place[0]], place[1:], value)
    elif value is _ABSENT:
        del document[place[0]]
    else:
        document[place[0]] = value
    return document

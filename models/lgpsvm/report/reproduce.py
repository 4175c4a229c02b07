"""The command, or the Python call, that trains a model again."""

import shlex
from collections.abc import Mapping

from lgpsvm.options import ReadOptions, TrainOptions


def shell_command(source: Mapping[str, str], options: TrainOptions) -> str | None:
    """None where the data did not come from a named file."""
    if not source.get("data"):
        return None
    words = ["lgpsvm", "train", _path(source["data"])]
    if source.get("labels"):
        words += ["--labels", _path(source["labels"])]
    reading = {name: source[name] for name in ReadOptions.model_fields if name in source}
    for name, value in (reading | _settings(options)).items():
        flag, text = "--" + name.replace("_", "-"), str(value)
        # On its own, a value that starts with a dash would be taken for a flag.
        words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return shlex.join([*words, "-o", "model.joblib"])


def python_call(options: TrainOptions) -> str:
    arguments = ", ".join(f"{name}={value!r}" for name, value in _settings(options).items())
    return f"model = lgpsvm.train(dataset, {arguments})"


def _settings(options: TrainOptions) -> dict[str, object]:
    """Defaults are spelled out, so the command holds if a later release changes them."""
    unused = set() if options.validation == "holdout" else {"test_fraction"}
    return options.model_dump(exclude_none=True, exclude=unused)


def _path(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name

"""The command, or the Python call, that makes a model again."""

import shlex
from collections.abc import Mapping

from lgpsvm.card import ModelCard
from lgpsvm.options import ReadOptions, TrainOptions
from lgpsvm.report.wording import files


def shell_command(model: ModelCard) -> str | None:
    """None where the data did not come from named files."""
    verb, source, settings = "train", model.source, _settings(model.options)
    if model.adaptation:
        verb, source = "adapt parent.joblib", model.adaptation.source
        settings = {"name": model.options.name}
    if not (data := files(source, "data")):
        return None
    flags = shlex.join([*_reading_flags(source), *_flags(settings), "-o", "model.joblib"])
    return f"lgpsvm {verb} {' '.join(map(_data_argument, data))} {flags}"


def python_call(model: ModelCard) -> str:
    settings = ", ".join(f"{name}={value!r}" for name, value in _settings(model.options).items())
    call = f"lgpsvm.train(dataset, {settings})"
    if model.adaptation:
        call = f"parent.adapt(dataset, name={model.options.name!r})"
    return f"model = {call}{'.shareable()' if model.is_shareable else ''}"


def _data_argument(name: str) -> str:
    """Many files are recorded as one pattern, whose star is left for the shell to expand."""
    return "*".join(shlex.quote(part) if part else "" for part in _path(name).split("*", 1))


def _reading_flags(source: Mapping[str, str]) -> list[str]:
    words = []
    for role in ("labels", "gene_map"):
        for name in files(source, role):
            words += _flags({role: _path(name)})
    return words + _flags({name: source.get(name) for name in ReadOptions.model_fields})


def _flags(options: Mapping[str, object]) -> list[str]:
    words = []
    for name, value in options.items():
        if value is not None:
            flag, text = "--" + name.replace("_", "-"), str(value)
            # On its own, a value that starts with a dash would be taken for a flag.
            words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return words


def _settings(options: TrainOptions) -> dict[str, object]:
    """Defaults are spelled out, so the command holds if a later release changes them."""
    unused = set() if options.validation == "holdout" else {"test_fraction"}
    return options.model_dump(exclude_none=True, exclude=unused)


def _path(name: str) -> str:
    return f"./{name}" if name.startswith(("-", "*")) else name

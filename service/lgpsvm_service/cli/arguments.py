"""The commands and their flags. Option flags derive from `lgpsvm.options`."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from types import NoneType
from typing import Any, Literal, TypeVar, get_args, get_origin

from lgpsvm.options import (
    NameOption,
    OptionError,
    Options,
    PredictOptions,
    ReadOptions,
    TrainOptions,
)
from lgpsvm.version import __version__

OptionsT = TypeVar("OptionsT", bound=Options)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lgpsvm",
        description="Turns a labelled gene-expression matrix into a validated cancer classifier. "
        "For research, not for diagnosis.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"lgpsvm {__version__}")
    parser.add_argument("--traceback", action="store_true", help="show where an error came from")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    serve = command("serve", "run the HTTP service and the web page")
    serve.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    serve.add_argument("--port", type=int, default=8000, help="default: %(default)s")

    worker = command("worker", "run training jobs from the broker at LGPSVM_BROKER_URL")
    worker.add_argument(
        "--check", action="store_true", help="only test whether a worker is alive on this host"
    )

    train = command("train", "train and validate a model, without a server")
    _add_data(train)
    _add_output(train, "MODEL")
    _add_report(train, "also write the HTML report")
    train.add_argument("--threads", type=_count, metavar="N", help="default: every available CPU")
    _add_options(train, TrainOptions, "training")

    predict = command("predict", "call each sample's class; prints CSV")
    _add_model(predict)
    _add_data(predict, labelled=False)
    _add_report(predict, "also write HTML pages that explain each call")
    _add_options(predict, PredictOptions, "predicting")

    evaluate = command("evaluate", "score a model on a labelled cohort; prints JSON")
    _add_model(evaluate)
    _add_data(evaluate)
    _add_report(evaluate, "also write an HTML report on this cohort")
    evaluate.add_argument(
        "--against", type=Path, metavar="MODEL", help="a second model, to compare with"
    )

    adapt = command("adapt", "make a model for another lab, from that lab's samples")
    _add_model(adapt)
    _add_data(adapt)
    _add_output(adapt, "NEW")
    _add_options(adapt, NameOption, "naming")

    share = command("share", "make a form of a model that holds no patient's data")
    _add_model(share)
    _add_output(share, "NEW")

    show = command("show", "describe a saved model; prints JSON")
    _add_model(show)
    _add_report(show, "also write its HTML report")
    show.add_argument(
        "--csv",
        choices=("predictions", "genes", "weights", "panel"),
        help="print this table instead",
    )

    _add_data(command("inspect", "show how data is read; prints JSON"))

    example = command("example", "write the bundled cohort as train.csv.gz and test.csv.gz")
    example.add_argument("folder", type=Path, metavar="DIR")
    return parser


def parse_arguments(words: Sequence[str] | None) -> argparse.Namespace:
    """Unlike argparse alone, this takes DATA after a flag too: a.csv --labels a.cls b.csv."""
    parser = build_parser()
    arguments, rest = parser.parse_known_args(words)
    has_flag = any(word.startswith("-") and word != "-" for word in rest)
    if rest and (has_flag or "data" not in arguments):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        arguments.data += map(Path, rest)
    return arguments


def options_from(arguments: argparse.Namespace, kind: type[OptionsT]) -> OptionsT:
    given = {
        name: ",".join(value) if kind.is_list(name) else value
        for name, value in vars(arguments).items()
        if name in kind.model_fields
    }
    try:
        return kind.checked(**given)
    except OptionError as error:
        name = error.option or ""
        raise OptionError(str(error).replace(name, _flag(name), 1)) from None


def _add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a saved model")


def _add_output(parser: argparse.ArgumentParser, metavar: str) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar=metavar, help="where to save the model"
    )


def _add_report(parser: argparse.ArgumentParser, summary: str) -> None:
    parser.add_argument("--report", type=Path, metavar="FILE", help=summary)


def _add_data(parser: argparse.ArgumentParser, *, labelled: bool = True) -> None:
    parser.add_argument(
        "data",
        type=Path,
        nargs="+",
        metavar="DATA",
        help="expression matrices, files of one sample each, folders or archives; "
        "- is standard input",
    )
    parser.set_defaults(labels=[])
    if labelled:
        parser.add_argument(
            "--labels",
            type=Path,
            action="append",
            metavar="FILE",
            help="the classes, if they are in a file of their own; may be repeated",
        )
    parser.add_argument(
        "--gene-map",
        type=Path,
        metavar="FILE",
        help="a table from the data's gene ids, such as probes, to other ids",
    )
    _add_options(parser, ReadOptions, "reading")


def _add_options(parser: argparse.ArgumentParser, kind: type[Options], title: str) -> None:
    group = parser.add_argument_group(title)
    for name, field in kind.model_fields.items():
        how: dict[str, Any] = {"choices": _choices(field.annotation)}
        remark = "" if field.default is None else f" Default: {field.default}."
        if field.annotation is bool:
            how, remark = {"action": "store_true"}, ""
        elif kind.is_list(name):
            how, remark = {"action": "append", "metavar": "A,B"}, " May be repeated."
        summary = f"{field.description}{remark}".replace("%", "%%")
        group.add_argument(_flag(name), default=argparse.SUPPRESS, help=summary, **how)


def _choices(annotation: Any) -> tuple[str, ...] | None:
    if NoneType in get_args(annotation):
        annotation = get_args(annotation)[0]
    return get_args(annotation) if get_origin(annotation) is Literal else None


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("expected a whole number of at least 1")
    return int(text)

"""The commands and their flags. Option flags derive from `lgpsvm.options`."""

import argparse
from pathlib import Path
from types import NoneType
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import ValidationError

from lgpsvm.errors import DataError
from lgpsvm.options import Options, PredictOptions, ReadOptions, TrainOptions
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
    train.add_argument(
        "-o", "--output", type=Path, required=True, metavar="MODEL", help="where to save the model"
    )
    train.add_argument("--report", type=Path, metavar="FILE", help="also write the HTML report")
    train.add_argument("--threads", type=_count, metavar="N", help="default: every available CPU")
    _add_options(train, TrainOptions, "training")

    predict = command("predict", "call each sample's class; prints CSV")
    _add_model(predict)
    _add_data(predict, labelled=False)
    _add_options(predict, PredictOptions, "predicting")

    evaluate = command("evaluate", "score a model on a labelled cohort; prints JSON")
    _add_model(evaluate)
    _add_data(evaluate)

    _add_data(command("inspect", "show how a file is read; prints JSON"))

    example = command("example", "write the bundled cohort as train.csv.gz and test.csv.gz")
    example.add_argument("folder", type=Path, metavar="DIR")
    return parser


def options_from(arguments: argparse.Namespace, kind: type[OptionsT]) -> OptionsT:
    given = {name: value for name, value in vars(arguments).items() if name in kind.model_fields}
    try:
        return kind(**given)
    except ValidationError as error:
        first = error.errors()[0]
        raise DataError(f"{_flag(str(first['loc'][0]))}: {first['msg']}.") from None


def _add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a saved model")


def _add_data(parser: argparse.ArgumentParser, *, labelled: bool = True) -> None:
    parser.add_argument(
        "data", type=Path, metavar="DATA", help="the expression matrix, or - for standard input"
    )
    if labelled:
        parser.add_argument(
            "--labels", type=Path, metavar="FILE", help="the classes, if they are in a second file"
        )
    _add_options(parser, ReadOptions, "reading")


def _add_options(parser: argparse.ArgumentParser, kind: type[Options], title: str) -> None:
    group = parser.add_argument_group(title)
    for name, field in kind.model_fields.items():
        default = "" if field.default is None else f" Default: {field.default}."
        group.add_argument(
            _flag(name),
            choices=_choices(field.annotation),
            default=argparse.SUPPRESS,
            help=f"{field.description}{default}".replace("%", "%%"),
        )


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

"""Shows a function's `**options` in `help`, from their one definition in `options.py`."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

from lgpsvm.options import Options

Function = TypeVar("Function", bound=Callable[..., Any])


def takes_options(options: type[Options]) -> Callable[[Function], Function]:
    """Spells out `**options` in the signature, and adds each to the end of the docstring.

    The docstring should end with its `Args:` section. The function still checks what it is given.
    """

    def describe(function: Function) -> Function:
        signature = inspect.signature(function)
        parameters = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        lines = [inspect.cleandoc(function.__doc__ or "")]
        for name, field in options.model_fields.items():
            kind, default = inspect.Parameter.KEYWORD_ONLY, field.default
            parameters.append(
                inspect.Parameter(name, kind, default=default, annotation=field.annotation)
            )
            text = f"{name}: {field.description}"
            lines.append(textwrap.fill(text, 92, initial_indent=" " * 4, subsequent_indent=" " * 8))
        function.__dict__["__signature__"] = signature.replace(parameters=parameters)
        function.__doc__ = "\n".join(lines)
        return function

    return describe

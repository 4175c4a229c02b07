"""Errors a user can act on. Each message names the cause, the place and the remedy."""

from collections.abc import Sequence


class LgpsvmError(ValueError):
    """The input cannot be used. The message is meant for the user, never for a log."""


class DataError(LgpsvmError):
    """The data or an option is unusable or ambiguous."""


class LimitError(DataError):
    """The input is past one of the `Limits`."""


class BundleError(LgpsvmError):
    """A model file is damaged, is not a bundle, or comes from a newer release."""


def quote(text: object, width: int = 40) -> str:
    """Users' text for a message: quoted, and short however long it was."""
    text = str(text)
    return repr(text if len(text) <= width else text[: width - 1] + "…")


def quote_some(items: Sequence[object], most: int = 5) -> str:
    """The first few of `items`, and how many more there are."""
    shown = ", ".join(quote(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"

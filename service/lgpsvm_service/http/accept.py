"""Chooses the form of an answer from the request's Accept header, as RFC 9110 describes."""

from functools import lru_cache

JSON, CSV, HTML = "application/json", "text/csv", "text/html"


@lru_cache(maxsize=64)
def preferred_type(accept: str, *offered: str) -> str:
    """The offered type with the highest q, and of equals the one that the header names first.

    If the header admits none of them, the answer is still the first that is offered.
    """
    ranges: dict[str, tuple[float, int]] = {}
    for position, item in enumerate(accept.lower().split(",")):
        media_range, *parameters = (part.strip() for part in item.split(";"))
        ranges.setdefault(media_range, (_quality(parameters), -position))

    def rank(media_type: str) -> tuple[float, ...]:
        narrowest_first = (media_type, f"{media_type.partition('/')[0]}/*", "*/*")
        for width, media_range in enumerate(narrowest_first):
            if media_range in ranges:
                quality, earliness = ranges[media_range]
                return (quality, -width, earliness) if quality > 0 else ()
        return ()

    return max(offered, key=rank)


def _quality(parameters: list[str]) -> float:
    for parameter in parameters:
        if parameter.startswith("q="):
            try:
                return float(parameter[2:])
            except ValueError:
                return 0
    return 1

"""Who may ask: the holder of the key, or without one, programs and pages on this machine."""

import hmac
import ipaddress
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import urlsplit

from fastapi import HTTPException

_OPEN_PATHS = ("/", "/health", "/docs", "/openapi.json")
_OPEN_FOLDERS = ("/static/", "/static-docs/", "/example/")

Headers = Mapping[bytes, bytes]


def is_open(path: str) -> bool:
    """Whether the path shows nobody's data."""
    return path in _OPEN_PATHS or path.startswith(_OPEN_FOLDERS)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.removesuffix(".").rpartition(".")[2] == "localhost"


def check_key(path: str, headers: Headers, key: bytes) -> None:
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    has_key = scheme.lower() == b"bearer" and hmac.compare_digest(token.strip(), key)
    if not (has_key or is_open(path)):
        raise HTTPException(
            401,
            "The API key is missing or wrong. Send it in the header Authorization: Bearer KEY.",
            {"WWW-Authenticate": "Bearer"},
        )


def check_local(path: str, headers: Headers) -> None:
    """Keeps out other sites' pages, whether they call us directly or point their name at us."""
    host = headers.get(b"host", b"")
    if not _names_loopback(host):
        raise HTTPException(
            403,
            "Without an API key, the service answers only to localhost, 127.0.0.1 or [::1]. "
            "Set LGPSVM_API_KEY to use another name.",
        )
    origin = headers.get(b"origin")
    is_foreign = headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site") or (
        origin is not None and origin.partition(b"://")[2] != host
    )
    if is_foreign and not is_open(path):
        raise HTTPException(403, "Requests from another site's page are refused. Open / instead.")


@lru_cache(maxsize=16)
def _names_loopback(host: bytes) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host.decode()}").hostname or "")
    except ValueError:
        return False

"""Reads LGPSVM_BROKER_URL once, since Celery and redis-py would each read it in their own way."""

import socket
from typing import Any
from urllib.parse import quote

import redis
from redis.connection import parse_url

from lgpsvm_worker.failures import SetupError

# What a URL may set beside the address and TLS, and the value if it does not.
_TIMING = {
    "socket_timeout": 2,
    "socket_connect_timeout": 2,
    "socket_keepalive": True,
    "health_check_interval": 5,
}
_ADDRESS = {"host": "localhost", "port": 6379, "db": 0, "username": "", "password": ""}
_TLS = {
    "ssl_cert_reqs": "required",
    "ssl_check_hostname": True,
    "ssl_ca_certs": None,
    "ssl_ca_path": None,
    "ssl_certfile": None,
    "ssl_keyfile": None,
    "ssl_password": None,
}
# A worker that waits for a message sends nothing, so only these probes find a dead connection.
_PROBES = {"TCP_KEEPIDLE": 5, "TCP_KEEPINTVL": 2, "TCP_KEEPCNT": 3}


class BrokerUrl:
    def __init__(self, url: str) -> None:
        try:
            given: dict[str, Any] = parse_url(url)  # type: ignore[no-untyped-call]
        except ValueError:  # Its message may quote a part of the password.
            raise SetupError(
                "LGPSVM_BROKER_URL must look like redis://:PASSWORD@HOST:6379/0?socket_timeout=5, "
                "with any special character of the password percent-encoded."
            ) from None
        has_tls = given.pop("connection_class", None) is not None
        self._address, self.timing, self.tls = (
            {name: given.pop(name, default) for name, default in defaults.items()}
            for defaults in (_ADDRESS, _TIMING, _TLS if has_tls else {})
        )
        if given:
            raise SetupError(
                f"LGPSVM_BROKER_URL has the unknown option {min(given)}. The options are "
                f"{', '.join(_TIMING)} and, with rediss://, {', '.join(_TLS)}."
            )
        self.timing["socket_keepalive_options"] = {
            getattr(socket, name): value for name, value in _PROBES.items() if hasattr(socket, name)
        }
        if has_tls:  # Celery's manual spells these as CERT_REQUIRED and so on.
            checks = self.tls["ssl_cert_reqs"].lower().removeprefix("cert_")
            if checks not in ("required", "optional", "none"):
                raise SetupError("In LGPSVM_BROKER_URL, ssl_cert_reqs must be required or none.")
            self.tls["ssl_cert_reqs"] = checks

    def without_options(self) -> str:
        """The address alone, which leaves Celery nothing to interpret."""
        host, port, db, user, password = self._address.values()
        login = f"{quote(user, safe='')}:{quote(password, safe='')}"
        return f"redis://{login}@{f'[{host}]' if ':' in host else host}:{port}/{db}"

    def client(self) -> redis.Redis:
        options = {**self._address, **self.timing, **self.tls, "retry": None}
        return redis.Redis(ssl=bool(self.tls), **options)

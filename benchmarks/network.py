"""A private network of two hosts, between which packets can be dropped. It needs root on Linux."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests import servers

HERE, THERE = "192.0.2.1", "192.0.2.2"
_INSIDE = "SOAK_HAS_OWN_NETWORK"


def leave_the_real_network() -> None:
    """Starts this program again in a network namespace of its own, which ends with it."""
    if _INSIDE not in os.environ:
        os.execvpe("unshare", ["unshare", "--net", *sys.orig_argv], os.environ | {_INSIDE: "1"})
    _ip("link set lo up")


@contextmanager
def other_host() -> Iterator[list[str]]:
    """Gives the words that run a command on the other host."""
    with servers.Process(["unshare", "--net", "sleep", "infinity"]) as holder:
        pid = holder.popen.pid
        ours, theirs = (Path(f"/proc/{each}/ns/net") for each in ("self", pid))
        servers.wait_until(lambda: theirs.readlink() != ours.readlink(), "the namespace")
        launcher = ["nsenter", f"--net={theirs}"]
        _ip(f"link add here type veth peer name there netns {pid}")
        for prefix, device, address in (([], "here", HERE), (launcher, "there", THERE)):
            _ip(f"address add {address}/30 dev {device}", *prefix)
            _ip(f"link set {device} up", *prefix)
        # The rule that delivers to this host comes first by default, and would outrank a drop.
        _ip("rule add priority 100 lookup local")
        _ip("rule del priority 0")
        yield launcher


@contextmanager
def dropping(port: int) -> Iterator[None]:
    """Packets between the other host and this port vanish, and neither side is told."""
    rules = [f"from {THERE} dport {port}", f"to {THERE} sport {port}"]
    for rule in rules:
        _ip(f"rule add priority 10 {rule} blackhole")
    try:
        yield
    finally:
        for rule in rules:
            _ip(f"rule del priority 10 {rule} blackhole")


def _ip(arguments: str, *launcher: str) -> None:
    subprocess.run([*launcher, "ip", *arguments.split()], check=True)

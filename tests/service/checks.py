"""What several test files do the same way."""

import csv
import io
import subprocess

from tests import servers


def detail(answer, status):
    """The detail of an answer that must be a short RFC 9457 problem with this status."""
    assert answer.status_code == status, answer.text
    assert answer.headers["content-type"] == "application/problem+json"
    assert answer.json()["status"] == status
    assert len(answer.content) < 1500
    return answer.json()["detail"]


def ok(answer, status=200):
    assert answer.status_code == status, answer.text
    return answer


def lgpsvm(*words, **settings):
    done = subprocess.run(
        [servers.LGPSVM, *map(str, words)],
        env=servers.environment(**settings),
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert "Traceback" not in done.stderr
    return done


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))

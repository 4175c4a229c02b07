"""A real service, and the Chromium on PATH."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from tests.servers import service

PATIENCE_MS = 60_000
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


# Not for the session: Playwright keeps an event loop running, which other tests' loops refuse.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="module")
def running_service(tmp_path_factory):
    with service(tmp_path_factory.mktemp("service")) as server:
        yield server


@pytest.fixture
def server(running_service):
    """The service, with no job or model."""
    for kind in ("jobs", "models"):
        for record in running_service.http.get(f"/{kind}").json()[kind]:
            running_service.http.delete(f"/{kind}/{record['id']}").raise_for_status()
    return running_service


@pytest.fixture
def page(browser):
    """A tab that fails its test on a console error, an exception or an alert, in any tab it opens.

    `page.requested` lists the addresses asked for. A test pops what it expects off `page.errors`.
    """
    errors, requested = [], []

    def answer(dialog):
        if dialog.type == "alert":
            errors.append(f"alert: {dialog.message}")
        dialog.accept()

    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", lambda line: line.type == "error" and errors.append(line.text))
        context.on("weberror", lambda thrown: errors.append(str(thrown.error)))
        context.on("request", lambda request: requested.append(request.url))
        context.on("dialog", answer)
        tab = context.new_page()
        tab.errors, tab.requested = errors, requested
        yield tab
    assert errors == []

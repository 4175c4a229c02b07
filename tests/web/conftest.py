"""One real service for all tests, and each test in both the Chromium and the Firefox on PATH."""

import shutil
import uuid

import pytest
from playwright.sync_api import expect, sync_playwright
from tests.conftest import skip_if_not_installed
from tests.report.cohorts import cohort, save
from tests.servers import find_program, service
from tests.web.actions import QUICK, SIZES

PATIENCE_MS = 60_000
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
PROGRAMS = {"chromium": ["chromium", "chromium-browser"], "firefox": ["firefox-esr", "firefox"]}
# That channel drives an ordinary Firefox, through WebDriver BiDi.
LAUNCH = {"chromium": {"args": QUIET}, "firefox": {"channel": "moz-firefox"}}


# Not for the session: Playwright keeps an event loop running, which other tests' loops refuse.
@pytest.fixture(scope="package")
def playwright():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="package", params=list(PROGRAMS))
def browser(request, playwright, tmp_path_factory):
    with skip_if_not_installed():
        usual, other = PROGRAMS[request.param]
        program = shutil.which(other) or find_program(usual)
    downloads = tmp_path_factory.mktemp("downloads")
    launched = getattr(playwright, request.param).launch(
        executable_path=program, downloads_path=downloads, **LAUNCH[request.param]
    )
    launched.downloads = downloads
    yield launched
    launched.close()


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with service(tmp_path_factory.mktemp("service")) as running:
        yield running


@pytest.fixture(scope="package")
def training_file(tmp_path_factory):
    return save(cohort(SIZES), tmp_path_factory.mktemp("cohort") / "cohort.csv")


@pytest.fixture(scope="package")
def model(server, training_file):
    """The id of a model that no test changes."""
    return server.train(training_file, name="shared", **QUICK)["model_id"]


@pytest.fixture
def name():
    """A model's name that no other test uses."""
    return f"model-{uuid.uuid4().hex[:6]}"


@pytest.fixture
def page(browser):
    """A tab that fails its test on a console error, an exception or an alert, in any tab it opens.

    `page.requested` lists the addresses asked for, and `page.questions` what it agreed to.
    """
    errors, requested, questions = [], [], []

    def answer(dialog):
        (errors if dialog.type == "alert" else questions).append(dialog.message)
        dialog.accept()

    def note(line):
        # Chromium logs every refused request. The tests check what the page says of those.
        if line.type == "error" and not line.text.startswith("Failed to load resource"):
            errors.append(line.text)

    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note)
        context.on("weberror", lambda thrown: errors.append(str(thrown.error)))
        context.on("request", lambda request: requested.append(request.url))
        context.on("dialog", answer)
        tab = context.new_page()
        tab.errors, tab.requested, tab.questions = errors, requested, questions
        yield tab
    assert errors == []

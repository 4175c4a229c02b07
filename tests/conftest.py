"""What tests need from outside: the public cohorts and files, Redis and PostgreSQL.

A test skips when one is absent. In CI, a missing server fails it instead.
"""

import os
from contextlib import contextmanager
from pathlib import Path

import pytest
from tests import servers


def pytest_addoption(parser):
    parser.addoption(
        "--shared",
        type=Path,
        default=Path(__file__).parents[2] / "shared",
        help="folder that holds the public data/, files/, studies/ and the like",
    )


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Tests of servers go first, so that no process is left alone with a long one at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("service", "web", "worker"))


def shared_folder(request, name):
    folder = request.config.getoption("--shared") / name
    if not folder.is_dir():
        pytest.skip(f"no public {name} at {folder}; name the folder with --shared")
    return folder


@pytest.fixture(scope="session")
def shared_data(request):
    return shared_folder(request, "data")


@pytest.fixture(scope="session")
def shared_files(request):
    return shared_folder(request, "files")


@pytest.fixture(scope="session")
def shared_studies(request):
    return shared_folder(request, "studies")


@pytest.fixture(scope="session")
def shared_unseen(request):
    return shared_folder(request, "unseen")


@pytest.fixture(scope="session")
def shared_pipelines(request):
    return shared_folder(request, "pipelines")


@pytest.fixture(scope="session")
def shared_cases(request):
    return shared_folder(request, "cases")


@contextmanager
def skip_if_not_installed():
    try:
        yield
    except servers.MissingProgramError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def redis():
    with skip_if_not_installed(), servers.Redis() as server:
        yield server


@pytest.fixture(scope="module")
def postgres():
    with skip_if_not_installed(), servers.postgres() as server:
        yield server

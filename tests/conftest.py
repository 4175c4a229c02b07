"""Where the public cohorts and files are. Tests that need them skip when they are absent."""

from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption(
        "--shared",
        type=Path,
        default=Path(__file__).parents[2] / "shared",
        help="folder that holds the public data/ and files/",
    )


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

"""The web page, the API's documentation and the example files. None loads from another host."""

from pathlib import Path
from typing import Literal

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from lgpsvm.example import example_path
from lgpsvm_service.routes.common import attachment

router = APIRouter(tags=["Pages"])

_WEB = Path(__file__).parents[1] / "web"
# A report that the page opens inherits this policy, and it has inline styles and pictures.
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
)
_PAGE_HEADERS = {"Content-Security-Policy": _POLICY}


class GzipResponse(FileResponse):
    media_type = "application/gzip"


def mount_assets(app: FastAPI) -> None:
    app.mount("/static", StaticFiles(directory=_WEB))
    app.mount("/static-docs", StaticFiles(packages=[("fastapi_offline", "static")]))


@router.get("/", include_in_schema=False)
def page() -> Response:
    return FileResponse(_WEB / "index.html", headers=_PAGE_HEADERS)


@router.get("/docs", include_in_schema=False)
def docs() -> Response:
    return FileResponse(_WEB / "docs.html", headers=_PAGE_HEADERS)


@router.get("/example/{part}", response_class=GzipResponse)
def get_example(part: Literal["train", "test"]) -> Response:
    """The SRBCT cohort (Khan et al. 2001), as gzipped CSV."""
    headers = attachment(f"{part}.csv.gz")
    return GzipResponse(example_path(part), headers=headers, media_type=GzipResponse.media_type)

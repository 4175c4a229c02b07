"""The web page, the API's documentation and the example files. None loads from another host."""

from pathlib import Path
from typing import Literal

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from lgpsvm.example import example_path
from lgpsvm_service.routes.common import attachment

router = APIRouter(tags=["Pages"])

_WEB = Path(__file__).parents[1] / "web"
# A report that the page opens inherits this policy, and it has inline styles and pictures.
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
)
# After an upgrade, a browser must not run the modules that it cached beside the new ones.
_ALWAYS_CHECK = {"Cache-Control": "no-cache"}
_PAGE_HEADERS = {"Content-Security-Policy": _POLICY, **_ALWAYS_CHECK}


class GzipResponse(FileResponse):
    media_type = "application/gzip"


class _PageFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_ALWAYS_CHECK)
        return response


def mount_assets(app: FastAPI) -> None:
    app.mount("/static", _PageFiles(directory=_WEB))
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

"""The web page, the API's documentation and the example files. None loads from another host."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, FastAPI, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse, HTMLResponse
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
    headers = {"Content-Security-Policy": _POLICY, **_ALWAYS_CHECK}
    return FileResponse(_WEB / "index.html", headers=headers)


@router.get("/docs", include_in_schema=False)
def docs() -> Response:
    html = get_swagger_ui_html(
        openapi_url="openapi.json",
        title="lgpsvm API",
        swagger_js_url="static-docs/swagger-ui-bundle.js",
        swagger_css_url="static-docs/swagger-ui.css",
        swagger_favicon_url="static/icon.svg",
        swagger_ui_parameters={"validatorUrl": None},
    ).body
    [script] = re.findall(rb"<script>(.*?)</script>", html, re.DOTALL)
    digest = base64.b64encode(hashlib.sha256(script).digest()).decode()
    policy = f"{_POLICY}; script-src 'self' 'sha256-{digest}'"
    return HTMLResponse(html, headers={"Content-Security-Policy": policy})


@router.get("/example/{part}", response_class=GzipResponse)
def get_example(part: Literal["train", "test"]) -> Response:
    """The SRBCT cohort (Khan et al. 2001), as gzipped CSV."""
    headers = attachment(f"{part}.csv.gz")
    return GzipResponse(example_path(part), headers=headers, media_type=GzipResponse.media_type)

"""The FastAPI application."""

from fastapi import FastAPI, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from lgpsvm.version import __version__
from lgpsvm_service.backend import Backend
from lgpsvm_service.http.gate import Gate
from lgpsvm_service.http.openapi import complete_document
from lgpsvm_service.http.problems import replace_default_handlers
from lgpsvm_service.routes import (
    call_routes,
    data_routes,
    job_routes,
    model_routes,
    name_routes,
    operations,
    pages,
)


def create_app(backend: Backend) -> ASGIApp:
    app = FastAPI(
        title="lgpsvm",
        version=__version__,
        summary="Turns a labelled gene-expression matrix into a validated cancer classifier.",
        description="For research, not for diagnosis.",
        docs_url=None,
        redoc_url=None,
        # FastAPI's telemetry would record exceptions' messages, which can quote users' data.
        telemetry={"tracing": False, "metrics": False, "logs": False, "operation_spans": False},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.backend = backend
    for routes in (
        data_routes,
        call_routes,
        job_routes,
        model_routes,
        name_routes,
        operations,
        pages,
    ):
        app.include_router(routes.router)
    pages.mount_assets(app)
    app.add_middleware(Gate, settings=backend.settings, monitor=backend.monitor)
    replace_default_handlers(app)
    complete_document(app)
    return _with_predict_shortcut(app, backend)


def _with_predict_shortcut(app: FastAPI, backend: Backend) -> ASGIApp:
    """/predict passes the gate alone. FastAPI's layers would show in a single call's time."""
    [route] = [r for r in call_routes.router.routes if getattr(r, "path", "") == "/predict"]

    async def predict(scope: Scope, receive: Receive, send: Send) -> None:
        answer = await call_routes.predict(Request(scope, receive))
        await answer(scope, receive, send)

    gated = Gate(predict, backend.settings, backend.monitor)

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") == "/predict" and scope.get("method") == "POST":
            scope["app"], scope["route"] = app, route
            await gated(scope, receive, send)
        else:
            await app(scope, receive, send)

    return dispatch

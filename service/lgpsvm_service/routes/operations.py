"""Health and metrics."""

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from lgpsvm_service.backend import BackendDep
from lgpsvm_service.schemas import Health

router = APIRouter(tags=["Operations"])


@router.get("/health", responses={503: {"model": Health, "description": "The store is down."}})
def health(backend: BackendDep, response: Response) -> Health:
    """Whether the store, the broker and the workers are there. Only the store is needed for 200."""
    state = backend.health()
    if state.status == "down":
        response.status_code = 503
    return state


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(backend: BackendDep) -> Response:
    """Prometheus metrics."""
    text = backend.monitor.render(backend.store, backend.health())
    return Response(text, media_type=CONTENT_TYPE_LATEST)

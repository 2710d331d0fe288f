from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from evenhand.service.dependencies import AppRuntime
from evenhand.service.health.status import Collector
from evenhand.service.problems import Problem
from evenhand.service.queue import screening_workers
from evenhand.service.reprocessing.progress import ProgressCollector

router = APIRouter(tags=["Health"])


class Health(BaseModel):
    status: str = "ok"


@router.get("/healthz", summary="Is the process alive?")
async def healthz() -> Health:
    return Health()


@router.get("/readyz", summary="Can a CV be screened?")
def readyz(runtime: AppRuntime) -> Health:
    with runtime.transaction() as session:
        if not screening_workers(session):
            raise Problem(503, "No worker is ready yet. Uploads are accepted, and will wait.")
    return Health()


@router.get("/metrics", summary="Prometheus metrics", response_class=Response)
def metrics(runtime: AppRuntime) -> Response:
    with runtime.transaction() as session:
        lines = generate_latest() + generate_latest(Collector(session))
        lines += generate_latest(ProgressCollector(session, runtime.assessor().versions))
    return Response(lines, media_type=CONTENT_TYPE_LATEST)

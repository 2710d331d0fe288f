from fastapi import APIRouter

from evenhand.service.dependencies import AppRuntime
from evenhand.service.exports.changes import snapshot
from evenhand.service.keys.access import Hiring
from evenhand.service.reprocessing.progress import Reprocessing, get_progress

router = APIRouter(tags=["Models"])


@router.get("/reprocessing", summary="Watch stored results being brought up to date")
def get_reprocessing(runtime: AppRuntime, _: Hiring) -> Reprocessing:
    """After an upgrade, a change of model or skills, or an edit of a vacancy."""
    versions = runtime.assessor().versions
    with snapshot(runtime) as session:
        return get_progress(session, versions)

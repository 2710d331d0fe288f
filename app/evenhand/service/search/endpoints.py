from fastapi import APIRouter

from evenhand.service.dependencies import AppRuntime
from evenhand.service.keys.access import Hiring
from evenhand.service.paging import Page
from evenhand.service.search.schemas import Hit, Search
from evenhand.service.search.service import search

router = APIRouter(tags=["Search"])


@router.post("/search", summary="Search every stored CV")
def search_pool(runtime: AppRuntime, _: Hiring, body: Search) -> Page[Hit]:
    """By meaning, not by keyword. The nearest CVs are scored as they would be for a vacancy."""
    with runtime.transaction() as session:
        return search(session, runtime, body)

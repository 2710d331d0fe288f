"""Searching the whole pool."""

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool

from evenhand.service.pages.visitor import SignedIn, runtime_of

router = APIRouter()


@router.get("/search")
async def search_pool(
    visitor: SignedIn, query: str = "", domain: str = "", min_years: str = "", cursor: str = ""
) -> Response:
    asked = {"query": query.strip(), "domain": domain, "min_years": min_years}
    hits = await visitor.send("POST", "/search", cursor=cursor, **asked) if asked["query"] else None
    domains = (await run_in_threadpool(runtime_of(visitor.request).assessor)).model.card.domains
    return await visitor.page(
        "search.html",
        asked=asked,
        hits=hits,
        domains=domains,
        reprocessing=await visitor.get("/reprocessing"),
    )

"""Mounts the pages under /app, as an application of their own that the OpenAPI document omits."""

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from evenhand.service.pages import audits, candidates, guards, ranking, search, sign_in, vacancies

ROUTERS = [each.router for each in (sign_in, vacancies, ranking, candidates, search, audits)]


def add_pages(app: FastAPI) -> None:
    pages = FastAPI(openapi_url=None)
    pages.state.api = app
    for router in ROUTERS:
        pages.include_router(router)
    pages.mount("/static", StaticFiles(packages=[("evenhand.web", "static")]))
    for kind in (HTTPException, RequestValidationError):
        pages.add_exception_handler(kind, guards.handle)
    pages.add_middleware(guards.PageSecurityMiddleware)
    app.mount("/app", pages)

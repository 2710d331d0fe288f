"""The REST API. `python -m evenhand.service.app` prints its OpenAPI document."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from fastapi import FastAPI
from fastapi.responses import RedirectResponse
from fastapi_offline import FastAPIOffline

from evenhand.service.admission import AdmissionMiddleware
from evenhand.service.errors import MEDIA_TYPE, handle_errors
from evenhand.service.health import probes
from evenhand.service.idempotency.middleware import Idempotent
from evenhand.service.keys.gate import Gate
from evenhand.service.middleware import BodyLimit, RequestLog
from evenhand.service.problems import ProblemDetails
from evenhand.service.resources import modules_named
from evenhand.service.runtime import Runtime
from evenhand.service.waiting import listen

# In the order of the work, which is the order that Swagger UI shows.
TAGS = {
    "Vacancies": "Start here: send an advert and check its requirements.",
    "CVs": "Upload CVs and read each one's blind result.",
    "Ranking and decisions": "Read the ranked list and record what people decide.",
    "Exports": "Take rankings and CVs elsewhere.",
    "Search": "Find people among all stored CVs.",
    "Candidates": "For the HR system: ids, declared demographics and erasure.",
    "Privacy": "Notices, a candidate's own data, holds and retention.",
    "Audits": "For auditors: how each group fared at each stage.",
    "Skills": "The repository that skills are matched against.",
    "Models": "Train, evaluate and activate domain models.",
    "Events": "Who did or saw what.",
    "Webhooks": "Have events pushed to your system.",
    "Keys": "Who may call this API.",
    "Health": "For monitoring.",
}
PROBLEM: dict[str, Any] = {
    "description": "What went wrong, and what to do about it (RFC 9457).",
    "content": {MEDIA_TYPE: {"schema": ProblemDetails.model_json_schema()}},
}


@asynccontextmanager
async def _listening(app: FastAPI) -> AsyncIterator[None]:
    listener = asyncio.create_task(listen(lambda: app.state.runtime.conninfo))
    yield
    listener.cancel()


def create_app(runtime: Runtime | None) -> FastAPI:
    app = FastAPIOffline(
        title="Evenhand",
        version=version("evenhand"),
        description=files(__package__).joinpath("guide.md").read_text("utf-8"),
        openapi_tags=[{"name": name, "description": text} for name, text in TAGS.items()],
        redoc_url=None,
        lifespan=_listening,
        # Its spans and logs would hold paths and exceptions' messages, and so personal data.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        responses={"default": PROBLEM},
        generate_unique_id_function=lambda route: route.name,
        swagger_ui_parameters={
            "persistAuthorization": True,
            "tryItOutEnabled": True,
            "defaultModelsExpandDepth": -1,
            # Highlighting an audit freezes the tab for many seconds.
            "syntaxHighlight": False,
            # By default Swagger UI sends the document's address to a public validator.
            "validatorUrl": None,
        },
    )
    app.state.runtime = runtime
    for endpoints in modules_named("endpoints"):
        app.include_router(endpoints.router, prefix="/v1")
    for routes in modules_named("routes"):
        routes.add_pages(app)
    app.include_router(probes.router)
    app.add_api_route("/", lambda: RedirectResponse("app"), include_in_schema=False)
    handle_errors(app)
    # Innermost first.
    for middleware in (AdmissionMiddleware, Idempotent, Gate, BodyLimit, RequestLog):
        app.add_middleware(middleware)
    return app


if __name__ == "__main__":
    print(json.dumps(create_app(None).openapi(), indent=2))

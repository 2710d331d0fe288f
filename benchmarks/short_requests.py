"""Every route and page that answers at once, for `benchmarks.routes`."""

import re
from collections import defaultdict
from typing import Any

import httpx

from benchmarks.meter import REPEATS
from tests.api import Api
from tests.server import Server

Answers = dict[str, list[httpx.Response]]

# Their work grows with the pool, so each has a row of its own.
LONG_READS = ("/screenings.csv", "/cutoffs", "/files/{name}", "/technical-file.{extension}")
PAGES = (
    *("/sign-in", "/vacancies", "/vacancies/new", "/vacancies/{vacancies}"),
    "/vacancies/{vacancies}?show=undecided&fit=gaps&days=7",
    "/vacancies/{vacancies}/requirements",
    "/vacancies/{vacancies}/notice",
    "/vacancies/{vacancies}/compare?of={screenings}&of={rival}",
    *("/screenings/{screenings}", "/cvs/{cvs}", "/search?query=accountant"),
    *("/audits", "/audits/{audits}", "/model"),
)


def some_ids(api: Api, vacancy: dict[str, Any], **more: str) -> dict[str, str]:
    """One of each kind of record, under the first word of its routes."""
    best, rival = api.get(f"/vacancies/{vacancy['id']}/screenings").json()["items"][:2]
    return more | {
        **{name: api.get(f"/{name}").json()["items"][-1]["id"] for name in ("skills", "models")},
        "audits": api.get("/audits").json()["items"][0]["id"],
        "vacancies": vacancy["id"],
        "screenings": best["id"],
        "rival": rival["id"],
        "cvs": best["cv_id"],
        "candidates": best["candidate_id"],
    }


def reads(server: Server, api: Api, ids: dict[str, str]) -> Answers:
    """Taken from the OpenAPI document, so that no route is forgotten."""
    answers = {}
    for route, methods in api.get(f"{server.url}/openapi.json").json()["paths"].items():
        if "get" in methods and not route.endswith(LONG_READS):
            kind = route.removeprefix("/v1/").partition("/")[0]
            url = server.url + route.format(id=ids.get(kind), number=0)
            answers[f"GET {route}"] = [api.get(url).raise_for_status() for _ in range(REPEATS)]
    return answers


def writes(api: Api, ids: dict[str, str], advert: dict[str, str], hook: str) -> Answers:
    answers: Answers = defaultdict(list)

    def send(request: str, made: object = None, **body: Any) -> Any:
        method, route = request.split()
        answer = api.request(method, route.format(id=made, **ids), json=body or None)
        answers[request].append(answer.raise_for_status())
        return answer.content and answer.json()

    for turn in range(REPEATS):
        job = send("POST /vacancies", **advert)["id"]
        send("PATCH /vacancies/{id}", job, cutoff=40)
        send("PUT /applications/{id}", f"entry-{turn}", vacancy_id=job, cv_id=ids["cvs"])
        send("POST /vacancies/{id}/close", job)
        send("POST /vacancies/{id}/reopen", job)
        decision = send("POST /screenings/{screenings}/decisions", outcome="advanced")
        send("POST /decisions/undo", decision_ids=[decision["id"]])
        pair = {"screening_ids": [ids["screenings"], ids["rival"]], "reason": "Fits"}
        send("POST /vacancies/{vacancies}/decisions", outcome="advanced", **pair)
        send("PUT /screenings/{rival}/manual-review")
        send("DELETE /screenings/{rival}/manual-review")
        send("PUT /cvs/{cvs}/domains", domains=["Finance"])
        send("DELETE /cvs/{cvs}/domains")
        send("PUT /candidates/{candidates}/demographics", sex="Female")
        send("PUT /candidates/{candidates}/hold", reason="A claim")
        send("DELETE /candidates/{candidates}/hold")
        send("PUT /retention", days=1000 + turn)
        send("DELETE /keys/{id}", send("POST /keys", role="auditor")["id"])
        webhook = send("POST /webhooks", url=hook, types=["key.created"])["id"]
        send("POST /webhooks/{id}/deliveries", webhook, event_id=1)
        send("DELETE /webhooks/{id}", webhook)
        schedule = send("POST /audit-schedules", vacancy_ids=[job])["id"]
        send("DELETE /audit-schedules/{id}", schedule)
        waiting = api.get("/decisions/waiting").json()["items"][0]["id"]
        send("DELETE /decisions/waiting/{id}", waiting)
    return answers


def pages(server: Server, ids: dict[str, str]) -> Answers:
    """Forms are left out: each makes the requests that `writes` times."""
    with httpx.Client(base_url=f"{server.url}/app", timeout=60) as browser:
        browser.post("/sign-in", data={"key": server.key("admin")})
        return {
            "/app" + re.sub(r"{\w+}", "{id}", page): [
                browser.get(page.format(**ids)).raise_for_status() for _ in range(REPEATS)
            ]
            for page in PAGES
        }

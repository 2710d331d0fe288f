"""No role below admin can tie a declared answer to a candidate, by any route or page.

Every route is classified by what it returns, and is then called by every role on real records.
A route that is missing from the tables below fails the first test.
"""

import re
from dataclasses import dataclass, field
from uuid import uuid4

import httpx
import pypdfium2
import pytest

from evenhand.roles import Role
from evenhand.service.app import create_app
from evenhand.service.pages import routes
from evenhand.service.pages.seen import seen
from tests import samples

CANDIDATES, ANSWERS = "candidates", "answers"
# The declared answer, and text that is stored with one candidate or another.
ANSWER, EXTERNAL_ID, REASON, APPLIED_ON = "Zorbian", "hr-zq", "Unsuitable zq", "2019-04-17"


@dataclass
class Call:
    """One request. `{name}` in its strings is replaced from the fixture `records`."""

    path: str
    options: dict = field(default_factory=dict)


def call(path, **options):
    return Call(path, options)


V, S, C, P = (
    "/vacancies/{vacancy}",
    "/screenings/{screening}",
    "/cvs/{cv}",
    "/candidates/{candidate}",
)
ADVERT = {"title": samples.TITLE, "description": samples.ADVERT}
DECISION = {"outcome": "advanced", "reason": REASON}
CV_FILE = ("cv.txt", samples.CLERK)
AUDIT_FILES = (
    "report.html",
    "report.pdf",
    "summary.html",
    "summary.pdf",
    "rows.csv",
    "counterfactuals.csv",
)

# Routes that return, or confirm, something about one candidate.
CANDIDATE_ROUTES = {
    "POST /v1/cvs": call("/cvs", files={"file": CV_FILE}, data={"external_id": "{external_id}"}),
    "GET /v1/cvs": call("/cvs?candidate_id={candidate}"),
    "GET /v1/cvs/{id}": call(C),
    "POST /v1/cvs/{id}/summary": call("/cvs/{unreadable_cv}/summary"),
    **{
        f"GET /v1/cvs/{{id}}/{name}": call(f"{C}/{name}")
        for name in ("profile", "blind.pdf", "identity", "original", "resume.json", "domains")
    },
    "PUT /v1/cvs/{id}/domains": call(f"{C}/domains", json={"domains": ["Finance"]}),
    "DELETE /v1/cvs/{id}/domains": call(f"{C}/domains"),
    "POST /v1/cvs/bulk": call("/cvs/bulk", files={"files": CV_FILE}),
    "GET /v1/batches/{id}": call("/batches/{batch}"),
    "POST /v1/decisions/import": call("/decisions/import", files={"file": "{decisions_file}"}),
    "GET /v1/decisions/waiting": call("/decisions/waiting"),
    "DELETE /v1/decisions/waiting/{id}": call("/decisions/waiting/{waiting}"),
    **{
        f"GET /v1/vacancies/{{id}}/{name}": call(f"{V}/{name}")
        for name in ("screenings", "screenings.csv", "counts")
    },
    "GET /v1/screenings/{id}": call(S),
    "GET /v1/screenings/{id}/scores": call(f"{S}/scores"),
    "GET /v1/screenings/{id}/decisions": call(f"{S}/decisions"),
    "POST /v1/screenings/{id}/decisions": call("/screenings/{other}/decisions", json=DECISION),
    "POST /v1/vacancies/{id}/decisions": call(
        f"{V}/decisions", json=DECISION | {"screening_ids": ["{other}"]}
    ),
    "POST /v1/decisions/undo": call("/decisions/undo", json={"decision_ids": ["{decision}"]}),
    "PUT /v1/screenings/{id}/manual-review": call("/screenings/{third}/manual-review"),
    "DELETE /v1/screenings/{id}/manual-review": call("/screenings/{third}/manual-review"),
    "PUT /v1/applications/{external_id}": call(
        "/applications/{external_id}", json={"vacancy_id": "{vacancy}", "cv_id": "{cv}"}
    ),
    "GET /v1/applications": call("/applications?external_id={external_id}"),
    "POST /v1/search": call("/search", json={"query": "accountant"}),
    "GET /v1/candidates": call("/candidates?external_id={external_id}"),
    "GET /v1/candidates/{id}": call(P),
    "DELETE /v1/candidates/{id}": call("/candidates/{erasable}"),
    "GET /v1/candidates/{id}/export": call(f"{P}/export"),
    "PUT /v1/candidates/{id}/demographics": call(
        f"{P}/demographics", json={"sex": "Female", "other": {"planet": ANSWER}}
    ),
    "POST /v1/demographics/import": [
        call("/demographics/import", files={"file": "external id,veteran\n{external_id},No"}),
        # An answer that disagrees with the stored one, and one that is not understood.
        call("/demographics/import", files={"file": "external id,sex\n{external_id},Male"}),
        call("/demographics/import", files={"file": "external id,sex\n{external_id},?x?y"}),
    ],
    "GET /app/vacancies/{id}/compare": call(V + "/compare?of={screening}&of={other}"),
    "POST /app/vacancies/{id}/bulk": call(f"{V}/bulk", files={"files": ("cv.txt", b"")}),
    "POST /app/vacancies/{id}/decisions": call(
        f"{V}/decisions", data=DECISION | {"{screening}": "{seen}"}
    ),
    "POST /app/vacancies/{id}/export": call(f"{V}/export"),
    "POST /app/undo": call("/undo", data={"decisions": "{decision}"}),
    "GET /app/screenings/{id}": call(S),
    "POST /app/screenings/{id}/decisions": call(
        f"{S}/decisions", data=DECISION | {"seen": "{seen}"}
    ),
    "POST /app/screenings/{id}/manual-review": call(f"{S}/manual-review"),
    "GET /app/cvs/{id}": call(C),
    "GET /app/cvs/{id}/blind.pdf": call(f"{C}/blind.pdf"),
    "POST /app/cvs/{id}/domains": call(f"{C}/domains", data={"domains": "Finance"}),
    "POST /app/cvs/{id}/summary": call("/cvs/{unreadable_cv}/summary"),
    "POST /app/cvs/{id}/identity": call(f"{C}/identity"),
    "POST /app/cvs/{id}/original": call(f"{C}/original"),
    "GET /app/search": call("/search?query=accountant"),
}
# Routes that return declared answers, or figures computed from them.
ANSWER_ROUTES = {
    "POST /v1/audits": call("/audits", json={"vacancy_id": "{vacancy}", "replay": False}),
    "GET /v1/audits": call("/audits"),
    "GET /v1/audits/{id}": call("/audits/{audit}"),
    "GET /v1/audits/{id}/files/{name}": [
        call(f"/audits/{{audit}}/files/{name}") for name in AUDIT_FILES
    ],
    "GET /v1/vacancies/{id}/cutoffs": call(f"{V}/cutoffs"),
    "GET /v1/technical-file.{extension}": call("/technical-file.html"),
    "GET /v1/models": call("/models"),
    "GET /v1/models/active": call("/models/active"),
    "GET /v1/models/activations": call("/models/activations"),
    "GET /v1/models/{id}": call("/models/{model}"),
    "GET /app/audits": call("/audits"),
    "POST /app/audits": call("/audits", data={"scope": "{spare_vacancy}"}),
    "GET /app/audits/{id}": call("/audits/{audit}"),
    "GET /app/audits/{id}/report": call("/audits/{audit}/report"),
    "POST /app/audits/{id}/files/{name}": call("/audits/{audit}/files/rows.csv"),
    "POST /app/technical-file/{extension}": call("/technical-file/html"),
    "GET /app/model": call("/model"),
}
# Routes that return neither, or whose content depends on the role. Only the content is checked.
OTHER_ROUTES = {
    "POST /v1/vacancies": call("/vacancies", json=ADVERT),
    "GET /v1/vacancies": [call("/vacancies?limit=1000"), call("/vacancies?counts=true")],
    "GET /v1/vacancies/{id}": call(V),
    "PATCH /v1/vacancies/{id}": call("/vacancies/{spare_vacancy}", json={"cutoff": 50}),
    "POST /v1/vacancies/{id}/close": call("/vacancies/{spare_vacancy}/close"),
    "POST /v1/vacancies/{id}/reopen": call("/vacancies/{spare_vacancy}/reopen"),
    "GET /v1/vacancies/{id}/notice": call(f"{V}/notice"),
    "POST /v1/audit-schedules": call("/audit-schedules", json={"vacancy_ids": ["{spare_vacancy}"]}),
    "GET /v1/audit-schedules": call("/audit-schedules"),
    "DELETE /v1/audit-schedules/{id}": call("/audit-schedules/{schedule}"),
    "GET /v1/skills": call("/skills"),
    "GET /v1/skills/{id}": call("/skills/{skill}"),
    "GET /v1/skills/versions": call("/skills/versions"),
    "GET /v1/skills/versions/{number}": call("/skills/versions/0"),
    "GET /v1/events": [
        call("/events?after={event}&limit=1000"),
        call("/events?candidate_id={candidate}"),
        call("/events?type=screenings.scored"),
    ],
    "GET /v1/reprocessing": call("/reprocessing"),
    "GET /healthz": call("/healthz"),
    "GET /readyz": call("/readyz"),
    "GET /metrics": call("/metrics"),
    "GET /app/": call("/"),
    "GET /app/sign-in": call("/sign-in"),
    "POST /app/sign-in": call("/sign-in", data={"key": "{key}"}),
    "POST /app/sign-out": call("/sign-out"),
    "GET /app/vacancies": call("/vacancies"),
    "GET /app/vacancies/new": call("/vacancies/new"),
    "POST /app/vacancies": call("/vacancies", data=ADVERT),
    "GET /app/vacancies/{id}": call(V),
    "GET /app/vacancies/{id}/requirements": call(f"{V}/requirements"),
    "POST /app/vacancies/{id}/requirements": call(
        "/vacancies/{spare_vacancy}/requirements",
        data={"version": "{version}", "text": "Excel", "kind": "essential", "weight": "1"},
    ),
    "GET /app/vacancies/{id}/notice": call(f"{V}/notice"),
    "POST /app/vacancies/{id}/state/{act}": call("/vacancies/{spare_vacancy}/state/reopen"),
    # It only redirects, with the ids that were sent.
    "POST /app/vacancies/{id}/compare": call(
        f"{V}/compare", data={str(uuid4()): "", str(uuid4()): ""}
    ),
}
ADMIN_ROUTES = [
    *(f"{method} /v1/candidates/{{id}}/hold" for method in ("PUT", "DELETE")),
    *("GET /v1/retention", "PUT /v1/retention"),
    *("POST /v1/skills", "POST /v1/skills/import", "POST /v1/skills/versions/{number}/restore"),
    *("PATCH /v1/skills/{id}", "DELETE /v1/skills/{id}", "GET /v1/skills/unlinked"),
    *("POST /v1/models/train", "POST /v1/models/rollback"),
    *("POST /v1/models/{id}/activate", "DELETE /v1/models/{id}"),
    *("POST /v1/webhooks", "GET /v1/webhooks", "DELETE /v1/webhooks/{id}"),
    *("GET /v1/webhooks/{id}/deliveries", "POST /v1/webhooks/{id}/deliveries"),
    *("POST /v1/webhooks/{id}/enable", "POST /v1/webhooks/{id}/rotate-secret"),
    *("POST /v1/keys", "GET /v1/keys", "DELETE /v1/keys/{id}"),
]
CLASSES = [(CANDIDATES, CANDIDATE_ROUTES), (ANSWERS, ANSWER_ROUTES), (None, OTHER_ROUTES)]
EXPECTED_ACCESS = {
    "admin": {CANDIDATES, ANSWERS},
    "integration": {CANDIDATES},
    "recruiter": {CANDIDATES},
    "auditor": {ANSWERS},
}


def test_every_route_and_page_is_classified():
    paths = create_app(None).openapi()["paths"]
    served = [f"{method.upper()} {path}" for path in paths for method in paths[path]]
    served += [
        f"{method} /app{route.path}"
        for router in routes.ROUTERS
        for route in router.routes
        for method in route.methods
    ]

    assert sorted(served) == sorted(
        [*CANDIDATE_ROUTES, *ANSWER_ROUTES, *OTHER_ROUTES, *ADMIN_ROUTES]
    )


@pytest.fixture(scope="module")
def records(api):
    """A vacancy whose 12 applicants all declared ANSWER, and an audit of it."""
    last_event = api.items("/events", limit=1000)[-1]["id"]
    vacancy, external_ids = api.vacancy(), [f"{EXTERNAL_ID}-{uuid4().hex}" for _ in range(12)]
    for external_id in external_ids:
        fields = {"external_id": external_id, "applied_at": f"{APPLIED_ON}T12:00:00Z"}
        cv = api.upload(samples.ACCOUNTANT, vacancy, **fields)
        answers = {"sex": "Female", "other": {"planet": ANSWER}}
        api.put(f"/candidates/{cv['candidate_id']}/demographics", json=answers).raise_for_status()
    ranking = api.ranking(vacancy)
    [screening] = [item for item in ranking if item["cv_id"] == cv["id"]]
    other, third = [item["id"] for item in ranking if item is not screening][:2]
    api.post(f"/screenings/{screening['id']}/decisions", json=DECISION).raise_for_status()
    audit = api.finished_audit(
        vacancy_id=vacancy["id"], counterfactuals=1, distribution_date="2020-01-01"
    )
    ids = [item[name] for item in ranking for name in ("id", "cv_id", "candidate_id")]
    return {
        "event": last_event,
        "vacancy": vacancy["id"],
        "screening": screening["id"],
        "other": other,
        "third": third,
        "cv": cv["id"],
        "unreadable_cv": api.upload(b"")["id"],
        "candidate": cv["candidate_id"],
        "external_id": external_ids[-1],
        "audit": audit["id"],
        "batch": api.post("/cvs/bulk", files={"files": CV_FILE}).json()["id"],
        "model": api.get("/models/active").json()["id"],
        "skill": api.get("/skills").json()["items"][0]["id"],
        "candidate_markers": [
            *ids,
            *(f"Candidate {item['candidate_id'][:6]}" for item in ranking),
            *(EXTERNAL_ID, REASON, APPLIED_ON, "Quillfeather", "Brambleworth", "three entities"),
        ],
    }


@pytest.fixture
def disposable_records(api, records):
    """Those that one role's requests change or delete."""
    vacancy, external_id = api.vacancy(), uuid4().hex
    decisions_file = f"candidate id,job id,outcome,date\n{external_id},none,hired,2026-01-05"
    api.post("/decisions/import", files={"file": decisions_file}).raise_for_status()
    decision = api.post(f"/screenings/{records['other']}/decisions", json=DECISION).json()
    schedule = api.post("/audit-schedules", json={"vacancy_ids": [vacancy["id"]]}).json()
    yield {
        "spare_vacancy": vacancy["id"],
        "decisions_file": decisions_file,
        "waiting": api.items("/decisions/waiting", external_id=external_id)[0]["id"],
        "erasable": api.upload(b"")["candidate_id"],
        "decision": decision["id"],
        "schedule": schedule["id"],
    }
    for schedule in api.items("/audit-schedules"):
        api.delete(f"/audit-schedules/{schedule['id']}")


def substitute(value, values):
    match value:
        case str():
            return value.format_map(values)
        case dict():
            return {
                substitute(key, values): substitute(item, values) for key, item in value.items()
            }
        case list() | tuple():
            return type(value)(substitute(item, values) for item in value)
    return value


def extract_text(response):
    if not response.content.startswith(b"%PDF"):
        return f"{response.headers} {response.text}"
    pages = pypdfium2.PdfDocument(response.content)
    return " ".join(page.get_textpage().get_text_bounded() for page in pages)


class Caller:
    """Sends a role's requests to the API and, signed in, to the pages."""

    def __init__(self, server, role, values):
        self.values = values | {"key": server.key(role)}
        self.client = httpx.Client(base_url=server.url, timeout=server.client().timeout)
        self.admin = server.client()
        self.csrf = None

    def send(self, route, request):
        method, template = route.split()
        prefix = re.match("/v1|/app|", template)[0]
        if "{seen}" in repr(request):
            self.values["seen"] = seen(self.admin.get(S.format_map(self.values)).json())
        if "{version}" in repr(request):
            vacancy = self.admin.get(f"/vacancies/{self.values['spare_vacancy']}").json()
            self.values["version"] = vacancy["version"]
        options = substitute(request.options, self.values)
        if prefix != "/app":
            options["headers"] = {"Authorization": f"Bearer {self.values['key']}"}
        else:
            self.csrf = self.csrf or self.sign_in()
            if method == "POST":
                options["data"] = options.get("data", {}) | {"csrf": self.csrf}
            if "/sign-" in template:
                self.csrf = None
        return self.client.request(
            method, prefix + substitute(request.path, self.values), **options
        )

    def sign_in(self):
        self.client.post("/app/sign-in", data={"key": self.values["key"]})
        return re.search(r'name="csrf" value="(\w+)"', self.client.get("/app/vacancies/new").text)[
            1
        ]


@pytest.mark.parametrize("role", Role)
def test_only_an_admin_reads_both_candidates_and_answers(server, records, disposable_records, role):
    caller = Caller(server, role, records | disposable_records)
    admitted, disclosed = {}, {}
    for kind, table in CLASSES:
        for route, requests in table.items():
            for request in requests if isinstance(requests, list) else [requests]:
                response = caller.send(route, request)
                # Any other status means that the request did not reach a real record.
                refusal_expected = "unreadable_cv" in request.path or "?x?y" in repr(request)
                assert (
                    response.status_code < 400
                    or response.status_code == 403
                    or (refusal_expected and response.status_code in (409, 422))
                ), (route, response.text)
                if kind and response.status_code != 403:
                    admitted.setdefault(kind, []).append(route)
                # An error page repeats its own address, which the caller already knows.
                address = response.request.url.raw_path.decode()
                text = extract_text(response).replace("&amp;", "&").replace(address, "").lower()
                if any(marker.lower() in text for marker in records["candidate_markers"]):
                    disclosed.setdefault(CANDIDATES, []).append(route)
                if ANSWER.lower() in text or re.search(r'"female"|>female<', text):
                    disclosed.setdefault(ANSWERS, []).append(route)

    assert admitted.keys() == EXPECTED_ACCESS[role], admitted
    assert disclosed.keys() == EXPECTED_ACCESS[role], disclosed
    assert role == Role.ADMIN or len(EXPECTED_ACCESS[role]) == 1


@pytest.mark.parametrize("role", [role for role in Role if role != Role.ADMIN])
def test_the_remaining_routes_need_an_admin(server, role):
    for route in ADMIN_ROUTES:
        method, path = re.sub(r"{\w+}", str(uuid4()), route).split()
        assert server.client(role).request(method, path.removeprefix("/v1")).status_code == 403, (
            route
        )


def test_an_auditor_reads_requirements_but_no_counts_or_candidates_events(server, records):
    auditor = server.client("auditor")

    assert auditor.get(V.format_map(records)).json()["requirements"]
    for path in (
        "/vacancies?counts=true",
        "/events?type=cv.received",
        "/events?type=batch.received",
    ):
        assert auditor.get(path).status_code == 403
    types = {event["type"] for event in auditor.items("/events", after=records["event"])}
    assert {"audit.completed", "vacancy.created"} <= types
    assert not [
        name for name in types if re.match("cv[.]|decision|screenings|batch|application", name)
    ]

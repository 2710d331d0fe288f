import re
from uuid import uuid4

import httpx
import pytest

from evenhand.service.app import create_app
from tests import samples

ROLES = {"i": "integration", "r": "recruiter", "a": "auditor"}
# Besides the administrator.
ALLOWED = {
    "POST /vacancies": "ir",
    "GET /vacancies": "ira",
    "GET /vacancies/{id}": "ira",
    "PATCH /vacancies/{id}": "ir",
    "POST /vacancies/{id}/close": "ir",
    "POST /vacancies/{id}/reopen": "ir",
    "POST /cvs": "ir",
    "GET /reprocessing": "ir",
    "GET /cvs": "ir",
    "GET /cvs/{id}": "ir",
    "POST /cvs/{id}/summary": "ir",
    "GET /cvs/{id}/profile": "ir",
    "GET /cvs/{id}/blind.pdf": "ir",
    "GET /cvs/{id}/identity": "ir",
    "GET /cvs/{id}/original": "ir",
    "POST /cvs/bulk": "ir",
    "GET /batches/{id}": "ir",
    "POST /decisions/import": "i",
    "GET /decisions/waiting": "i",
    "DELETE /decisions/waiting/{id}": "i",
    "GET /vacancies/{id}/screenings": "ir",
    "GET /vacancies/{id}/counts": "ir",
    "GET /screenings/{id}": "ir",
    "GET /screenings/{id}/scores": "ir",
    "POST /screenings/{id}/decisions": "ir",
    "GET /screenings/{id}/decisions": "ir",
    "POST /vacancies/{id}/decisions": "ir",
    "POST /decisions/undo": "ir",
    "PUT /screenings/{id}/manual-review": "ir",
    "DELETE /screenings/{id}/manual-review": "ir",
    "PUT /applications/{external_id}": "ir",
    "GET /applications": "i",
    "GET /vacancies/{id}/screenings.csv": "ir",
    "GET /cvs/{id}/resume.json": "ir",
    "POST /search": "ir",
    "GET /candidates": "i",
    "GET /candidates/{id}": "i",
    "GET /vacancies/{id}/notice": "ir",
    "GET /candidates/{id}/export": "i",
    "DELETE /candidates/{id}": "i",
    "PUT /candidates/{id}/hold": "",
    "DELETE /candidates/{id}/hold": "",
    "GET /retention": "",
    "PUT /retention": "",
    "PUT /candidates/{id}/demographics": "i",
    "POST /demographics/import": "i",
    "POST /audits": "a",
    "GET /audits": "a",
    "GET /audits/{id}": "a",
    "GET /audits/{id}/files/{name}": "a",
    "GET /vacancies/{id}/cutoffs": "a",
    "GET /technical-file.{extension}": "a",
    "POST /audit-schedules": "a",
    "GET /audit-schedules": "a",
    "DELETE /audit-schedules/{id}": "a",
    "GET /skills": "ira",
    "POST /skills": "",
    "POST /skills/import": "",
    "GET /skills/unlinked": "",
    "GET /skills/versions": "ira",
    "GET /skills/versions/{number}": "ira",
    "POST /skills/versions/{number}/restore": "",
    "GET /skills/{id}": "ira",
    "PATCH /skills/{id}": "",
    "DELETE /skills/{id}": "",
    "POST /models/train": "",
    "GET /models": "a",
    "GET /models/active": "a",
    "GET /models/activations": "a",
    "POST /models/rollback": "",
    "GET /models/{id}": "a",
    "POST /models/{id}/activate": "",
    "DELETE /models/{id}": "",
    "PUT /cvs/{id}/domains": "ir",
    "GET /cvs/{id}/domains": "ir",
    "DELETE /cvs/{id}/domains": "ir",
    "GET /events": "ia",
    "POST /webhooks": "",
    "GET /webhooks": "",
    "DELETE /webhooks/{id}": "",
    "POST /webhooks/{id}/enable": "",
    "POST /webhooks/{id}/rotate-secret": "",
    "GET /webhooks/{id}/deliveries": "",
    "POST /webhooks/{id}/deliveries": "",
    "POST /keys": "",
    "GET /keys": "",
    "DELETE /keys/{id}": "",
}
ROUTES = [
    f"{method.upper()} {path.removeprefix('/v1')}"
    for path, methods in create_app(None).openapi()["paths"].items()
    for method in methods
    if path.startswith("/v1")
]


@pytest.fixture(scope="module")
def clients(server):
    return {role: server.client(role) for role in (None, "admin", *ROLES.values())}


@pytest.mark.parametrize("route", ROUTES)
def test_every_route_admits_its_roles_and_no_other(clients, route):
    method, path = re.sub(r"{\w+}", str(uuid4()), route).split()
    statuses = {role: client.request(method, path).status_code for role, client in clients.items()}

    assert statuses.pop(None) == 401
    assert max(statuses.values()) < 500
    admitted = {role for role, status in statuses.items() if status not in (401, 403)}
    assert admitted == {"admin", *(ROLES[letter] for letter in ALLOWED[route])}


def test_a_wrong_expired_or_revoked_key_is_refused(api, server):
    def status(secret):
        headers = {"Authorization": f"Bearer {secret}"}
        return httpx.get(f"{server.url}/v1/vacancies", headers=headers).status_code

    made = api.post("/keys", json={"role": "recruiter", "name": "Front desk"}).json()
    expired = api.post("/keys", json={"role": "admin", "expires_at": "2020-01-01T00:00:00Z"}).json()
    assert status(made["key"]) == 200
    api.delete(f"/keys/{made['id']}")

    assert [status(each) for each in (made["key"], expired["key"], "eh_guess")] == [401] * 3
    assert made["key"] not in api.get("/keys").text


def test_those_who_work_blind_are_not_shown_external_ids(api, clients, vacancy):
    sent = {"vacancy_id": vacancy["id"], "cv_id": api.upload(samples.CLERK)["id"]}
    api.put("/applications/osric@example.com", json=sent)

    expected = {"integration": "osric@example.com", "recruiter": None}
    shown = {role: clients[role].ranking(vacancy)[0]["external_id"] for role in expected}
    assert shown == expected

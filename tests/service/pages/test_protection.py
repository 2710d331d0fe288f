"""Sign-in, forged forms and roles, as a client without a script meets them."""

import re
from uuid import uuid4

import httpx
import pytest

from evenhand.service.pages import routes
from evenhand.service.pages.seen import seen
from tests import samples

ROUTES = [
    (method, re.sub(r"{\w+}", str(uuid4()), route.path.replace("{act}", "close")))
    for router in routes.ROUTERS
    for route in router.routes
    for method in route.methods
    if route.path != "/sign-in"
]


def test_every_page_sends_a_stranger_to_sign_in(server):
    with httpx.Client(base_url=f"{server.url}/app") as stranger:
        for method, path in ROUTES:
            assert stranger.request(method, path).headers["location"].startswith("/app/sign-in")


def test_every_form_needs_its_own_sign_ins_token(visitor):
    mine, other = visitor("admin"), visitor("admin")
    for path in (path for method, path in ROUTES if method == "POST"):
        for token in ("", other.csrf):
            assert mine.post(path, data={"csrf": token}).status_code == 403, path


@pytest.mark.parametrize(
    "headers",
    [{"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}, {"Origin": "null"}],
)
def test_another_site_cannot_sign_a_browser_in(server, headers):
    sent = {"data": {"key": server.key("recruiter")}, "headers": headers}
    answer = httpx.post(f"{server.url}/app/sign-in", **sent)
    assert (answer.status_code, dict(answer.cookies)) == (403, {})


@pytest.mark.parametrize("then", ["//example.com", "https://example.com/app/", "/app/\\..\\x"])
def test_signing_in_leads_only_to_our_own_pages(server, then):
    sent = {"key": server.key("recruiter"), "then": then}
    assert httpx.post(f"{server.url}/app/sign-in", data=sent).headers["location"] == "/app/"


def test_the_key_is_in_neither_the_cookie_nor_the_database(server, visitor):
    client, key = visitor(), server.key("recruiter")
    cookie = client.signed_in.headers["set-cookie"]
    with server.database() as database:
        stored = b"".join(row[0] for row in database.execute("select masked_key from sign_ins"))

    assert "HttpOnly" in cookie
    assert "SameSite=lax" in cookie
    assert key not in cookie
    assert key.encode() not in stored
    headers = client.get("/vacancies").headers
    assert "default-src 'none'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]
    assert headers["cache-control"] == "no-store"


@pytest.mark.parametrize("ending", ["sign-out", "revocation", "time"])
def test_a_copy_of_the_cookie_is_useless_afterwards(server, api, visitor, ending):
    made = api.post("/keys", json={"role": "recruiter"}).json()
    client = visitor(key=made["key"])
    copy = httpx.Client(base_url=client.base_url, cookies=dict(client.cookies))
    assert copy.get("/vacancies").status_code == 200

    if ending == "sign-out":
        client.post("/sign-out", data={"csrf": client.csrf})
    elif ending == "revocation":
        api.delete(f"/keys/{made['id']}")
    else:
        with server.database() as database:
            expire = "update sign_ins set expires_at = now() where key_id = %s"
            database.execute(expire, [made["id"]])

    assert copy.get("/vacancies").status_code == 303


def test_roles_are_those_of_the_api(api, vacancy, visitor):
    cv = api.upload(samples.ACCOUNTANT, vacancy)
    [screening] = api.ranking(vacancy)
    auditor, recruiter = visitor("auditor"), visitor("recruiter")
    sent = {"csrf": auditor.csrf, "outcome": "rejected", "reason": "None", "seen": seen(screening)}

    for path in (
        f"/cvs/{cv['id']}/identity",
        f"/cvs/{cv['id']}/original",
        f"/screenings/{screening['id']}/decisions",
    ):
        assert auditor.post(path, data=sent).status_code == 403
    assert recruiter.get("/audits").status_code == 403


def test_a_wrong_address_gets_a_page_that_says_so(visitor):
    client = visitor()
    for path in ("/nowhere", "/vacancies/17", f"/screenings/{uuid4()}"):
        answer = client.get(path)
        assert answer.status_code == 404
        assert "There is nothing here" in answer.text


def test_one_recruiters_edit_does_not_silently_replace_anothers(api, vacancy, visitor):
    client = visitor()
    api.patch(f"/vacancies/{vacancy['id']}", json={"cutoff": 61})
    stale = {"csrf": client.csrf, "version": vacancy["version"], "cutoff": 20}

    assert client.post(f"/vacancies/{vacancy['id']}/requirements", data=stale).status_code == 409
    assert api.get(f"/vacancies/{vacancy['id']}").json()["cutoff"] == 61


def test_uploading_works_without_a_script_and_names_what_was_refused(api, vacancy, visitor):
    client = visitor()
    files = [("files", ("a.txt", samples.CLERK)), ("files", ("huge.pdf", bytes(31 * 2**20)))]

    answer = client.post(
        f"/vacancies/{vacancy['id']}/bulk", data={"csrf": client.csrf}, files=files
    )

    assert "1 file received. Not added: huge.pdf" in answer.text
    assert len(api.ranking(vacancy)) == 1

import asyncio
import hashlib
from uuid import uuid4

import pytest
from fastapi import Request
from hypothesis import given
from hypothesis import strategies as st

from evenhand.service.idempotency.middleware import compute_fingerprint
from tests import samples


@pytest.fixture
def once():
    return {"Idempotency-Key": uuid4().hex}


def test_a_retry_gets_the_same_answer_and_another_request_is_refused(api, server, once):
    advert = {"title": uuid4().hex, "description": samples.ADVERT}
    assert api.post("/vacancies", json={"title": "Clerk"}, headers=once).status_code == 422
    first, again = (api.post("/vacancies", json=advert, headers=once) for _ in range(2))

    assert (again.status_code, again.json()) == (201, first.json())
    assert again.headers["Idempotent-Replayed"] == "true"
    assert [each["title"] for each in api.items("/vacancies")].count(advert["title"]) == 1
    changed = api.post("/vacancies", json=advert | {"title": "Clerk"}, headers=once)
    assert "different request" in changed.json()["detail"]
    someone_else = server.client("recruiter").post("/vacancies", json=advert, headers=once)
    assert someone_else.json()["id"] != first.json()["id"]


def test_a_running_request_holds_its_key_until_it_is_taken_for_dead(api, server, once):
    advert = {"title": "Clerk", "description": samples.ADVERT}
    made = api.post("/vacancies", json=advert, headers=once).json()["id"]
    change = "UPDATE replays SET status = NULL, created_at = now() - %s::interval"
    change += " WHERE position(%s::bytea in body) > 0"
    with server.database() as database:
        database.execute(change, ["1 second", made.encode()])
        assert api.post("/vacancies", json=advert, headers=once).status_code == 409
        database.execute(change, ["1 hour", made.encode()])
        assert api.post("/vacancies", json=advert, headers=once).status_code == 201


def test_a_retried_upload_is_replayed_but_cannot_bring_back_someone_erased(api, once):
    sent = {"files": {"file": samples.NURSE}, "data": {"external_id": uuid4().hex}, "headers": once}
    first = api.post("/cvs?wait=true", **sent).json()
    assert api.post("/cvs?wait=true", **sent).json() == first

    api.delete(f"/candidates/{first['candidate_id']}").raise_for_status()

    assert api.post("/cvs?wait=true", **sent).status_code == 410
    assert api.items("/candidates", **sent["data"]) == []


def test_a_secret_is_never_stored_for_replay(api, once):
    assert api.post("/keys", json={"role": "auditor"}, headers=once).status_code == 201
    assert api.post("/keys", json={"role": "auditor"}, headers=once).status_code == 410


@given(st.lists(st.text("ab-", max_size=6).map(str.encode), max_size=8))
def test_the_fingerprint_does_not_depend_on_how_the_body_is_chunked(chunks):
    async def iterate_chunks():
        for chunk in chunks:
            yield chunk

    headers = [(b"content-type", b"multipart/form-data; boundary=aba")]
    scope = {"type": "http", "method": "POST", "path": "/", "query_string": b"", "headers": headers}
    expected = hashlib.sha256(b"POST /?\n" + b"".join(chunks).replace(b"aba", b"")).digest()
    assert asyncio.run(compute_fingerprint(Request(scope), iterate_chunks())) == expected

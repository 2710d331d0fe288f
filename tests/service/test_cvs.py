import base64
import json
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pypdfium2
import pytest

from evenhand.pipeline.read import MAX_BYTES
from tests import samples
from tests.server import evenhand
from tests.waiting import eventually


def test_a_cv_comes_back_blind_classified_scored_and_explained(api, vacancy):
    cv = api.upload(samples.ACCOUNTANT, vacancy)

    assert cv["status"] == "screened"
    for personal in ("philippa", "quillfeather", "555-0143"):
        assert personal not in json.dumps(cv).lower()
    assert cv["domains"][0]["name"] == "Finance"
    assert len(cv["domains"]) == 8
    assert cv["score"] == pytest.approx(sum(part["points"] for part in cv["score_parts"]))
    assert {each["met"] for each in cv["requirements"]} == {"yes"}
    assert "SAP" in [skill["name"] for skill in cv["skills"]]
    for explained in cv["skills"] + cv["requirements"]:
        assert explained["evidence"]
        assert all(passage in cv["anonymised_text"] for passage in explained["evidence"])
    assert set(cv["fairness"]) == {"before", "during", "after"}
    assert cv["summary"]["source"] == "extract"
    assert api.get(f"/cvs/{cv['id']}").json() == cv


def test_the_command_line_gives_the_same_result_as_the_api(api, vacancy, tmp_path):
    (tmp_path / "cv.txt").write_text(samples.ACCOUNTANT)
    (tmp_path / "advert.txt").write_text(f"{samples.TITLE}\n{samples.ADVERT}")
    options = ["--vacancy", tmp_path / "advert.txt", "--json", "--as-of", "2026-03-01"]
    local = json.loads(evenhand("screen", tmp_path / "cv.txt", *options).stdout)

    stored = api.upload(samples.ACCOUNTANT, vacancy, as_of="2026-03-01")

    del local["file"]
    assert local["score"] > 0
    assert local == {field: stored[field] for field in local}


def test_present_means_the_as_of_date(api):
    early, late = (api.upload(samples.NURSE, as_of=day) for day in ("2020-05-01", "2025-05-01"))
    assert late["years_of_experience"] - early["years_of_experience"] == pytest.approx(5, abs=0.1)


def test_json_with_base64_is_accepted_and_can_be_polled(api):
    content = base64.encodebytes(samples.NURSE.encode()).decode()
    sent = api.post("/cvs", json={"content": content, "filename": "cv.txt", "external_id": 40417})

    assert sent.status_code == 202
    path = f"/cvs/{sent.json()['id']}"
    eventually(lambda: api.get(path).json()["status"] == "screened")
    assert api.get(path).json()["score"] is None
    assert api.items("/candidates", external_id="40417")[0]["id"] == sent.json()["candidate_id"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "blank"),
        (b"%PDF-1.7\nnot really", "damaged"),
        (
            b"Lebenslauf\nBerufserfahrung\n2015 - 2020 Buchhalter bei der Muster GmbH\n"
            b"Ich war mit der Erstellung von Berichten und der Leitung des Teams betraut.\n"
            b"Ausbildung\nStudium der Wirtschaft an einer Hochschule und Kenntnisse in SAP",
            "unsupported_language",
        ),
    ],
)
def test_what_cannot_be_judged_is_kept_and_listed_without_a_score(api, vacancy, content, reason):
    cv = api.upload(content, vacancy)

    assert (cv["status"], cv["reason"], cv["score"]) == ("needs_review", reason, None)
    assert [each["cv_id"] for each in api.ranking(vacancy, status="needs_review")] == [cv["id"]]
    assert api.get(f"/cvs/{cv['id']}/original").content == content


@pytest.mark.parametrize("external_id", [None, "sent-at-once"])
def test_a_file_sent_many_times_at_once_is_one_application(api, vacancy, external_id):
    def send(_):
        return api.upload(samples.CLERK, vacancy, external_id=external_id)["id"]

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(send, range(6)))) == 1
    assert len(api.ranking(vacancy)) == 1


def test_one_file_sent_to_two_vacancies_is_read_once_and_has_a_score_for_each(api, vacancy):
    ward = api.vacancy(title="Registered Nurse", description="Intensive care experience required.")
    person = uuid4().hex
    first = api.upload(samples.NURSE, vacancy, external_id=person)
    second = api.upload(samples.NURSE, ward, external_id=person)

    assert api.get(f"/cvs/{first['id']}").json()["score"] == first["score"] < second["score"]
    assert len(api.items("/events", candidate_id=first["candidate_id"], type="cv.screened")) == 1


def test_identity_and_original_are_separate_logged_requests(api, server):
    cv = api.upload(samples.ACCOUNTANT, filename='Philippa "cv"; é.txt')
    recruiter = server.client("recruiter")

    identity = recruiter.get(f"/cvs/{cv['id']}/identity").json()
    original = recruiter.get(f"/cvs/{cv['id']}/original")

    assert (identity["name"], identity["filename"][-5:]) == ("Philippa Quillfeather", "é.txt")
    assert original.text == samples.ACCOUNTANT
    assert original.headers["content-disposition"].startswith("attachment; filename*=UTF-8''Phil")
    logged = [event["type"] for event in api.items("/events", candidate_id=cv["candidate_id"])]
    assert logged[-2:] == ["identity.revealed", "original.downloaded"]


def test_the_blind_pdf_and_the_profile_hold_the_jobs_and_not_the_person(api):
    cv = api.upload(samples.ACCOUNTANT)
    pdf = api.get(f"/cvs/{cv['id']}/blind.pdf").content
    text = pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_range()
    profile = api.get(f"/cvs/{cv['id']}/profile").json()

    assert "Brambleworth Foods" in text
    assert "quillfeather" not in f"{text} {profile}".lower()
    assert [job["position"] for job in profile["work"]] == ["Senior Accountant", "Staff Accountant"]


def test_the_llm_writes_a_summary_on_request(api):
    path = f"/cvs/{api.upload(samples.ACCOUNTANT)['id']}"
    api.post(f"{path}/summary").raise_for_status()
    eventually(lambda: not api.get(path).json()["summary_pending"])
    assert api.get(path).json()["summary"]["source"] == "llm"


FILE = {"file": ("cv.txt", samples.CLERK)}


@pytest.mark.parametrize(
    ("request_parts", "status", "said"),
    [
        ({"files": {"other": ("cv.txt", "x")}}, 422, "`file`"),
        ({"files": [("file", ("a.txt", "x")), ("file", ("b.txt", "y"))]}, 422, "exactly one"),
        ({"files": FILE, "data": {"vacancy_id": str(uuid4())}}, 404, "no vacancy"),
        ({"files": FILE, "data": {"vacancy": "typo"}}, 422, "vacancy: Extra"),
        ({"files": FILE, "data": {"as_of": "01/02/2024"}}, 422, "as_of"),
        ({"files": FILE, "data": {"name": "a\x00b"}}, 422, "name"),
        ({"json": {"content": "not base64!"}}, 422, "base64"),
        ({"content": "{", "headers": {"content-type": "application/json"}}, 422, "JSON"),
        ({"content": "x", "headers": {"content-type": "multipart/form-data"}}, 400, "boundary"),
        ({"content": "plain"}, 415, "multipart"),
    ],
)
def test_a_bad_upload_is_refused_with_its_cause(api, request_parts, status, said):
    before = api.items("/candidates")
    refusal = api.post("/cvs", **request_parts)

    assert refusal.status_code == status
    assert refusal.headers["content-type"] == "application/problem+json"
    assert said in refusal.json()["detail"]
    assert api.items("/candidates") == before


def test_oversized_bodies_are_refused_whether_or_not_they_declare_a_length(api):
    assert api.post("/cvs", files={"file": ("cv", b"x" * (MAX_BYTES + 1))}).status_code == 413
    json_type = {"content-type": "application/json"}
    for content in (b" " * 2**21, iter([b" " * 2**20] * 2)):
        assert api.post("/vacancies", content=content, headers=json_type).status_code == 413

import base64
from uuid import uuid4

from evenhand.pipeline.match.matcher import POINTS
from evenhand.service.privacy.wording import PARTS
from tests import samples


def test_the_notice_lists_what_is_assessed_and_whom_to_ask(api, vacancy):
    edit = {"requirements": [{"text": "Payroll"}, {"text": "SAP", "kind": "desirable"}]}
    api.patch(f"/vacancies/{vacancy['id']}", json=edit).raise_for_status()

    path = f"/vacancies/{vacancy['id']}/notice"
    notice = api.get(path, params={"contact": "jobs@example.com"}).json()

    assert notice["vacancy_version"] == 2
    assert "Essential:\n- Payroll\n\nDesirable:\n- SAP\n" in notice["text"]
    assert "contact jobs@example.com" in notice["text"]


def test_every_part_of_a_score_has_plain_words():
    assert set(PARTS) == set(POINTS)


def test_manual_review_asked_at_upload_is_never_scored_yet_listed_and_counted(api, server, vacancy):
    api.upload(samples.CLERK, vacancy)
    person = uuid4().hex
    cv = api.upload(samples.ACCOUNTANT, vacancy, external_id=person, manual_review=True)
    newer = api.upload(samples.NURSE, vacancy, external_id=person, manual_review=False)

    listed = api.settled_ranking(vacancy)[1]
    for shown in (cv, newer, listed):
        assert (shown["status"], shown["reason"]) == ("needs_review", "manual_review_requested")
        assert (shown["score"], shown["requirements"]) == (None, [])
    assert "month-end close" in cv["anonymised_text"]
    assert api.ranking(vacancy, status="needs_review") == [listed]
    assert {each["status"] for each in api.items("/cvs", candidate_id=cv["candidate_id"])} == {
        "needs_review"
    }
    audit = api.finished_audit(vacancy_id=vacancy["id"])
    assert api.items(f"/screenings/{listed['id']}/scores") == []
    with server.database() as database:
        rows = "SELECT applicant::jsonb -> 'needs_review' FROM audit_rows WHERE audit_id = %s"
        assert sorted(database.execute(rows, [audit["id"]])) == [(False,), (True,)]
    alone = api.post("/cvs", data={"manual_review": True}, files={"file": b""})
    assert alone.status_code == 422


def test_manual_review_takes_a_score_away_until_it_is_withdrawn(api, vacancy):
    cv = api.upload(samples.ACCOUNTANT, vacancy)
    path = f"/screenings/{api.ranking(vacancy)[0]['id']}/manual-review"

    asked = api.put(path).json()

    assert (asked["manual_review"], asked["score"], asked["rank"]) == (True, None, None)
    assert api.get(f"/cvs/{cv['id']}").json()["score"] is None
    api.delete(path).raise_for_status()
    assert api.settled_ranking(vacancy)[0]["score"] == cv["score"]


def test_an_export_holds_the_files_and_explains_each_result(api, server, vacancy):
    person = uuid4().hex
    cv = api.upload(samples.CLERK, vacancy, external_id=person)
    api.upload(b"", api.vacancy(), external_id=person)
    path = f"/candidates/{cv['candidate_id']}"
    api.put(f"{path}/demographics", json={"sex": "Male"})
    decision = {"outcome": "rejected", "reason": "No degree"}
    api.post(f"/screenings/{api.ranking(vacancy)[0]['id']}/decisions", json=decision)

    export = server.client("integration").get(f"{path}/export").json()

    assert base64.b64decode(export["cvs"][0]["content"]).decode() == samples.CLERK
    scored, unread = export["applications"]
    assert f"scored {cv['score']:g} out of 100 for {samples.TITLE}" in scored["explanation"]
    assert "That is below" in scored["explanation"]
    assert all(each["text"] in scored["explanation"] for each in vacancy["requirements"])
    assert scored["decisions"][0]["reason"] == "No degree"
    assert "no score, not a low one" in unread["explanation"]
    assert export["demographics"] is None
    again = api.get(f"{path}/export").json()
    assert again["demographics"] == {"sex": "Male"}
    assert again["events"][-1]["type"] == "candidate.exported"

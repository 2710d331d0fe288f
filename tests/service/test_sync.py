from datetime import UTC, datetime
from uuid import UUID, uuid4

import pytest
from sqlalchemy.orm import Session

from evenhand.pipeline.analysis import Reading
from evenhand.service.database.connection import open_engine
from evenhand.service.database.embedded import EmbeddedPostgres
from evenhand.service.screenings.applications import set_manual_review
from evenhand.service.screenings.tables import Application
from tests import samples
from tests.waiting import eventually


def poller(api, path, **params):
    """Each call gives what has changed since the call before, as an HR system would ask."""

    def changed():
        items = api.items(path, limit=1, **params)
        if items:
            params["updated_after"] = items[-1]["updated_at"]
        return items

    return changed


def test_a_change_that_is_written_first_and_committed_last_is_not_missed(api, server, vacancy):
    for _ in range(2):
        api.upload(b"", vacancy)
    changed = poller(api, "/applications", vacancy_id=vacancy["id"])
    slow, quick = (each["id"] for each in changed())

    engine = open_engine(EmbeddedPostgres(server.data_dir).conninfo())
    with Session(engine) as session, session.begin():
        set_manual_review(session, session.get(Application, UUID(slow)), True, None)
        session.flush()
        api.post(f"/screenings/{quick}/decisions", json={"outcome": "advanced"})
        assert [each["id"] for each in changed()] == [quick]
    engine.dispose()

    assert [each["id"] for each in changed()] == [slow]
    assert changed() == []


@pytest.mark.parametrize("path", ["/cvs", "/applications"])
def test_screening_and_rescoring_count_as_changes(api, vacancy, path):
    changed = poller(api, path, vacancy_id=vacancy["id"])
    api.upload(samples.CLERK, vacancy, wait=False)
    eventually(lambda: [each for each in changed() if each["status"] == "screened"])
    assert changed() == []

    api.patch(f"/vacancies/{vacancy['id']}", json={"cutoff": 1})

    assert len(eventually(changed)) == 1
    assert api.ranking(vacancy)[0]["vacancy_version"] == 2


def test_closing_a_vacancy_and_holding_a_candidate_count_as_changes(api):
    ours = uuid4().hex
    vacancy, cv = api.vacancy(external_id=ours), api.upload(b"", external_id=ours)
    vacancies, people = (poller(api, p, external_id=ours) for p in ("/vacancies", "/candidates"))
    assert vacancies() == [vacancy]
    assert (len(people()), vacancies(), people()) == (1, [], [])

    api.post(f"/vacancies/{vacancy['id']}/close")
    api.put(f"/candidates/{cv['candidate_id']}/hold", json={"reason": "Charge 19"})

    assert vacancies()[0]["closed_at"]
    assert people()[0]["held_at"]


def test_a_list_shows_what_the_result_does(api, vacancy):
    cv = api.upload(samples.ACCOUNTANT, vacancy)
    [listed] = api.ranking(vacancy)
    shared = (listed.keys() & cv.keys()) - {"id", "updated_at"}

    assert shared > {"score", "summary", "flags", "requirements", "years_of_experience", "versions"}
    assert {name: listed[name] for name in shared} == {name: cv[name] for name in shared}


def test_json_resume_is_blind_unless_asked_and_then_logged(api):
    cv = api.upload(samples.ACCOUNTANT)
    path = f"/cvs/{cv['id']}/resume.json"

    def reveals():
        return api.items("/events", type="identity.revealed", candidate_id=cv["candidate_id"])

    blind = api.get(path)
    assert blind.json()["work"][1] == {
        "name": "Tolliver Freight",
        "position": "Staff Accountant",
        "startDate": "2015-06",
        "endDate": "2018-02",
    }
    assert ("Quillfeather" in blind.text, "null" in blind.text, reveals()) == (False, False, [])
    named = api.get(path, params={"identity": True}).json()
    assert (named["basics"]["name"], len(reveals())) == ("Philippa Quillfeather", 1)


def test_a_file_that_is_read_again_gets_a_score_in_each_of_its_vacancies(api, server, vacancy):
    ours, first = uuid4().hex, api.vacancy()
    cv = api.upload(samples.CLERK, first, external_id=ours)
    with server.database() as database:
        database.execute(
            "UPDATE documents SET status = 'needs_review', reading = %s, analysis = NULL,"
            " outline = NULL, versions = NULL FROM cvs WHERE document_id = documents.id"
            " AND cvs.id = %s",
            [Reading.failed().model_dump_json(), cv["id"]],
        )
        database.execute(
            "UPDATE applications SET score_id = NULL, value = NULL WHERE cv_id = %s", [cv["id"]]
        )
    # Only the file itself has it read again, or each night's sync would rerun a poison file.
    api.put(f"/applications/{ours}", json={"vacancy_id": first["id"], "cv_id": cv["id"]})
    assert api.ranking(first)[0]["reason"] == "processing_failed"

    again = api.upload(samples.CLERK, vacancy, external_id=ours)

    assert again["status"] == "screened"
    assert api.settled_ranking(first)[0]["score"] == again["score"]


def test_an_application_does_not_lose_its_id_to_another(api, vacancy):
    first, sent = uuid4().hex, {"vacancy_id": vacancy["id"], "cv_id": api.upload(b"")["id"]}
    api.put(f"/applications/{first}", json=sent).raise_for_status()

    assert api.put(f"/applications/{uuid4().hex}", json=sent).status_code == 409
    assert [each["external_id"] for each in api.ranking(vacancy)] == [first]


def test_a_decision_dated_only_today_does_not_turn_an_application_into_history(api, vacancy):
    api.upload(b"", vacancy)
    path = f"/screenings/{api.ranking(vacancy)[0]['id']}"
    sent = {"outcome": "hired", "decided_at": datetime.now(UTC).date().isoformat()}

    api.post(f"{path}/decisions", json=sent).raise_for_status()

    assert api.get(path).json()["imported"] is False

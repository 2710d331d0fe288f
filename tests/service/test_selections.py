import csv
import io
from uuid import uuid4

import pytest

from tests import samples


@pytest.fixture
def ranking(api, vacancy):
    """An accountant, a clerk and a file that cannot be read."""
    for content in (samples.ACCOUNTANT, samples.CLERK, b""):
        api.upload(content, vacancy)
    return api.ranking(vacancy)


def outcomes(api, vacancy):
    return [each["outcome"] for each in api.ranking(vacancy)]


def test_a_selection_is_rejected_but_for_the_unread_and_can_be_undone(api, vacancy, ranking):
    best, clerk, unread = (each["id"] for each in ranking)
    api.post(f"/screenings/{best}/decisions", json={"outcome": "advanced"})
    stranger = str(uuid4())
    sent = {"screening_ids": [best, clerk, clerk, unread, stranger], "outcome": "rejected"}
    path = f"/vacancies/{vacancy['id']}/decisions"
    assert api.post(path, json=sent | {"reason": " "}).status_code == 422

    made = api.post(path, json=sent | {"reason": "Filled"}).json()

    skipped = {each["screening_id"]: each["reason"] for each in made["skipped"]}
    assert skipped == {unread: "not_scored", stranger: "not_found"}
    assert outcomes(api, vacancy) == ["rejected", "rejected", None]

    ids = [each["id"] for each in made["decisions"]]
    assert api.post("/decisions/undo", json={"decision_ids": [*ids, stranger]}).status_code == 404
    assert outcomes(api, vacancy) == ["rejected", "rejected", None]
    api.post("/decisions/undo", json={"decision_ids": ids}).raise_for_status()
    assert outcomes(api, vacancy) == ["advanced", None, None]
    history = api.items(f"/screenings/{best}/decisions")
    assert [(each["outcome"], bool(each["undone_at"])) for each in history] == [
        ("advanced", False),
        ("rejected", True),
    ]


def test_counts_and_filters_agree_with_the_ranking(api, vacancy, ranking):
    api.post(f"/screenings/{ranking[0]['id']}/decisions", json={"outcome": "hired"})

    counts = api.get(f"/vacancies/{vacancy['id']}/counts").json()

    assert {name: count for name, count in counts.items() if count} == {
        "total": 3,
        "screened": 2,
        "needs_review": 1,
        "recommended": 1,
        "meets_essentials": 1,
        "undecided": 2,
        "hired": 1,
    }
    listed = api.items("/vacancies", counts=True, closed=False)
    assert [each["counts"] for each in listed if each["id"] == vacancy["id"]] == [counts]
    assert api.ranking(vacancy, after=ranking[0]["id"]) == ranking[1:]
    assert api.ranking(vacancy, applied_after=ranking[1]["applied_at"]) == ranking[2:]
    assert api.ranking(vacancy, status="needs_review") == ranking[2:]


def test_a_closed_vacancy_takes_no_applications_until_it_is_reopened(api, vacancy):
    path = f"/vacancies/{vacancy['id']}"
    sent = {"data": {"vacancy_id": vacancy["id"]}, "files": {"file": ("cv.txt", uuid4().hex)}}

    assert api.post(f"{path}/close").json()["closed_at"]
    assert api.post("/cvs", **sent).status_code == 409
    assert api.post(f"{path}/reopen").json()["closed_at"] is None
    assert api.post("/cvs", **sent).status_code == 202


def test_the_spreadsheet_is_the_ranking_and_runs_no_formula(api, server, vacancy, ranking):
    sent = {"vacancy_id": vacancy["id"], "cv_id": ranking[0]["cv_id"]}
    formula = f"=SUM({uuid4().int})"
    api.put(f"/applications/{formula}", json=sent).raise_for_status()

    def rows(client):
        content = client.get(f"/vacancies/{vacancy['id']}/screenings.csv").content
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))

    best, clerk, unread = rows(api)
    assert (best["rank"], float(best["score"])) == ("1", ranking[0]["score"])
    assert "Month-end close" in best["essentials_met"]
    assert "Month-end close" in clerk["essentials_not_shown"]
    assert (unread["score"], unread["status"]) == ("", "needs_review")
    assert best["application_external_id"] == f"'{formula}"
    assert rows(server.client("recruiter"))[0]["application_external_id"] == ""

from uuid import uuid4

import pytest

from tests import samples
from tests.waiting import eventually


@pytest.fixture(scope="module")
def ranked(api):
    vacancy = api.vacancy()
    files = [b"", samples.NURSE, samples.ACCOUNTANT, samples.CLERK, samples.ACCOUNTANT]
    blank, nurse, accountant, clerk, twin = (api.upload(each, vacancy)["id"] for each in files)
    return vacancy, {"best": {accountant, twin}, "rest": [clerk, nurse, blank]}


@pytest.mark.parametrize("limit", [1, 2, 50])
def test_the_best_come_first_ties_share_a_rank_and_the_unscored_come_last(api, ranked, limit):
    vacancy, cvs = ranked
    ranking = api.ranking(vacancy, limit=limit)

    assert {each["cv_id"] for each in ranking[:2]} == cvs["best"]
    assert [each["cv_id"] for each in ranking[2:]] == cvs["rest"]
    assert [each["rank"] for each in ranking] == [1, 1, 3, 4, None]


def test_filters_keep_the_ranks_of_the_whole_list(api, ranked):
    vacancy, cvs = ranked
    assert {each["cv_id"] for each in api.ranking(vacancy, meets_essentials=True)} == cvs["best"]
    assert [each["rank"] for each in api.ranking(vacancy, meets_essentials=False)] == [3, 4]


@pytest.mark.parametrize("cursor", ["nonsense", "WzFd", "é"])
def test_a_made_up_cursor_is_refused(api, ranked, cursor):
    path = f"/vacancies/{ranked[0]['id']}/screenings"
    assert api.get(path, params={"cursor": cursor}).status_code == 422


def test_a_newer_cv_replaces_the_older_and_both_scores_are_kept(api, vacancy):
    person = uuid4().hex
    old = api.upload(samples.CLERK, vacancy, external_id=person)
    new = api.upload(samples.ACCOUNTANT, vacancy, external_id=person)

    [screening] = api.ranking(vacancy)
    assert (screening["cv_id"], screening["score"]) == (new["id"], new["score"])
    history = api.items(f"/screenings/{screening['id']}/scores")
    assert [each["score"] for each in history] == [old["score"], new["score"]]


def test_editing_requirements_makes_a_version_and_rescores(api, vacancy):
    before = api.upload(samples.NURSE, vacancy)["score"]
    path = f"/vacancies/{vacancy['id']}"

    edit = {"requirements": [{"text": "Registered Nurse", "weight": 2}], "cutoff": 1}
    assert api.patch(path, json=edit).json()["version"] == 2

    eventually(lambda: api.ranking(vacancy)[0]["vacancy_version"] == 2)
    [screening] = api.ranking(vacancy, recommended=True)
    assert screening["score"] > before
    assert api.items(f"/screenings/{screening['id']}/scores")[0]["score"] == before
    assert api.get(path, params={"version": 1}).json()["requirements"] == vacancy["requirements"]


def test_sending_a_vacancy_back_unchanged_makes_no_version(api):
    external_id = uuid4().hex
    vacancy = api.vacancy(external_id=external_id)
    edit = {"requirements": vacancy["requirements"]}

    assert api.patch(f"/vacancies/{vacancy['id']}", json=edit).json() == vacancy
    assert api.vacancy(external_id=external_id) == vacancy


def test_a_stored_cv_can_be_entered_for_a_vacancy(api, vacancy):
    cv, other = api.upload(samples.ACCOUNTANT), api.upload(samples.CLERK)
    path = f"/applications/{uuid4().hex}"
    sent = {"vacancy_id": vacancy["id"], "cv_id": cv["id"], "applied_at": "2026-05-04T10:00:00Z"}

    assert api.put(path, json=sent).json()["id"] == api.put(path, json=sent).json()["id"]
    assert api.put(path, json=sent | {"cv_id": other["id"]}).status_code == 409

    [screening] = api.settled_ranking(vacancy)
    assert screening["applied_at"] == sent["applied_at"]
    assert screening["score"] == api.upload(samples.ACCOUNTANT, vacancy)["score"]


def test_the_latest_decision_counts_in_whatever_order_they_arrive(api, vacancy):
    api.upload(samples.ACCOUNTANT, vacancy)
    path = f"/screenings/{api.ranking(vacancy)[0]['id']}/decisions"

    assert api.post(path, json={"outcome": "hired", "reason": "Best"}).status_code == 201
    api.post(path, json={"outcome": "advanced", "decided_at": "2026-01-05T09:00:00"})
    future = api.post(path, json={"outcome": "rejected", "decided_at": "2150-01-01T00:00:00Z"})

    assert future.status_code == 422
    assert [each["outcome"] for each in api.items(path)] == ["advanced", "hired"]
    assert api.ranking(vacancy)[0]["outcome"] == "hired"
    assert api.ranking(vacancy, outcome="undecided") == []


def test_a_requirement_that_is_typed_later_gets_its_warning_too(api, vacancy):
    path = f"/vacancies/{vacancy['id']}"
    edited = api.patch(path, json={"requirements": [{"text": "Young accountant with a CPA"}]})

    assert [each["ground"] for each in edited.json()["warnings"]] == ["age"]
    assert api.patch(path, json={"cutoff": 1}).json()["warnings"] == edited.json()["warnings"]
    assert api.patch(path, json={"requirements": [{"text": "CPA"}]}).json()["warnings"] == []

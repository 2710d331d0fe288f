"""Cut-offs, the priority of rescoring, long requirement lists and the three-way merge."""

import json
import re

import httpx
import pytest
from sqlalchemy.orm import Session

from evenhand.pipeline.vacancy import Advert, parse_requirement
from evenhand.service.audits.applicants import counted
from evenhand.service.audits.schemas import Scope
from evenhand.service.vacancies.requirements import merge_requirements
from tests import samples
from tests.waiting import eventually


def test_cutoff_edit_changes_recommendations_without_matching(api, server, engine, vacancy):
    api.upload(samples.ACCOUNTANT, vacancy)
    [before] = api.ranking(vacancy)
    path = f"/vacancies/{vacancy['id']}"
    api.post(f"/screenings/{before['id']}/decisions", json={"outcome": "advanced"})
    with server.database() as database:
        # Matching the CV again would replace this marker.
        database.execute(
            """UPDATE scores SET match = replace(match, '"flags":[]', '"flags":["marker"]')"""
            " WHERE vacancy_id = %s",
            [vacancy["id"]],
        )
        # As the page sends it: with the unchanged title and requirements.
        edit = {"cutoff": 100, "title": vacancy["title"], "requirements": vacancy["requirements"]}
        api.patch(path, json=edit).raise_for_status()
        counts = api.get(f"{path}/counts").json()
        assert (counts["rescoring"], counts["recommended"]) == (0, 0)
        queued = "SELECT 1 FROM procrastinate_jobs WHERE args ->> 'vacancy_id' = %s"
        eventually(lambda: not database.execute(queued, [vacancy["id"]]).fetchone())
    [after] = api.ranking(vacancy, recommended=False)
    assert (after["score"], after["flags"]) == (before["score"], ["marker"])
    assert after["updated_at"] > before["updated_at"]
    history = api.items(f"/screenings/{after['id']}/scores")
    assert [(row["vacancy_version"], row["recommended"]) for row in history] == [
        (1, True),
        (2, False),
    ]
    with Session(engine) as session:
        [row] = counted(session, Scope(vacancy_ids=[vacancy["id"]]))
    # An audit uses the cut-off that applied when the decision was made.
    assert (row.applicant.cutoff, row.applicant.recommended) == (vacancy["cutoff"], True)


def test_uploads_are_screened_before_rescoring(api, server, vacancy):
    api.upload(samples.ACCOUNTANT, vacancy)
    other_vacancy, blocking_vacancy = api.vacancy(), api.vacancy()
    first_event = api.items("/events", type="vacancy.created", limit=1000)[-1]["id"]
    is_blocked = "SELECT 1 FROM pg_locks WHERE locktype = 'transactionid' AND NOT granted"
    with server.database() as database, database.transaction():
        # The only screening worker waits for this lock while the jobs are enqueued.
        lock = "SELECT FROM vacancies WHERE id = %s FOR NO KEY UPDATE"
        database.execute(lock, [blocking_vacancy["id"]])
        api.upload(samples.NURSE, blocking_vacancy, wait=False)
        eventually(lambda: database.execute(is_blocked).fetchone())
        api.patch(f"/vacancies/{vacancy['id']}", json={"requirements": [{"text": "Payroll"}]})
        files = {"files": ("cv.txt", f"{samples.CLERK}\nReference {vacancy['id']}")}
        api.post("/cvs/bulk", data={"vacancy_id": other_vacancy["id"]}, files=files)
    eventually(lambda: api.ranking(vacancy)[0]["vacancy_version"] == 2)
    events = api.items("/events", after=first_event, type="screenings.scored")
    order = [event["data"]["vacancy_id"] for event in events]
    assert order.index(other_vacancy["id"]) < order.index(vacancy["id"])


def test_all_requirements_of_a_long_advert_can_be_sent_back(api, server):
    lines = [f"- SQL {index} required" for index in range(1200)]
    lines.append("- Experience with " + ", ".join(["Excel", "Python", "payroll"] * 100))
    vacancy = api.vacancy(description="Requirements:\n" + "\n".join(lines))
    requirements, path = vacancy["requirements"], f"/vacancies/{vacancy['id']}"
    assert len(requirements) > 1000
    assert max(len(requirement["text"]) for requirement in requirements) > 2000

    # Indentation takes the body past the general limit of 1 MB.
    body = json.dumps({"requirements": requirements}, indent=16)
    assert len(body) > 2**20
    response = api.patch(path, content=body, headers={"Content-Type": "application/json"})
    assert response.raise_for_status().json()["version"] == 1

    with httpx.Client(base_url=f"{server.url}/app", follow_redirects=True, timeout=120) as browser:
        browser.post("/sign-in", data={"key": server.key("recruiter")})
        page = browser.get(f"{path}/requirements").text
        form = {name: [item[name] for item in requirements] for name in ("text", "kind", "weight")}
        form |= {"csrf": re.search(r'name="csrf" value="([^"]+)"', page)[1], "version": 1}
        browser.post(f"{path}/requirements", data=form | {"cutoff": 10}).raise_for_status()
    saved = api.get(path).json()
    assert (saved["cutoff"], saved["requirements"]) == (10, requirements)

    for additions in ([{"text": "Payroll"}] * 201, [{"text": "Payroll " * 300}]):
        response = api.patch(path, json={"requirements": requirements + additions})
        assert response.status_code == 422
        assert "at most" in response.json()["detail"]


@pytest.mark.parametrize(
    ("base", "current", "parsed", "expected"),
    [
        pytest.param("SQL|Python", "SQL|Python", "Excel|SQL", "Excel|SQL", id="unedited"),
        pytest.param("SQL|Python", "Python|SQL", "SQL|Python", "Python|SQL", id="reordered"),
        pytest.param("SQL|Python", "SQL", "SQL|Python skills|SAP", "SQL|SAP", id="removed"),
        pytest.param("SQL|SAP", "SQL*3|SAP", "Advanced SQL|SAP", "SQL*3|SAP", id="reweighted"),
        pytest.param("SQL|SAP", "SQL*3|SAP", "SQL and SAP", "SQL*3|SAP", id="joined"),
        pytest.param("SQL|SAP", "SQL|SAP|Excel", "SQL", "SQL|Excel", id="added"),
        pytest.param("SQL", "Payroll", "SQL|SAP", "Payroll", id="replaced"),
        pytest.param("SQL|SAP", "SQL|Excel*2", "SQL|SAP", "SQL|Excel*2", id="unknown base"),
    ],
)
def test_merge_keeps_edits_and_replaces_the_rest(linker, base, current, parsed, expected):
    def build_advert(specification):
        items = [item.partition("*") for item in specification.split("|")]
        requirements = [
            parse_requirement(text, "essential", float(weight or 1), linker)
            for text, _, weight in items
        ]
        return Advert(title="Analyst", description="", requirements=requirements)

    merged = merge_requirements(*map(build_advert, (base, current, parsed)), linker)
    assert merged == build_advert(expected).requirements

import csv
import io
import json

import pypdfium2
import pytest

from evenhand.audit.disclosure import restrict_report
from evenhand.audit.outcomes import audit_file
from tests import samples
from tests.waiting import eventually


def rows(audit, stage):
    [table] = [t for t in audit["tables"] if t["stage"] == stage and t["by"] == ["sex"]]
    return {row["group"][0]: row for row in table["rows"]} | {"unknown": table["unknown"]}


def download(api, audit, name):
    return api.get(f"/audits/{audit['id']}/files/{name}").raise_for_status()


def records(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


@pytest.fixture(scope="module")
def auditor(server):
    return server.client("auditor")


def enter(api, vacancy, cv_text, sex, outcome=None, reveal=False):
    cv = api.upload(cv_text, vacancy)
    api.put(f"/candidates/{cv['candidate_id']}/demographics", json={"sex": sex}).raise_for_status()
    if reveal:
        api.get(f"/cvs/{cv['id']}/identity")
    if outcome:
        [screening] = [each for each in api.ranking(vacancy) if each["cv_id"] == cv["id"]]
        api.post(f"/screenings/{screening['id']}/decisions", json={"outcome": outcome})
    return cv


def test_an_audit_counts_each_stage_and_never_changes(api, vacancy):
    enter(api, vacancy, samples.ACCOUNTANT, "M", "hired", reveal=True)
    enter(api, vacancy, samples.NURSE, "male", "advanced")
    enter(api, vacancy, samples.NURSE, "Male", "withdrawn")
    erased = enter(api, vacancy, samples.ACCOUNTANT, "FEMALE", "advanced")
    enter(api, vacancy, samples.ACCOUNTANT, {"id": 2, "description": "Female"}, "rejected")
    enter(api, vacancy, b"", "Female")
    enter(api, vacancy, samples.NURSE, "Decline To Self Identify", "rejected")
    api.add_respondents(vacancy)

    audit = api.finished_audit(vacancy_id=vacancy["id"])

    decided, recommended = rows(audit, "decision"), rows(audit, "recommendation")
    assert (decided["Male"]["hits"], decided["Male"]["applicants"]) == (2, 2)
    assert (decided["Female"]["rate"], decided["Female"]["impact_ratio"]) == (0.5, 0.5)
    assert decided["unknown"] == 1
    assert (recommended["Female"]["hits"], recommended["Female"]["applicants"]) == (2, 2)
    assert recommended["Male"]["impact_ratio"] == pytest.approx(1 / 3, abs=0.001)
    assert audit["reveals"]["revealed_before_decision"] == 1

    api.delete(f"/candidates/{erased['candidate_id']}")
    assert api.get(f"/audits/{audit['id']}").json() == audit
    left = records(download(api, audit, "rows.csv"))
    assert [row["rows_erased_since"] for row in left] == ["1"] * 16
    assert api.finished_audit(vacancy_id=vacancy["id"])["context"]["erased_rows"] == 1
    earlier = api.finished_audit(vacancy_id=vacancy["id"], period_end="2001-01-01")
    assert earlier["context"]["erased_rows"] == 0


def test_an_auditors_key_gets_every_file_and_checks_the_arithmetic(api, auditor):
    vacancy = api.vacancy(title="Staff Accountant <script>")
    enter(api, vacancy, samples.ACCOUNTANT, "Male", "advanced")
    api.add_respondents(vacancy, 10, samples.CLERK, ["rejected"], sex="Female")

    scope = {"vacancy_id": vacancy["id"], "distribution_date": "2026-01-01"}
    audit = auditor.finished_audit(**scope, counterfactuals=1)

    assert auditor.items("/audits", limit=2)[0]["headline"] == audit["headline"]
    for kind in ("report", "summary"):
        assert "Staff Accountant &lt;script&gt;" in download(auditor, audit, f"{kind}.html").text
        first = pypdfium2.PdfDocument(download(auditor, audit, f"{kind}.pdf").content)[0]
        assert "Staff Accountant" in first.get_textpage().get_text_bounded()
    exported = download(auditor, audit, "rows.csv")
    assert not [each for each in api.ranking(vacancy) if each["candidate_id"] in exported.text]
    again = restrict_report(audit_file(exported.content)).model_dump(mode="json")
    for part in ("tables", "agreement", "funnel", "distributions", "alternatives"):
        assert again[part] == audit[part] != []

    assert audit["model"]["version"] == audit["context"]["versions"]["model"]
    assert audit["counterfactuals"][0]["finding"] == "identical"
    scores = {
        float(row["score"]) for row in records(download(auditor, audit, "counterfactuals.csv"))
    }
    assert scores & {each["score"] for each in api.ranking(vacancy)}


def test_a_replay_predicts_what_removing_the_requirement_does(api, auditor, vacancy):
    enter(api, vacancy, samples.ACCOUNTANT, "Male")
    api.add_respondents(vacancy, 9, samples.CLERK, sex="Female")
    removed, *kept = vacancy["requirements"]

    audit = auditor.finished_audit(vacancy_id=vacancy["id"])

    assert [each["without"] for each in audit["alternatives"] if each["without"]] == [
        each["text"] for each in vacancy["requirements"]
    ]
    replays = [json.loads(row["replay"]) for row in records(download(auditor, audit, "rows.csv"))]
    edit = {"requirements": [{f: each[f] for f in ("text", "kind", "weight")} for each in kept]}
    api.patch(f"/vacancies/{vacancy['id']}", json=edit).raise_for_status()
    eventually(lambda: {each["vacancy_version"] for each in api.ranking(vacancy)} == {2})
    assert {each["score"] for each in api.ranking(vacancy)} == {
        each["without"][removed["text"]] for each in replays
    }


def test_ratios_are_shown_at_other_cutoffs(api, auditor, vacancy):
    api.add_respondents(vacancy, 10, samples.ACCOUNTANT, sex="Male")
    low = api.add_respondents(vacancy, 10, samples.NURSE, sex="Female")[0]["score"]

    found = auditor.get(f"/vacancies/{vacancy['id']}/cutoffs", params={"at": [low, 100]}).json()

    assert [
        (
            each["cutoff"],
            each["added"],
            each["dropped"],
            [r["impact_ratio"] for r in each["ratios"]],
        )
        for each in found["cutoffs"]
    ] == [(vacancy["cutoff"], 0, 0, [1, 0]), (low, 10, 0, [1, 1]), (100, 0, 10, [None, None])]


def test_a_schedule_tells_once_of_a_finding_that_turns_adverse(api, auditor, server, vacancy):
    sent = {"vacancy_ids": [vacancy["id"]], "every_days": 7, "replay": False}
    schedule = auditor.post("/audit-schedules", json=sent).raise_for_status().json()

    def done(count):
        made = auditor.items("/audits", schedule_id=schedule["id"])
        return [each["status"] for each in made] == ["done"] * count and made[0]

    def a_week_on(count):
        with server.database() as database:
            database.execute(
                "UPDATE audit_schedules SET next_run_at = now() WHERE id = %s", [schedule["id"]]
            )
            database.execute(
                "INSERT INTO procrastinate_jobs (queue_name, task_name, args)"
                """ VALUES ('errands', 'start_due_audits', '{"timestamp": 0}')"""
            )
        eventually(lambda: done(count))
        return done(count)

    eventually(lambda: done(1))
    for _ in range(7):
        enter(api, vacancy, b"", "Male", "advanced")
        enter(api, vacancy, b"", "Female", "rejected")
    turned, still = a_week_on(2), a_week_on(3)

    assert turned["adverse_findings"] == still["adverse_findings"] == 1
    events = [each["data"] for each in auditor.items("/events", type="audit.turned_adverse")]
    assert [each for each in events if each["schedule_id"] == schedule["id"]] == [
        {"audit_id": turned["id"], "schedule_id": schedule["id"], "findings": 1}
    ]
    assert auditor.delete(f"/audit-schedules/{schedule['id']}").status_code == 204
    assert done(3) == still


def test_the_score_in_force_at_the_decision_is_the_one_audited(api, vacancy):
    enter(api, vacancy, samples.ACCOUNTANT, "Female", "advanced")
    enter(api, vacancy, samples.ACCOUNTANT, "Male")
    edit = {"requirements": [{"text": "Kubernetes"}], "cutoff": 99}
    api.patch(f"/vacancies/{vacancy['id']}", json=edit)
    eventually(lambda: {each["vacancy_version"] for each in api.ranking(vacancy)} == {2})
    api.add_respondents(vacancy)

    audit = api.finished_audit(vacancy_id=vacancy["id"])

    exported = records(download(api, audit, "rows.csv"))
    assert [float(row["cutoff"]) for row in exported if row["cutoff"]] == [vacancy["cutoff"], 99]
    recommended = rows(audit, "recommendation")
    assert (recommended["Female"]["hits"], recommended["Male"]["hits"]) == (1, 0)


def test_undone_decisions_manual_reviews_and_history_are_told_apart(api, vacancy):
    undone, manual = (enter(api, vacancy, samples.ACCOUNTANT, "Male") for _ in range(2))
    paths = {each["cv_id"]: f"/screenings/{each['id']}" for each in api.ranking(vacancy)}
    decision = api.post(f"{paths[undone['id']]}/decisions", json={"outcome": "rejected"}).json()
    api.post("/decisions/undo", json={"decision_ids": [decision["id"]]}).raise_for_status()
    api.put(f"{paths[manual['id']]}/manual-review").raise_for_status()
    old = enter(api, None, samples.ACCOUNTANT, "Female")
    sent = {"vacancy_id": vacancy["id"], "cv_id": old["id"], "imported": True}
    api.put(f"/applications/{old['id']}", json=sent).raise_for_status()
    api.add_respondents(vacancy, content=samples.CLERK, outcomes=["rejected"])

    audit = api.finished_audit(vacancy_id=vacancy["id"])
    backtest = api.finished_audit(vacancy_id=vacancy["id"], backtest=True)

    apart = {table["stage"]: table["not_counted"] for table in audit["tables"]}
    assert apart["decision"] == {"undecided": 3}
    assert apart["recommendation"] == {"needs_review": 1, "imported": 1}
    assert rows(audit, "review")["Male"]["rate"] == 0.5
    assert rows(backtest, "recommendation")["Female"]["hits"] == 1
    assert "1 of those were scored afterwards" in backtest["context"]["data_source"]


def test_a_period_goes_by_application_date(api, vacancy):
    for number, day in enumerate(["2019-12-31T23:59:00Z", "2020-12-31T23:59:00Z"]):
        sent = {"vacancy_id": vacancy["id"], "cv_id": api.upload(samples.CLERK)["id"]}
        api.put(f"/applications/period-{number}", json=sent | {"applied_at": day})

    assert api.finished_audit(period_start="2020-01-01", period_end="2020-12-31")["applicants"] == 1
    assert api.finished_audit(period_end="2001-01-01")["applicants"] == 0

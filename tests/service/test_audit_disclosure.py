"""Too-small scopes, the log of readings, the public summary's details and the technical file."""

import importlib.util
from pathlib import Path
from uuid import uuid4

import pypdfium2
import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import text

from evenhand.audit.applicant import Applicant
from evenhand.audit.disclosure import TOO_SMALL
from evenhand.audit.screening import audit_applicants
from tests import samples

DOCUMENTS = ("report.html", "report.pdf", "summary.html", "summary.pdf")


@pytest.fixture(scope="module")
def auditor(server):
    return server.client("auditor")


@pytest.fixture(scope="module")
def audit(api):
    """Of 60 men and one woman, who is under 2% of the applicants."""
    vacancy = api.vacancy()
    api.add_respondents(vacancy, 60, outcomes=("advanced", "rejected"), sex="Male")
    api.add_respondents(vacancy, 1, outcomes=("hired",), sex="Female")
    return api.finished_audit(vacancy_id=vacancy["id"], exclude_small=True)


def get_file(client, audit, name, **params):
    return client.get(f"/audits/{audit['id']}/files/{name}", params=params)


def test_a_scope_of_one_person_gives_no_figures_and_says_why(api, auditor, server, vacancy):
    api.add_respondents(vacancy, 1, content=samples.ACCOUNTANT, sex="Female")

    audit = auditor.finished_audit(vacancy_id=vacancy["id"])

    assert (audit["too_small"], audit["headline"], audit["tables"]) == (True, TOO_SMALL, [])
    cutoffs = auditor.get(f"/vacancies/{vacancy['id']}/cutoffs").json()
    assert (cutoffs["cutoffs"], cutoffs["notes"]) == ([], [TOO_SMALL])
    for name in ("report.html", "summary.html", "rows.csv", "counterfactuals.csv"):
        response = get_file(auditor, audit, name)
        assert response.status_code == (409 if name.endswith(".csv") else 200)
        assert TOO_SMALL in response.text
        assert "Female" not in response.text
    with server.database() as database:
        [(stored,)] = database.execute("SELECT report FROM audits WHERE id = %s", [audit["id"]])
    assert "Female" not in stored


def test_a_stored_report_keeps_its_figures_but_does_not_show_them(
    api, auditor, engine, audit, vacancy
):
    [cv] = api.add_respondents(vacancy, 1, sex="Female")
    small = auditor.finished_audit(vacancy_id=vacancy["id"])
    api.delete(f"/candidates/{cv['candidate_id']}")
    report = audit_applicants([Applicant(vacancy="v", groups={"sex": "Female"}, score=61.37)])
    [path] = (Path(__file__).parents[2] / "migrations/versions").glob("*_too_small_audits.py")
    spec = importlib.util.spec_from_file_location("migration", path)
    migration = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(migration)

    # As release 0.1.0 stored it.
    with engine.begin() as connection, Operations.context(MigrationContext.configure(connection)):
        connection.execute(text("ALTER TABLE audits DROP COLUMN too_small"))
        update = text("UPDATE audits SET report = :report, headline = 'Female' WHERE id = :id")
        connection.execute(update, {"report": report.model_dump_json(), "id": small["id"]})
        migration.upgrade()
        stored = connection.scalar(text("SELECT report FROM audits WHERE id = :id"), small)

    assert stored == report.model_dump_json()
    for path in ("?limit=1", f"/{small['id']}", f"/{small['id']}/files/report.html"):
        response = auditor.get(f"/audits{path}")
        assert TOO_SMALL in response.text
        assert "Female" not in response.text
    assert auditor.get(f"/audits/{audit['id']}").json() == audit


def test_an_empty_audit_names_its_vacancy(auditor, vacancy):
    audit = auditor.finished_audit(vacancy_id=vacancy["id"])

    assert audit["context"]["scope"] == f"{samples.TITLE} ({vacancy['id'][:8]})"
    assert audit["context"]["scope"] in get_file(auditor, audit, "report.html").text


def test_every_reading_is_logged(api, server, audit):
    key = api.post("/keys", json={"role": "auditor"}).json()
    client = server.client(None)
    client.headers["Authorization"] = f"Bearer {key['key']}"
    details = "?distribution_date=2026-01-01&exclusion_reason=Few"
    paths = ["/audits", f"/audits/{audit['id']}", "/technical-file.html"]
    paths += [f"/vacancies/{audit['scope']['vacancy_ids'][0]}/cutoffs"]
    paths += [
        f"/audits/{audit['id']}/files/{name}{details * name.startswith('summary')}"
        for name in (*DOCUMENTS, "rows.csv", "counterfactuals.csv")
    ]

    def count_readings():
        events = api.items("/events", type="demographics.read", limit=1000)
        return sum(event["key_id"] == key["id"] for event in events)

    for path in paths:
        before = count_readings()
        client.get(path).raise_for_status()
        assert count_readings() > before, path
    request = {"json": {"vacancy_ids": audit["scope"]["vacancy_ids"]}}
    request["headers"] = {"Idempotency-Key": uuid4().hex}
    first = client.post("/audits", **request)
    before = count_readings()
    replay = client.post("/audits", **request)
    assert (replay.status_code, replay.headers["Idempotent-Replayed"]) == (201, "true")
    assert replay.json()["id"] == first.json()["id"]
    assert count_readings() == before + (replay.json()["status"] == "done")


def test_the_public_summary_asks_for_its_details_and_hides_small_cells(auditor, audit):
    details = {"distribution_date": "2025-06-30", "exclusion_reason": "Too few to compare"}

    refusal = get_file(auditor, audit, "summary.pdf")
    summary = get_file(auditor, audit, "summary.html", data_source="Our <b>ATS</b>", **details).text
    full = get_file(auditor, audit, "summary.html", all_counts=True, **details)

    assert refusal.status_code == 422
    assert all(name in refusal.json()["detail"] for name in details)
    assert all(value in summary for value in (*details.values(), "Our &lt;b&gt;ATS", "Hidden"))
    assert ">1<" not in summary
    assert 'class="banner"' not in summary
    assert ">1<" in full.text
    assert "all-counts" in full.headers["content-disposition"]
    assert get_file(auditor, audit, "report.html", all_counts=True).status_code == 422


def test_the_technical_file_describes_the_running_system(api, auditor, audit):
    latest = auditor.finished_audit(vacancy_ids=audit["scope"]["vacancy_ids"])
    card = auditor.get("/models/active").json()
    api.put("/retention", json={"days": 1461}).raise_for_status()

    html = auditor.get("/technical-file.html").text
    pdf = pypdfium2.PdfDocument(auditor.get("/technical-file.pdf").content)

    api.put("/retention", json={"days": None})
    pdf_text = " ".join(" ".join(page.get_textpage().get_text_bounded() for page in pdf).split())
    for expected in (
        card["version"],
        card["credits"][0][:20],
        "1,461 days",
        f"Audit {latest['id'][:8]}",
        "nDCG@5",
        "no claim of compliance",
        "To be completed by the employer",
        *(f"Annex IV {point}" for point in range(1, 10)),
    ):
        assert expected in html
        assert expected in pdf_text
    assert "1,461 days" not in auditor.get("/technical-file.html").text

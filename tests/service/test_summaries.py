from datetime import timedelta
from uuid import UUID

from sqlalchemy import text
from sqlalchemy.orm import Session

from evenhand.service.cvs.tables import Cv
from evenhand.service.queue import Priority
from evenhand.service.summaries.tasks import (
    LONGEST_WAIT,
    is_busy,
    request_summary,
    request_top_summaries,
)
from tests import samples
from tests.waiting import eventually

DOUBTFUL = "Revamped the orientation process for all new hires."


def test_the_best_cv_is_first_in_line_whenever_it_came(engine, api, vacancy):
    scores = [api.upload(cv, vacancy)["score"] for cv in (samples.CLERK, samples.ACCOUNTANT)]
    # Never committed, so no worker takes these jobs.
    with Session(engine) as session:
        request_top_summaries(session, UUID(vacancy["id"]))
        in_line = text(
            "SELECT value FROM procrastinate_jobs job JOIN applications"
            " ON document_id = (args->>'document_id')::bigint AND vacancy_id = :vacancy"
            " WHERE task_name = 'summarise' ORDER BY priority DESC, job.id"
        )
        queued = session.scalars(in_line, {"vacancy": vacancy["id"]}).all()
    assert queued == scores[::-1] == sorted(set(scores), reverse=True)


def test_a_summary_waits_for_a_pause_between_cvs_but_not_for_ever(engine, api, monkeypatch):
    cv = api.upload(samples.CLERK)
    newest = text(
        "SELECT (args->>'due')::bigint FROM procrastinate_jobs WHERE task_name = 'summarise'"
        " AND (args->>'document_id')::bigint = :document"
    )
    with Session(engine) as session:
        document_id = session.get(Cv, UUID(cv["id"])).document_id
        request_summary(session, document_id, Priority.BACKGROUND)
        due = session.scalar(newest, {"document": document_id})
        session.rollback()
        monkeypatch.setattr("evenhand.service.summaries.tasks.QUIET", timedelta(hours=1))
        eventually(lambda: session.commit() or not is_busy(session, due - LONGEST_WAIT - 1))
        assert is_busy(session, due)
        monkeypatch.setattr("evenhand.service.summaries.tasks.QUIET", timedelta(0))
        eventually(lambda: session.commit() or not is_busy(session, due))


def test_a_summary_that_is_asked_for_does_not_wait_for_an_empty_queue(api, server):
    cv = api.upload(samples.CLERK)
    with server.database() as database:
        # The second job waits for ever for the first, which no worker takes.
        database.execute(
            "INSERT INTO procrastinate_jobs (queue_name, task_name, lock)"
            " VALUES ('unserved', 'endless', 'endless'), ('screening', 'endless', 'endless')"
        )
        try:
            api.post(f"/cvs/{cv['id']}/summary").raise_for_status()
            eventually(lambda: not api.get(f"/cvs/{cv['id']}").json()["summary_pending"])
            left = database.execute("SELECT status FROM procrastinate_jobs WHERE lock = 'endless'")
            assert left.fetchall() == [("todo",), ("todo",)]
        finally:
            database.execute("DELETE FROM procrastinate_jobs WHERE lock = 'endless'")


def test_a_suggested_skill_is_marked_as_the_llms_and_changes_nothing_else(api, vacancy):
    before = api.upload(samples.CLERK.replace("Kept payment records in Excel.", DOUBTFUL), vacancy)
    after = api.post(f"/cvs/{before['id']}/summary", params={"wait": True}).json()
    suggestion = {"name": "Employee onboarding", "evidence": [DOUBTFUL], "source": "llm"}
    assert suggestion in after["summary"]["suggested_skills"]
    assert api.ranking(vacancy)[0]["summary"] == after["summary"]
    assert "Employee onboarding" not in [skill["name"] for skill in after["skills"]]
    for field in ("score", "skills", "requirements", "domains"):
        assert after[field] == before[field]

"""Outages, and jobs that were lost."""

import errno
from contextlib import contextmanager

import psycopg
import pytest
from procrastinate.exceptions import ConnectorException
from sqlalchemy import text
from sqlalchemy.orm import Session

from evenhand.service.models.tables import Activation, Model
from evenhand.service.outages import is_outage
from evenhand.service.queue import MAX_ATTEMPTS, SCREENING, worker_name
from evenhand.service.reprocessing.tasks import _requeue_long_jobs, _requeue_summaries
from evenhand.service.skills.tables import SkillVersion
from tests import samples
from tests.waiting import eventually


@contextmanager
def simulate_full_disk(database, event, condition, failure_count):
    """Fail the first `failure_count` matching writes with SQLSTATE 53100."""
    database.execute(f"""
        CREATE SEQUENCE failures;
        CREATE FUNCTION fail_write() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF nextval('failures') <= {failure_count} THEN RAISE disk_full; END IF;
            RETURN NULL;
        END $$;
        CREATE TRIGGER full_disk AFTER {event} FOR EACH ROW WHEN ({condition})
        EXECUTE FUNCTION fail_write()
    """)
    try:
        yield
        assert database.execute("SELECT last_value FROM failures").fetchone()[0] > failure_count
    finally:
        database.execute("DROP FUNCTION fail_write CASCADE; DROP SEQUENCE failures")


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (psycopg.errors.DiskFull(), True),
        (psycopg.errors.ReadOnlySqlTransaction(), True),
        (psycopg.OperationalError("connection refused"), True),
        (OSError(errno.ENOSPC, ""), True),
        (psycopg.errors.ProgramLimitExceeded(), False),
        (psycopg.errors.UniqueViolation(), False),
        (FileNotFoundError(errno.ENOENT, ""), False),
        (ValueError(), False),
    ],
)
def test_outages_are_distinguished_from_input_errors(error, expected):
    wrapper = ConnectorException()
    wrapper.__cause__ = error
    assert is_outage(error) is is_outage(wrapper) is expected


def test_full_disk_consumes_no_attempt(api, database, vacancy):
    condition = "NEW.status = 'screened'"
    with simulate_full_disk(database, "UPDATE ON documents", condition, MAX_ATTEMPTS + 1):
        assert api.upload(samples.ACCOUNTANT, vacancy)["status"] == "screened"


def test_job_is_finished_after_its_status_write_fails(api, database, vacancy):
    condition = f"OLD.args ->> 'vacancy_id' = '{vacancy['id']}'"
    remaining = f"SELECT 1 FROM procrastinate_jobs old WHERE {condition}"
    with simulate_full_disk(database, "DELETE ON procrastinate_jobs", condition, 1):
        api.upload(samples.ACCOUNTANT, vacancy)
        eventually(lambda: not database.execute(remaining).fetchone())


def test_lost_database_connection_consumes_no_attempt(api, server, database, vacancy):
    job_query = "SELECT worker_id, attempts FROM procrastinate_jobs WHERE status = 'doing'"
    job_query += f" AND args ->> 'vacancy_id' = '{vacancy['id']}'"
    is_blocked = "SELECT 1 FROM pg_locks WHERE locktype = 'transactionid' AND NOT granted"
    with server.database() as holder, holder.transaction():
        # The job waits for this lock, so it is still running when the connection is closed.
        holder.execute("SELECT FROM vacancies WHERE id = %s FOR NO KEY UPDATE", [vacancy["id"]])
        api.upload(samples.CLERK, vacancy, wait=False)
        eventually(lambda: database.execute(is_blocked).fetchone())
        first_run = database.execute(job_query).fetchone()
        database.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = %s",
            [worker_name(SCREENING)],
        )
        [(_, attempts)] = eventually(lambda: set(database.execute(job_query)) - {first_run})
    assert attempts == 0
    assert api.settled_ranking(vacancy)[0]["status"] == "screened"


def test_periodic_job_requeues_screenings_scores_and_audits(api, database, vacancy):
    pending, unscored, stale = (
        api.upload(content, vacancy)
        for content in (samples.ACCOUNTANT, samples.CLERK, samples.NURSE)
    )
    expected_scores = [screening["score"] for screening in api.ranking(vacancy)]
    audit_id = api.finished_audit(vacancy_ids=[vacancy["id"]])["id"]
    with database.transaction():
        for statement, *parameters in (
            (
                "UPDATE documents SET status = 'pending', reading = NULL WHERE candidate_id = %s",
                pending["candidate_id"],
            ),
            (
                "UPDATE applications SET score_id = NULL, value = NULL WHERE cv_id = ANY(%s)",
                [pending["id"], unscored["id"]],
            ),
            (
                "WITH changed AS (UPDATE applications SET score_versions = '1 earlier', value = 99"
                " WHERE cv_id = %s RETURNING score_id) UPDATE scores"
                """ SET versions = replace(versions, '"skills":"', '"skills":"earlier')"""
                " FROM changed WHERE id = score_id",
                stale["id"],
            ),
            ("UPDATE audits SET status = 'pending' WHERE id = %s", audit_id),
            (
                "INSERT INTO procrastinate_jobs (queue_name, task_name, args)"
                " VALUES ('errands', 'requeue', %s)",
                '{"timestamp": 0}',
            ),
        ):
            database.execute(statement, parameters)
    eventually(lambda: [row["score"] for row in api.ranking(vacancy)] == expected_scores)
    eventually(lambda: api.get(f"/audits/{audit_id}").json()["status"] != "pending")


def test_summaries_training_activations_and_skills_are_requeued_once(api, engine):
    cv = api.upload(samples.CLERK)
    new_jobs = text(
        "SELECT task_name FROM procrastinate_jobs WHERE xmin = pg_current_xact_id()::xid"
    )
    # Never committed, so no worker runs these jobs.
    with Session(engine) as session:
        model = Model(source="history", status="training")
        counts = dict.fromkeys(("added", "changed", "deleted", "skills"), 0)
        session.add_all([model, SkillVersion(number=10**6, version="v", action="import", **counts)])
        session.flush()
        columns = {"version": "v", "rollback": False, "less_fair": []}
        session.add(Activation(model_id=model.id, status="waiting", **columns))
        session.execute(
            text("UPDATE documents SET summary_status = 'queued' WHERE candidate_id = :id"),
            {"id": cv["candidate_id"]},
        )
        for _ in range(2):
            _requeue_summaries(session)
            _requeue_long_jobs(session)
        task_names = sorted(session.scalars(new_jobs))
    assert task_names == ["embed_pool", "encode_skills", "summarise", "train"]

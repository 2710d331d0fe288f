import pytest

from tests.waiting import eventually


@pytest.fixture
def database(server):
    with server.database() as connection:
        yield connection


@pytest.fixture
def reprocess(api, database):
    """Blocks reprocessing until the returned function is called, which also waits for its end."""
    eventually(lambda: api.get("/reprocessing").json()["done"])
    [job_id] = database.execute(
        "INSERT INTO procrastinate_jobs (queue_name, task_name, lock, scheduled_at)"
        " VALUES ('screening', 'reprocess', 'reprocess', now() + interval '1 day') RETURNING id"
    ).fetchone()
    running = "SELECT 1 FROM procrastinate_jobs WHERE lock = 'reprocess' AND status = 'doing'"
    eventually(lambda: not database.execute(running).fetchone())
    queued = (
        "SELECT 1 FROM procrastinate_jobs WHERE queue_name = 'screening' AND status <> 'failed'"
    )

    def run_reprocessing():
        database.execute(
            "UPDATE procrastinate_jobs SET scheduled_at = NULL WHERE id = %s", [job_id]
        )
        eventually(lambda: not database.execute(queued).fetchone())
        assert api.get("/reprocessing").json()["done"]

    yield run_reprocessing
    run_reprocessing()

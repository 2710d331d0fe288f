"""Everything at once, to a few people, while an HR system follows along."""

import os
import random
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

from tests import samples
from tests.waiting import eventually

STEPS = int(os.environ.get("RACE_STEPS", 30))
CLIENTS = 6


def act(api, draw, jobs, people):
    """One request. It may be too late, since the others are erasing people."""
    job, person = draw.choice(jobs), draw.choice(people)
    listed = api.ranking({"id": job})
    if not listed or draw.random() < 0.3:
        sent = {"vacancy_id": job, "external_id": person}
        file = draw.choice([samples.CLERK, samples.NURSE, b""])
        return api.post(
            "/cvs", data=sent, files={"file": file}, headers={"Idempotency-Key": uuid4().hex}
        )
    one, other = draw.choice(listed), draw.choice(jobs)
    everyone = {"screening_ids": [each["id"] for each in listed], "reason": "Fits"}
    row = f"candidate id,job id,outcome,date\n{person},{job},hired,2026-03-{draw.randint(10, 28)}"
    entry = {"vacancy_id": other, "cv_id": one["cv_id"]}
    method, path, sent = draw.choice(
        [
            ("DELETE", f"/candidates/{one['candidate_id']}", {}),
            ("GET", f"/candidates/{one['candidate_id']}/export", {}),
            ("GET", f"/cvs/{one['cv_id']}/original", {}),
            ("PUT", f"/applications/{one['candidate_id']} {other}", {"json": entry}),
            ("PUT", f"/screenings/{one['id']}/manual-review", {}),
            ("DELETE", f"/screenings/{one['id']}/manual-review", {}),
            ("POST", f"/vacancies/{job}/decisions", {"json": everyone | {"outcome": "advanced"}}),
            ("POST", "/decisions/import", {"files": {"file": row}}),
            ("PATCH", f"/vacancies/{job}", {"json": {"cutoff": draw.randint(1, 99)}}),
        ]
    )
    return api.request(method, path, **sent)


def test_nothing_fails_stays_pending_or_is_missed_by_a_copy(api, server):
    jobs, people = [api.vacancy()["id"] for _ in range(2)], [uuid4().hex for _ in range(5)]
    start = api.items("/events", type="vacancy.created", limit=1000)[-1]["id"]
    since = {job: {"vacancy_id": job} for job in jobs}
    copy, events = {}, []

    def follow():
        for asked in since.values():
            for each in api.items("/applications", **asked):
                copy[each["id"]], asked["updated_after"] = each, each["updated_at"]
        events.extend(api.items("/events", after=events[-1]["id"] if events else start))

    def client(seed):
        draw = random.Random(seed)
        return {act(api, draw, jobs, people).status_code for _ in range(STEPS)}

    with ThreadPoolExecutor(CLIENTS) as threads:
        running = [threads.submit(client, seed) for seed in range(CLIENTS)]
        eventually(lambda: follow() or all(each.done() for each in running))
    assert set().union(*(each.result() for each in running)) <= {200, 201, 202, 204, 404}
    with server.database() as database:
        busy = "SELECT 1 FROM procrastinate_jobs WHERE args ->> 'vacancy_id' = ANY(%s)"
        eventually(lambda: not database.execute(busy, [jobs]).fetchone())
    follow()

    assert events == api.items("/events", after=start, limit=1000)[: len(events)]
    erased = {each["candidate_id"] for each in events if each["type"] == "candidate.erased"}
    stored = {e["id"]: e for job in jobs for e in api.items("/applications", vacancy_id=job)}
    assert erased
    assert {id: each for id, each in copy.items() if each["candidate_id"] not in erased} == stored
    for job in jobs:
        counts = api.get(f"/vacancies/{job}/counts").json()
        assert (counts["pending"], counts["rescoring"]) == (0, 0)
    assert "deadlock" not in (server.data_dir / "postgres.log").read_text()


def test_an_erasure_gives_way_to_whoever_holds_the_application(api, server, vacancy):
    person = api.upload(samples.CLERK, vacancy)["candidate_id"]
    waiting = "SELECT 1 FROM pg_locks WHERE locktype = 'transactionid' AND NOT granted"
    with server.database() as database, ThreadPoolExecutor(1) as threads:
        with database.transaction():
            database.execute(
                "SELECT FROM applications WHERE candidate_id = %s FOR UPDATE", [person]
            )
            erasing = threads.submit(api.delete, f"/candidates/{person}")
            eventually(lambda: database.execute(waiting).fetchone())
            database.execute(
                "SELECT FROM documents WHERE candidate_id = %s FOR KEY SHARE", [person]
            )
        assert erasing.result().status_code == 204


def test_a_job_that_runs_twice_changes_nothing(api, server, vacancy):
    person = uuid4().hex
    first = api.upload(samples.CLERK, vacancy, external_id=person)
    # The same upload again only queues the same job.
    api.upload(samples.CLERK, vacancy, external_id=person)
    queued = "SELECT 1 FROM procrastinate_jobs WHERE args->>'vacancy_id' = %s"
    with server.database() as database:
        eventually(lambda: not database.execute(queued, [vacancy["id"]]).fetchone())
    assert api.get(f"/cvs/{first['id']}").json() == first


def test_an_upload_that_the_queue_cannot_take_gets_503_and_leaves_nothing(api, server, vacancy):
    sent = {"data": {"vacancy_id": vacancy["id"]}, "files": {"file": ("cv.txt", samples.CLERK)}}
    cancel = (
        "SELECT pg_cancel_backend(pid) FROM pg_stat_activity"
        " WHERE wait_event_type = 'Lock' AND query LIKE '%procrastinate_defer_job%'"
    )
    with ThreadPoolExecutor(1) as pool, server.database() as holder, server.database() as database:
        holder.execute("BEGIN; LOCK procrastinate_jobs IN SHARE MODE")
        sending = pool.submit(api.post, "/cvs", **sent)
        eventually(lambda: database.execute(cancel) and sending.done())
    assert sending.result().status_code == 503
    assert sending.result().headers["Retry-After"]
    assert api.ranking(vacancy) == []

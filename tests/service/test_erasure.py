from uuid import uuid4

from psycopg import sql

from tests import samples
from tests.waiting import eventually


def tables_holding(server, word):
    with server.database() as database:
        tables = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        query = sql.SQL("SELECT 1 FROM {} AS row WHERE row::text ILIKE ANY(%s)")
        patterns = [f"%{word}%", f"%{word.encode().hex()}%"]
        return {
            table
            for (table,) in tables.fetchall()
            if database.execute(query.format(sql.Identifier(table)), [patterns]).fetchone()
        }


def logs(server):
    return "".join(log.read_text() for log in [server.log, server.data_dir / "postgres.log"])


def test_erasure_leaves_nothing_of_the_person_in_the_database_or_the_logs(api, server, vacancy):
    text = samples.ACCOUNTANT.replace("Quillfeather", "Zanzibarre").replace("Tolliver", "Zanziport")
    person = "zanzibarre@example.com"
    cv = api.upload(text, vacancy, filename="Zanzibarre.txt", external_id=person)
    candidate = f"/candidates/{cv['candidate_id']}"
    api.put("/applications/zanzibarre", json={"vacancy_id": vacancy["id"], "cv_id": cv["id"]})
    api.put(f"{candidate}/demographics", json={"sex": "Female"})
    screening = api.ranking(vacancy)[0]["id"]
    decision = {"outcome": "rejected", "reason": "Ms Zanzibarre has moved"}
    once = {"Idempotency-Key": uuid4().hex}
    api.post(f"/screenings/{screening}/decisions", json=decision, headers=once)
    bulk = {"data": {"names_are_ids": True}, "files": {"files": (f"{person}.txt", text)}}
    api.post("/cvs/bulk", **bulk, headers={"Idempotency-Key": uuid4().hex}).raise_for_status()
    row = f"candidate id,job id,outcome,date\n{person},another job,hired,2026-01-05"
    api.post("/decisions/import", files={"file": row}).raise_for_status()
    api.finished_audit(vacancy_id=vacancy["id"])
    with server.database() as database:
        database.execute(
            "INSERT INTO procrastinate_jobs (queue_name, task_name, args, scheduled_at)"
            " SELECT 'summaries', 'summarise', jsonb_build_object('document_id', document_id,"
            " 'mark', 'Zanzi'), now() + interval '1 day' FROM cvs WHERE id = %s",
            [cv["id"]],
        )
    assert tables_holding(server, "Zanzi") >= {
        *("candidates", "originals", "documents", "applications", "decisions", "batch_files"),
        *("waiting_decisions", "replays", "procrastinate_jobs"),
    }
    assert tables_holding(server, cv["candidate_id"]) >= {"demographics", "audit_rows", "changes"}

    assert api.delete(candidate).status_code == 204

    assert tables_holding(server, "Zanzi") == set()
    for id in (cv["candidate_id"], cv["id"], screening):
        assert tables_holding(server, id) == {"events"}
    assert api.get(f"/cvs/{cv['id']}").status_code == 404
    assert "zanzi" not in logs(server).lower()


def test_erasure_during_screening_leaves_nothing_either(api, server, vacancy):
    text = samples.ACCOUNTANT.replace("Tolliver", "Yarrowgate")
    theirs = "SELECT status FROM procrastinate_jobs WHERE args ->> 'vacancy_id' = %s"
    caught = 0
    with server.database() as database:

        def jobs():
            return database.execute(theirs, [vacancy["id"]]).fetchall()

        # Until three were erased with a worker at work on them, at whatever stage that was.
        for _ in range(30):
            duties = "".join(f"\n- Reconciled ledger {uuid4().hex}." for _ in range(40))
            cv = api.upload(text + duties, vacancy, wait=False)
            eventually(lambda: ("todo",) not in jobs())
            assert api.delete(f"/candidates/{cv['candidate_id']}").status_code == 204
            caught += ("doing",) in jobs()
            eventually(lambda: not jobs())
            if caught == 3:
                break

    assert caught
    assert tables_holding(server, "Yarrowgate") == set()
    assert "yarrowgate" not in logs(server).lower()
    assert api.ranking(vacancy) == []


def test_a_legal_hold_blocks_erasure_until_it_is_lifted(api, server):
    path = f"/candidates/{api.upload(b'', wait=False)['candidate_id']}"
    hr = server.client("integration")
    assert api.put(f"{path}/hold", json={"reason": " "}).status_code == 422
    api.put(f"{path}/hold", json={"reason": "Charge 17"}).raise_for_status()

    refusal = hr.delete(path)

    assert (refusal.status_code, "legal hold" in refusal.text) == (409, True)
    assert hr.get(path).json()["hold_reason"] == "Charge 17"
    assert api.delete(f"{path}/hold").json()["held_at"] is None
    assert hr.delete(path).status_code == 204


def test_retention_erases_only_when_set_and_only_those_who_are_done_with(api, server):
    open_job, closed_job = api.vacancy(), api.vacancy()
    sent_to = {"pooled": None, "held": None, "back": None, "waiting": open_job, "over": closed_job}
    cvs = {name: api.upload(b"", job, external_id=uuid4().hex) for name, job in sent_to.items()}
    people = {name: cv["candidate_id"] for name, cv in cvs.items()}
    api.post(f"/vacancies/{closed_job['id']}/close")
    api.put(f"/candidates/{people['held']}/hold", json={"reason": "Charge 18"})

    row = f"candidate id,job id,outcome,date\n{people['held']},another job,hired,2026-01-05"
    api.post("/decisions/import", files={"file": row}).raise_for_status()

    def decide_meanwhile():
        """As a decision does: it holds the application, and then needs the candidate."""
        waiting = "SELECT 1 FROM pg_locks WHERE locktype = 'transactionid' AND NOT granted"
        eventually(lambda: database.execute(waiting).fetchone())
        deciding.execute("SELECT FROM candidates WHERE id = %s FOR KEY SHARE", [people["over"]])
        deciding.execute("COMMIT")

    def kept_after_a_sweep(meanwhile=lambda: None):
        database.execute(
            "INSERT INTO procrastinate_jobs (queue_name, task_name, args)"
            " VALUES ('errands', 'retention', '{\"timestamp\": 0}')"
        )
        meanwhile()
        jobs = "SELECT 1 FROM procrastinate_jobs WHERE task_name = 'retention'"
        eventually(lambda: not database.execute(jobs).fetchone())
        return {name for name, id in people.items() if api.get(f"/candidates/{id}").is_success}

    with server.database() as database, server.database() as deciding:
        for table, column, ids in [
            ("candidates", "id", list(people.values())),
            ("applications", "candidate_id", list(people.values())),
            ("waiting_decisions", "candidate_external_id", [people["held"]]),
            ("cvs", "id", [cv["id"] for cv in cvs.values()]),
        ]:
            age = f"UPDATE {table} SET created_at = '2001-01-01' WHERE {column}::text = ANY(%s)"
            database.execute(age, [ids])
        returning = api.get(f"/candidates/{people['back']}").json()["external_id"]
        api.upload(b"new", external_id=returning)
        assert api.get("/retention").json() == {"days": None, "starts_at": None, "due": 0}
        assert api.get("/retention", params={"days": 7000}).json()["due"] == 2
        assert kept_after_a_sweep() == set(people)
        try:
            api.put("/retention", json={"days": 7000}).raise_for_status()
            assert kept_after_a_sweep() == set(people)
            database.execute("UPDATE retention SET starts_at = now()")
            deciding.execute("BEGIN")
            theirs = "SELECT FROM applications WHERE candidate_id = %s FOR UPDATE"
            deciding.execute(theirs, [people["over"]])
            assert kept_after_a_sweep(decide_meanwhile) == {"held", "back", "waiting"}
            assert api.items("/decisions/waiting", external_id=people["held"])
            assert "7,000 days" in api.get(f"/vacancies/{open_job['id']}/notice").json()["text"]
        finally:
            api.put("/retention", json={"days": None}).raise_for_status()

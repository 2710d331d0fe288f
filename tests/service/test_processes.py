"""Starting, stopping and crashing."""

import os
import re
import signal
import stat
import subprocess
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from evenhand.service.database.access import open_database
from evenhand.service.database.embedded import EmbeddedPostgres
from evenhand.settings import Settings
from tests import samples
from tests.server import EVENHAND, Server, environment, evenhand
from tests.waiting import eventually


def all_gone(processes):
    def gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return eventually(lambda: all(map(gone, processes)))


def test_no_process_of_the_service_loads_torch(api, server):
    api.upload(samples.NURSE)
    python = [each for each in server.descendants() if "postgres" not in each.name()]
    loaded = {
        region.path
        for process in [psutil.Process(server.process.pid), *python]
        for region in process.memory_maps()
    }
    assert any("onnxruntime" in path for path in loaded)
    assert not any("libtorch" in path for path in loaded)


def test_the_embedded_database_is_closed_to_others(server):
    conninfo = EmbeddedPostgres(server.data_dir).conninfo()
    for folder in (server.data_dir, Path(conninfo_to_dict(conninfo)["host"])):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(make_conninfo(conninfo, password="guess"))
    with server.database() as database:
        assert database.execute("SHOW listen_addresses").fetchone() == ("",)


def test_mistakes_in_starting_get_a_message(server):
    taken = evenhand("serve", **server.settings)
    assert taken.returncode == 1
    assert "--port" in taken.stderr

    malformed = evenhand("keys", "create", "--role", "admin", database_url="user:s3cret@nowhere")
    assert "postgresql://" in malformed.stderr
    assert "s3cret" not in malformed.stderr


def test_nothing_is_lost_to_crashes_and_no_process_is_left(tmp_path):
    with Server(tmp_path) as server:
        api = server.client()
        vacancy = api.vacancy()
        first = api.upload(samples.ACCOUNTANT, vacancy)

        postmaster = (server.data_dir / "postgres" / "postmaster.pid").read_text().split()[0]
        os.kill(int(postmaster), signal.SIGKILL)
        eventually(lambda: api.get("/vacancies").is_success)
        assert api.upload(samples.NURSE, vacancy)["status"] == "screened"

        for _ in range(20):
            api.upload(samples.CLERK, vacancy, wait=False)
        processes = server.descendants()
        server.stop(signal.SIGKILL)
        all_gone(processes)

        server.start()
        assert [each["status"] for each in api.settled_ranking(vacancy)] == ["screened"] * 22
        assert api.get(f"/cvs/{first['id']}").json() == first
        hits = api.post("/search", json={"query": "senior accountant"}).json()["items"]
        assert hits[0]["cv_id"] == first["id"]

        processes = server.descendants()
        os.killpg(server.process.pid, signal.SIGINT)  # as Ctrl-C does
        assert server.process.wait() == 0
        all_gone(processes)
        assert "Traceback" not in server.log.read_text()


def test_the_roles_of_a_deployment_run_apart_against_one_database(tmp_path):
    with open_database(Settings(data_dir=tmp_path / "database", database_url=None)) as database:
        settings = {"database_url": database.conninfo, "summaries": "on_request"}
        with Server(tmp_path, workers=0, **settings) as server:
            api = server.client()
            vacancy = api.vacancy()
            good, poison = (api.upload(cv, vacancy, False) for cv in (samples.CLERK, samples.NURSE))
            assert httpx.get(f"{server.url}/readyz").status_code == 503
            assert 'queue_jobs{queue="screening"} 3.0' in httpx.get(f"{server.url}/metrics").text
            # As a dead worker leaves them: one after its first crash, one after many.
            with psycopg.connect(database.conninfo) as connection:
                connection.execute(
                    "UPDATE procrastinate_jobs SET status = 'doing',"
                    " attempts = CASE args->>'document_id' WHEN '2' THEN 9 ELSE 0 END"
                )

            with subprocess.Popen([EVENHAND, "worker"], env=environment(**settings)) as worker:
                try:
                    reasons = {
                        each["cv_id"]: each["reason"] for each in api.settled_ranking(vacancy)
                    }
                finally:
                    worker.terminate()
            assert worker.returncode == 0
            assert reasons == {good["id"]: None, poison["id"]: "processing_failed"}
            assert not server.data_dir.exists()


def test_the_demo_is_worth_reading_and_stays_out_of_real_audits(tmp_path):
    with Server(tmp_path, "--demo", workers=2, summaries="top") as server:
        key = eventually(lambda: re.search(r"eh_\S+", server.log.read_text()))[0]
        assert f"{server.url}/docs" in server.log.read_text()
        api = server.client(None)
        api.headers["Authorization"] = f"Bearer {key}"
        vacancies = api.items("/vacancies")
        assert [each["demo"] for each in vacancies] == [True] * 3

        [done] = eventually(lambda: [e for e in api.items("/audits") if e["status"] == "done"])
        audit = api.get(f"/audits/{done['id']}").json()
        assert "only afterwards" not in " ".join(audit["notes"])
        findings = {
            (table["stage"], *row["group"])
            for table in audit["tables"]
            for row in table["rows"]
            if row["finding"] == "adverse_impact"
        }
        assert ("decision", "Female") in findings
        assert not [each for each in findings if each[0] in ("score", "recommendation")]
        eventually(
            lambda: any(e["summary"]["source"] == "llm" for e in api.ranking(vacancies[0])[:20])
        )

        real = api.vacancy()
        cv = api.upload(samples.ACCOUNTANT, real)
        demo_cv = api.ranking(vacancies[0])[0]["cv_id"]
        entered = api.put("/applications/x", json={"vacancy_id": real["id"], "cv_id": demo_cv})
        mixed = api.post("/audits", json={"vacancy_ids": [real["id"], vacancies[0]["id"]]})
        assert (entered.status_code, mixed.status_code) == (409, 422)
        assert api.finished_audit()["applicants"] == 1
        hits = api.post("/search", json={"query": "accountant"}).json()["items"]
        assert [hit["cv_id"] for hit in hits] == [cv["id"]]

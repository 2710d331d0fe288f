"""Heavy requests are queued, cancelled and bounded in memory, and never starve the others."""

import base64
import json
import random
import re
import socket
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager

import httpx
import psutil
import pytest

from tests import samples
from tests.server import Server
from tests.waiting import PATIENCE, eventually

ROW_COUNT = 20_000
CLIENT_COUNT = 16
UPLOAD_MIB = 29


@pytest.fixture(scope="module")
def large_ranking(tmp_path_factory):
    """A server without workers, and the path of a vacancy that has `ROW_COUNT` applications."""
    directory = tmp_path_factory.mktemp("load")
    with Server(directory) as server:
        vacancy = server.client().vacancy()
        server.client().upload(samples.ACCOUNTANT, vacancy)
    with Server(directory, workers=0) as server:
        columns = "vacancy_id, cv_id, document_id, score_id, value, applied_at, sent_as_history"
        with server.database() as database:
            database.execute(
                "WITH copies AS (INSERT INTO candidates SELECT (jsonb_populate_record(candidates,"
                " jsonb_build_object('id', gen_random_uuid(), 'external_id', NULL))).*"
                f" FROM candidates, generate_series(2, {ROW_COUNT}) RETURNING id)"
                f" INSERT INTO applications (id, candidate_id, created_at, {columns})"
                f" SELECT gen_random_uuid(), copies.id, now(), {columns} FROM applications, copies;"
                "ANALYZE"
            )
        yield server, f"/vacancies/{vacancy['id']}"


def sign_in(server):
    client = httpx.Client(base_url=f"{server.url}/app", timeout=PATIENCE)
    client.post("/sign-in", data={"key": server.key("admin")})
    return client, re.search(r'name="csrf" value="(\w+)"', client.get("/vacancies/new").text)[1]


@contextmanager
def start_exports(server, path, route, count):
    """Connections that request the export and never read it."""
    if route == "api":
        request = f"GET /v1{path}/screenings.csv HTTP/1.1\r\nHost: test\r\n"
        request += f"Authorization: Bearer {server.key('admin')}\r\n\r\n"
    else:
        client, csrf = sign_in(server)
        cookie = client.build_request("GET", "/").headers["cookie"]
        request = f"POST /app{path}/export HTTP/1.1\r\nHost: test\r\nCookie: {cookie}\r\n"
        request += "Content-Type: application/x-www-form-urlencoded\r\n"
        request += f"Content-Length: {len(csrf) + 5}\r\n\r\ncsrf={csrf}"
    with ExitStack() as stack:
        for _ in range(count):
            address = ("127.0.0.1", server.settings["port"])
            stack.enter_context(socket.create_connection(address)).sendall(request.encode())
        yield


@contextmanager
def block_exports(server):
    with server.database() as database, database.transaction():
        database.execute("LOCK scores")
        yield


def count_sessions(server, condition):
    with server.database() as database:
        query = (
            f"SELECT count(*) FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND {condition}"
        )
        return database.execute(f"{query} AND backend_type = 'client backend'").fetchone()[0]


def count_exports(server):
    return len(server.client().items("/events", type="ranking.exported"))


@pytest.mark.parametrize("route", ["api", "pages"])
def test_exports_queue_and_are_dropped_when_their_clients_disconnect(large_ranking, route):
    server, path = large_ranking
    api, initial_count = server.client(), count_exports(server)
    log_offset = len(server.log.read_text())
    with block_exports(server):
        with start_exports(server, path, route, CLIENT_COUNT):
            eventually(lambda: count_sessions(server, "wait_event_type = 'Lock'") == 2)
            assert "No worker" in httpx.get(f"{server.url}/readyz").json()["detail"]
            assert api.get(path).is_success
        eventually(lambda: server.log.read_text()[log_offset:].count(" 400 ") >= CLIENT_COUNT - 2)
    assert api.get(f"{path}/screenings.csv").content.count(b"\r\n") == ROW_COUNT + 1
    assert count_exports(server) == initial_count + 3


@pytest.mark.parametrize("route", ["api", "pages"])
def test_slow_readers_hold_no_permit_and_no_transaction(large_ranking, route):
    server, path = large_ranking
    initial_count = count_exports(server)
    with start_exports(server, path, route, 3):
        assert server.client().upload(samples.CLERK, wait=False)["status"] == "pending"
        eventually(lambda: count_exports(server) == initial_count + 3)
        eventually(lambda: count_sessions(server, "state <> 'idle'") == 0)


@pytest.mark.parametrize("route", ["api", "pages"])
def test_an_export_that_fails_midway_is_not_delivered_as_complete(large_ranking, route):
    server, path = large_ranking
    client, csrf = sign_in(server)
    if route == "api":
        download = server.client().stream("GET", f"{path}/screenings.csv")
    else:
        download = client.stream("POST", f"{path}/export", data={"csrf": csrf})
    with block_exports(server), download as response:
        assert response.headers["content-disposition"].startswith("attachment")
        eventually(lambda: count_sessions(server, "wait_event_type = 'Lock'"))
        count_sessions(
            server, "CASE WHEN wait_event_type = 'Lock' THEN pg_terminate_backend(pid) END"
        )
        with pytest.raises(httpx.RemoteProtocolError):
            response.read()


@pytest.mark.parametrize("route", ["multipart", "json", "bulk", "idempotent", "pages"])
def test_concurrent_large_uploads_use_bounded_memory(large_ranking, route):
    server, path = large_ranking
    api, (pages, csrf) = server.client(), sign_in(server)
    content = random.Random(route).randbytes(UPLOAD_MIB * 2**20)
    encoded = base64.b64encode(content)

    def upload_file(index):
        name = f"{route}-{index}"
        file, fields = ("cv.pdf", content), {"external_id": name}
        if route == "json":
            parts = [json.dumps(fields)[:-1].encode(), b', "content": "', encoded, b'"}']
            return api.post("/cvs", content=parts, headers={"Content-Type": "application/json"})
        if route == "bulk":
            return api.post("/cvs/bulk", files={"files": file})
        if route == "pages":
            return pages.post(f"{path}/bulk", data={"csrf": csrf}, files={"files": file})
        headers = {"Idempotency-Key": name} if route == "idempotent" else {}
        return api.post("/cvs", data=fields, files={"file": file}, headers=headers)

    process = psutil.Process(server.process.pid)
    initial_rss = peak_rss = process.memory_info().rss
    with ThreadPoolExecutor(CLIENT_COUNT) as pool:
        futures = [pool.submit(upload_file, index) for index in range(CLIENT_COUNT)]
        while wait(futures, timeout=0.02).not_done:
            peak_rss = max(peak_rss, process.memory_info().rss)
    expected_status = 303 if route == "pages" else 202
    assert {future.result().status_code for future in futures} == {expected_status}
    # Unbounded, the growth is at least one file for each client.
    assert (peak_rss - initial_rss) / 2**20 < CLIENT_COUNT * UPLOAD_MIB


def test_sigterm_stops_the_server_during_exports(large_ranking):
    """Stops the module's server, so it runs last."""
    server, path = large_ranking
    with server.database() as database:
        database.execute("BEGIN; LOCK scores")
        with start_exports(server, path, "api", CLIENT_COUNT):
            eventually(lambda: count_sessions(server, "wait_event_type = 'Lock'") == 2)
            server.process.terminate()
            assert server.process.wait(45) == 0
        database.close()

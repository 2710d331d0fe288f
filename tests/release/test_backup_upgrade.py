"""A backup made by release 0.1.0 opens whole. `make_backup.py` recorded the expected values."""

import csv
import gzip
import hashlib
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from operator import itemgetter
from pathlib import Path

import pytest
from standardwebhooks import Webhook

from evenhand.pipeline.run import get_pipeline_version
from evenhand.service.database.access import open_database
from evenhand.service.database.connection import connect
from evenhand.settings import Settings
from tests.server import LISTED_ADDRESS, Server, evenhand
from tests.waiting import eventually as wait_until

BACKUP_PATH = Path(__file__).with_name("data") / "0.1.0.dump"
RECORDED = json.loads(gzip.decompress(BACKUP_PATH.with_suffix(".json.gz").read_bytes()))
CV_IDS, VACANCY_IDS = RECORDED["cv_ids"], RECORDED["vacancy_ids"]
AUDIT_PATH = f"/audits/{RECORDED['audit_id']}"
RECORDED_AUDIT = RECORDED["responses"].pop(AUDIT_PATH)
RECORDED_EVENTS = RECORDED["lists"].pop("/events")
RECORDED_PATHS = [*RECORDED["lists"], *RECORDED["responses"], *RECORDED["downloads"]]


def project(actual, expected):
    """Return `actual` without the fields that `expected` lacks, which are later additions."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        return {key: project(actual[key], expected[key]) for key in expected if key in actual}
    if isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        return list(map(project, actual, expected, strict=True))
    return actual


def create_client(server, key=RECORDED["keys"]["admin"]):
    api = server.client(None)
    api.headers["Authorization"] = f"Bearer {key}"
    return api


def restore_backup(directory, **settings):
    server = Server(directory, **settings)
    process = evenhand("restore", BACKUP_PATH, data_dir=server.data_dir)
    assert process.returncode == 0, process.stderr
    return server


def assert_as_recorded(api, paths):
    assert paths
    for path in paths:
        if path in RECORDED["downloads"]:
            assert hashlib.sha256(api.get(path).content).hexdigest() == RECORDED["downloads"][path]
        elif path in RECORDED["lists"]:
            expected = RECORDED["lists"][path]
            assert project(api.items(path), expected) == expected, path
        else:
            expected = RECORDED["responses"][path]
            assert project(api.get(path).json(), expected) == expected, path


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def assert_history_as_recorded(api):
    """Check the event log, the finished audit and the demographics."""
    assert project(api.items("/events")[: len(RECORDED_EVENTS)], RECORDED_EVENTS) == RECORDED_EVENTS

    # Disclosure rules may withhold these for small vacancies and groups.
    withheld = {"vacancy_tables", "distributions", "alternatives", "notes", "vacancy", "replay"}
    expected = {name: value for name, value in RECORDED_AUDIT.items() if name not in withheld}
    assert project(api.get(AUDIT_PATH).json(), expected) == expected
    recorded_rows = parse_csv(RECORDED["audit_rows"])
    get_cells = itemgetter(*(recorded_rows[0].keys() - withheld - {"row", "cutoff"}))
    rows = parse_csv(api.get(f"{AUDIT_PATH}/files/rows.csv").text)
    assert sorted(map(get_cells, rows)) == sorted(map(get_cells, recorded_rows))

    for candidate_id, expected in RECORDED["demographics"].items():
        assert api.get(f"/candidates/{candidate_id}/export").json()["demographics"] == expected


def test_restored_data_is_served_as_recorded(tmp_path):
    with restore_backup(tmp_path, workers=0) as server:
        api = create_client(server)
        assert_as_recorded(api, RECORDED_PATHS)
        assert_history_as_recorded(api)
        keys = RECORDED["keys"] | {"revoked": RECORDED["revoked_key"]}
        status_codes = {
            role: [create_client(server, key).get(p).status_code for p in ("/vacancies", "/keys")]
            for role, key in keys.items()
        }
        assert status_codes == {
            "admin": [200, 200],
            "recruiter": [200, 403],
            "auditor": [200, 403],
            "revoked": [401, 401],
        }


class WebhookHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.deliveries.append((body, dict(self.headers)))
        self.send_response(204)
        self.end_headers()


@pytest.fixture(scope="module")
def receiver():
    with ThreadingHTTPServer((LISTED_ADDRESS, 0), WebhookHandler) as http_server:
        http_server.deliveries = []
        threading.Thread(target=http_server.serve_forever, daemon=True).start()
        yield http_server
        http_server.shutdown()


@pytest.fixture(scope="module")
def upgraded_api(tmp_path_factory, receiver):
    """A client of the restored service, after its workers have emptied the queue."""
    server = restore_backup(tmp_path_factory.mktemp("release"))
    settings = Settings(data_dir=server.data_dir, database_url=None)
    with open_database(settings) as database, connect(database.conninfo) as connection:
        # The stored URL names the port of the receiver that `make_backup.py` ran.
        url = f"http://{LISTED_ADDRESS}:{receiver.server_port}/"
        connection.execute("UPDATE webhooks SET url = %s", [url])
    unfinished_jobs = "SELECT 1 FROM procrastinate_jobs WHERE status <> 'succeeded'"
    with server:
        with server.database() as connection:
            wait_until(lambda: not connection.execute(unfinished_jobs).fetchone())
        yield create_client(server)


def test_queued_jobs_finish(upgraded_api, receiver):
    queued_cv = upgraded_api.get(f"/cvs/{CV_IDS['queued']}").json()
    assert (queued_cv["status"], queued_cv["score"] > 0) == ("screened", True)
    assert upgraded_api.get(f"/audits/{RECORDED['queued_audit_id']}").json()["status"] == "done"
    assert upgraded_api.get(f"/cvs/{CV_IDS['open-1']}").json()["summary"]["llm_version"]
    body, headers = wait_until(
        lambda: next((d for d in receiver.deliveries if CV_IDS["queued"].encode() in d[0]), None)
    )
    assert Webhook(RECORDED["webhook"]["secret"]).verify(body, headers)["type"] == "cv.screened"


def test_user_records_are_unchanged(upgraded_api):
    suffixes = ("/decisions", "/domains", "/original", "/keys", "?version=1")
    assert_as_recorded(upgraded_api, [path for path in RECORDED_PATHS if path.endswith(suffixes)])
    assert_as_recorded(upgraded_api, [f"/skills/{RECORDED['skill_id']}"])
    assert_history_as_recorded(upgraded_api)


def test_custom_model_and_skill_still_apply(upgraded_api):
    cv = upgraded_api.get(f"/cvs/{CV_IDS['pool']}").json()
    assert "Proofmaster oven" in [skill["name"] for skill in cv["skills"]]
    assert cv["domains"][0]["name"] == "Catering"
    hits = upgraded_api.post("/search", json={"query": "cook", "domain": "Catering"}).json()
    # The domain of open-2 is a recruiter's correction.
    assert {CV_IDS["pool"], CV_IDS["open-2"]} <= {hit["cv_id"] for hit in hits["items"]}


def get_recorded_ranking(vacancy_name):
    return RECORDED["lists"][f"/vacancies/{VACANCY_IDS[vacancy_name]}/screenings"]


@pytest.mark.parametrize("vacancy_name", ["open", "edited"])
def test_open_vacancy_is_rescored_and_keeps_its_history(upgraded_api, settings, vacancy_name):
    score_fields = ("score", "band", "recommended", "versions", "vacancy_version", "created_at")
    for recorded in get_recorded_ranking(vacancy_name):
        path = f"/screenings/{recorded['id']}"
        screening = upgraded_api.get(path).json()
        assert screening["outcome"] == recorded["outcome"]
        if recorded["cv_id"] == CV_IDS["damaged"]:
            assert (screening["status"], screening["reason"]) == ("needs_review", "damaged")
            continue
        assert screening["versions"]["pipeline"] == get_pipeline_version(settings)
        # Quotes are left out: they follow the new blind text.
        old_scores = [
            {field: score[field] for field in score_fields}
            for score in RECORDED["lists"][f"{path}/scores"]
        ]
        scores = upgraded_api.items(f"{path}/scores")
        assert len(scores) > len(old_scores)
        assert project(scores[: len(old_scores)], old_scores) == old_scores


def test_closed_vacancy_keeps_its_ranking(upgraded_api):
    fields = ("id", "score", "rank", "recommended", "outcome", "vacancy_version", "versions")
    expected = [{field: row[field] for field in fields} for row in get_recorded_ranking("closed")]
    assert project(upgraded_api.ranking({"id": VACANCY_IDS["closed"]}), expected) == expected
    assert_as_recorded(upgraded_api, [f"/vacancies/{VACANCY_IDS['closed']}"])


def test_edited_requirements_are_kept(upgraded_api):
    vacancy = upgraded_api.get(f"/vacancies/{VACANCY_IDS['edited']}").json()
    assert vacancy["cutoff"] == 40
    assert list(map(itemgetter("text", "kind", "weight"), vacancy["requirements"])) == [
        ("Strong Python skills", "essential", 3),
        ("Experience with Kubernetes", "desirable", 0.5),
    ]


def test_cv_without_a_vacancy_is_reprocessed(upgraded_api, settings):
    cv = upgraded_api.get(f"/cvs/{CV_IDS['pool']}").json()
    assert cv["versions"]["pipeline"] == get_pipeline_version(settings)


def test_stored_results_are_reprocessed(upgraded_api):
    progress = upgraded_api.get("/reprocessing").json()
    assert progress["done"]
    for name in ("open", "edited"):
        ranking = upgraded_api.ranking({"id": VACANCY_IDS[name]}, status="screened")
        assert ranking
        assert all(screening["versions"] == progress["versions"] for screening in ranking)

    path = f"/vacancies/{VACANCY_IDS['closed']}/screenings"
    get_result = itemgetter("id", "score", "rank", "recommended", "outcome")
    expected_results = list(map(get_result, RECORDED["lists"][path]))
    assert list(map(get_result, upgraded_api.items(path))) == expected_results

    path = f"/vacancies/{VACANCY_IDS['edited']}"
    get_fields = itemgetter("text", "kind", "weight")
    original, edited, current = (
        set(map(get_fields, vacancy["requirements"]))
        for vacancy in (
            RECORDED["responses"][f"{path}?version=1"],
            RECORDED["responses"][path],
            upgraded_api.get(path).json(),
        )
    )
    assert edited - original
    assert edited - original <= current
    assert not (original - edited) & current

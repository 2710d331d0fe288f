"""Creates `data/0.1.0.dump`, and records the API's responses in `data/0.1.0.json.gz`.

This script runs on release 0.1.0, and every import below resolves to that release. With RELEASE a
checkout of cb74db2 in which `make install` has run:

    PYTHONPATH=RELEASE RELEASE/.venv/bin/python tests/release/make_backup.py OUTPUT_DIRECTORY

The stopped data directory is also left in OUTPUT_DIRECTORY. All people and keys are fictional.
"""

import argparse
import gzip
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path
from random import Random

from evenhand.demo import formats
from evenhand.demo.cv import blocks, compose
from evenhand.spreadsheet import write_csv
from tests import samples
from tests.server import LISTED_ADDRESS, Server, evenhand
from tests.training.cvs import work_cv
from tests.waiting import eventually as wait_until

FILE_FORMATS = [
    ("pdf", formats.pdf),
    ("docx", formats.docx),
    ("txt", formats.text),
    ("pdf", formats.two_column_pdf),
    ("html", lambda cv: b"<html><p>" + formats.text(cv).replace(b"\n", b"</p><p>") + b"</html>"),
]
TRADES = {
    "open": ["accountant", "accountant", "analyst", "payables", "chef"] * 3,
    "closed": ["nurse", "nurse", "practical", "aide"],
    "edited": ["backend", "java", "frontend"],
}
# Maps each label of the trained model to the domain of its sample CVs.
DOMAINS = {"Finance": "Finance", "Healthcare": "Healthcare", "IT": "IT", "Catering": "Other"}


class WebhookHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.send_response(204)
        self.end_headers()


def send_request(api, method, path, **body):
    response = api.request(method, path, json=body)
    assert response.is_success, response.text
    return response.json() if response.content else None


def wait_for_empty_queue(server):
    query = "SELECT 1 FROM procrastinate_jobs WHERE status = 'doing' OR (status = 'todo'"
    query += " AND coalesce(scheduled_at, now()) < now() + interval '10 seconds')"
    with server.database() as database:
        wait_until(lambda: not database.execute(query).fetchone())


def create_vacancies(api):
    adverts = zip(["edited", "open", "closed"], blocks("vacancies")["vacancy"], strict=True)
    return {
        name: api.vacancy(
            external_id=name, title=advert["title"], description=advert["description"]
        )
        for name, advert in adverts
    }


def upload_cvs(api, vacancies):
    people, cvs = blocks("people"), {}
    careers = [(name, trade) for name, trades in TRADES.items() for trade in trades]
    for index, (vacancy_name, trade) in enumerate(careers):
        sex = ("Female", "Male")[index % 2]
        name = f"{people['forenames'][sex][index // 2]} {people['surnames'][index // 2]}"
        extension, render = FILE_FORMATS[index % len(FILE_FORMATS)]
        external_id = f"{vacancy_name}-{index}"
        cv = cvs[external_id] = api.upload(
            render(compose(name, index, trade, 3 + index % 7, Random(index))),
            vacancies[vacancy_name],
            filename=f"{external_id}.{extension}",
            external_id=external_id,
        )
        assert cv["status"] == "screened", cv
        path = f"/candidates/{cv['candidate_id']}/demographics"
        send_request(api, "PUT", path, sex=sex, race=("Asian", "White")[index // 2 % 2])
    cvs["damaged"] = api.upload(
        b"%PDF-1.7\ntruncated", vacancies["open"], filename="cv.pdf", external_id="damaged"
    )
    cvs["pool"] = api.upload(work_cv("Other", 40) + "\nSkills\nProofmaster", external_id="pool")
    return cvs


def record_decisions(api, vacancies):
    for name, outcomes in [("open", ["advanced", "rejected"]), ("closed", ["hired", "withdrawn"])]:
        screenings = api.ranking(vacancies[name], status="screened")
        for screening, outcome in zip(screenings, cycle(outcomes)):
            path = f"/screenings/{screening['id']}/decisions"
            decision = send_request(api, "POST", path, outcome=outcome, reason="Panel’s view")
    send_request(api, "POST", "/decisions/undo", decision_ids=[decision["id"]])


def activate_trained_model(api, tune_encoder):
    rows = [
        (work_cv(domain, index), name) for name, domain in DOMAINS.items() for index in range(5)
    ]
    options = {"name": "custom", "domains": ", ".join(DOMAINS), "tune_encoder": tune_encoder}
    options["during"] = not tune_encoder
    response = api.post(
        "/models/train", data=options, files={"file": write_csv(["text", "label"], rows)}
    )
    path = f"/models/{response.raise_for_status().json()['id']}"
    wait_until(lambda: api.get(path).json()["status"] in ("ready", "failed"))
    send_request(api, "POST", f"{path}/activate", override="A trial with our own domains")
    wait_until(lambda: api.get(path).json()["active"])


def populate_database(server, webhook_url, tune_encoder):
    api = server.client()
    webhook = send_request(api, "POST", "/webhooks", url=webhook_url, types=["cv.screened"])
    revoked_key = send_request(api, "POST", "/keys", role="recruiter", name="revoked")
    send_request(api, "DELETE", f"/keys/{revoked_key['id']}")
    skill = send_request(
        api, "POST", "/skills", name="Proofmaster oven", aliases=["Proofmaster"], kind="tool"
    )
    vacancies = create_vacancies(api)
    cvs = upload_cvs(api, vacancies)
    record_decisions(api, vacancies)
    requirements = [
        {"text": "Strong Python skills", "kind": "essential", "weight": 3},
        {"text": "Experience with Kubernetes", "kind": "desirable", "weight": 0.5},
    ]
    path = f"/vacancies/{vacancies['edited']['id']}"
    send_request(api, "PATCH", path, requirements=requirements, cutoff=40)
    activate_trained_model(api, tune_encoder)
    wait_for_empty_queue(server)
    send_request(api, "POST", f"/vacancies/{vacancies['closed']['id']}/close")
    send_request(api, "PUT", f"/cvs/{cvs['open-2']['id']}/domains", domains=["Catering"])
    send_request(api, "PUT", f"/candidates/{cvs['closed-15']['candidate_id']}/hold", reason="Claim")
    send_request(api, "POST", f"/cvs/{cvs['open-0']['id']}/summary?wait=true")
    audit = api.finished_audit(counterfactuals=1)
    assert audit["status"] == "done", audit
    wait_for_empty_queue(server)
    return {
        "keys": {role: server.key(role) for role in ("admin", "recruiter", "auditor")},
        "revoked_key": revoked_key["key"],
        "webhook": {"id": webhook["id"], "secret": webhook["secret"]},
        "skill_id": skill["id"],
        "audit_id": audit["id"],
        "vacancy_ids": {name: vacancy["id"] for name, vacancy in vacancies.items()},
        "cv_ids": {name: cv["id"] for name, cv in cvs.items()},
    }


def enqueue_jobs(api, manifest):
    vacancy = {"id": manifest["vacancy_ids"]["open"]}
    cv = api.upload(samples.ACCOUNTANT, vacancy, wait=False, external_id="queued")
    manifest["cv_ids"]["queued"] = cv["id"]
    send_request(api, "POST", f"/cvs/{manifest['cv_ids']['open-1']}/summary")
    audit = send_request(api, "POST", "/audits", vacancy_id=manifest["vacancy_ids"]["closed"])
    manifest["queued_audit_id"] = audit["id"]


def record_responses(api, manifest):
    """Add each JSON response, and the SHA-256 of each download, to `manifest` by request path."""
    paths = ["/models/active", f"/skills/{manifest['skill_id']}", "/retention"]
    paths += [f"/audits/{manifest['audit_id']}", f"/cvs/{manifest['cv_ids']['open-2']}/domains"]
    lists = ["/vacancies", "/candidates", "/cvs", "/audits", "/models", "/models/activations"]
    lists += ["/keys", "/webhooks", f"/webhooks/{manifest['webhook']['id']}/deliveries"]
    lists += ["/skills/versions", "/events"]
    downloads = []
    for vacancy_id in manifest["vacancy_ids"].values():
        paths += [f"/vacancies/{vacancy_id}", f"/vacancies/{vacancy_id}?version=1"]
        lists.append(f"/vacancies/{vacancy_id}/screenings")
        for screening in api.items(lists[-1]):
            lists += [f"/screenings/{screening['id']}/{name}" for name in ("scores", "decisions")]
    manifest["demographics"] = {}
    for name, cv_id in manifest["cv_ids"].items():
        paths.append(f"/cvs/{cv_id}")
        downloads.append(f"/cvs/{cv_id}/original")
        if name not in ("queued", "damaged"):
            paths += [f"/cvs/{cv_id}/identity", f"/cvs/{cv_id}/profile"]
        candidate_id = api.get(f"/cvs/{cv_id}").json()["candidate_id"]
        export = api.get(f"/candidates/{candidate_id}/export").json()
        manifest["demographics"][candidate_id] = export["demographics"]
    manifest["responses"] = {path: api.get(path).raise_for_status().json() for path in paths}
    manifest["downloads"] = {
        path: hashlib.sha256(api.get(path).raise_for_status().content).hexdigest()
        for path in downloads
    }
    manifest["audit_rows"] = api.get(f"/audits/{manifest['audit_id']}/files/rows.csv").text
    manifest["lists"] = {path: api.items(path) for path in lists}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--tune-encoder", action="store_true")
    arguments = parser.parse_args()
    server = Server(arguments.output_directory)
    with ThreadingHTTPServer((LISTED_ADDRESS, 0), WebhookHandler) as receiver, server:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        webhook_url = f"http://{LISTED_ADDRESS}:{receiver.server_port}/"
        manifest = populate_database(server, webhook_url, arguments.tune_encoder)
    # Without workers, new jobs stay in the queue.
    server.settings["workers"] = 0
    with server:
        enqueue_jobs(server.client(), manifest)
        record_responses(server.client(), manifest)
        backup_path = arguments.output_directory / "0.1.0.dump"
        evenhand("backup", backup_path, data_dir=server.data_dir).check_returncode()
    backup_path.with_suffix(".json.gz").write_bytes(gzip.compress(json.dumps(manifest).encode()))


if __name__ == "__main__":
    main()

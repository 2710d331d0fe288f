"""The routes, pages and commands beside screening, each at a usual size and at ten times it.

python -m benchmarks.routes DATA
"""

import io
import re
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any

import docx

from benchmarks import short_requests
from benchmarks.copies import multiply
from benchmarks.meter import Meter, table
from benchmarks.service import adverts, arguments, drain, serving
from evenhand.spreadsheet import write_csv
from evenhand.training.public_data import rows
from tests.server import LISTED_ADDRESS, Server, evenhand
from tests.waiting import eventually

SEEDS = 10
RACES = ("White", "Black or African American", "Asian", "Hispanic or Latino", "Decline")
# The last import of skills has the whole pool read again, so nothing may come after it.
PARTS = ("uploads", "imports", "audits", "requests", "commands", "erasure", "training", "skills")


class Run:
    """One server, with every job `scale` times its usual size."""

    def __init__(self, server: Server, data: Path, scale: int, hook: str) -> None:
        self.server, self.data, self.scale, self.hook = server, data, scale, hook
        self.api, self.meter, self.draw = server.client(), Meter(), Random(0)
        self.database = server.database()
        self.cvs = rows(data / "livecareer/cvs.jsonl.gz")
        self.pdfs = sorted(data.glob("livecareer/pdf/*/*.pdf"), key=lambda f: f.stat().st_size)
        self.vacancy = self.api.vacancy(**adverts(data)[0])
        self.route = f"/vacancies/{self.vacancy['id']}"
        for file in self.some_pdfs(SEEDS):
            self.api.upload(file.read_bytes(), self.vacancy, wait=False)
        drain(server)
        self.people = 300 * scale
        self.pool = f"{self.people:,} applicants"
        multiply(server, self.people // SEEDS)
        self.ids = [id for (id,) in self.sql("SELECT external_id FROM candidates ORDER BY id")]

    def some_pdfs(self, count: int) -> list[Path]:
        """Evenly from small to large, so that ten times as many are ten times the work."""
        return [self.pdfs[int((at + 0.5) * len(self.pdfs) / count)] for at in range(count)]

    def sql(self, query: str, *values: object) -> list[Any]:
        done = self.database.execute(query, values or None)
        return done.fetchall() if done.description else []

    def get(self, route: str) -> Any:
        return self.api.get(route).raise_for_status()

    def send(self, route: str, file: bytes, field: str = "file", **fields: str) -> Any:
        return self.api.post(route, files={field: file}, data=fields).raise_for_status().json()

    def command(self, name: str, size: str, *given: object, **settings: object) -> None:
        with self.meter.job(f"`evenhand {name}`", size):
            done = evenhand(*name.split(), *given, **self.server.settings | settings)
        assert done.returncode == 0, done.stdout + done.stderr

    def uploads(self) -> None:
        job, word, packed = self.api.vacancy(**adverts(self.data)[0]), io.BytesIO(), io.BytesIO()
        document = docx.Document()
        for cv in self.cvs[: self.scale]:
            for line in re.match(r"(?:\s*\S+){,700}", cv["text"])[0].splitlines():
                document.add_paragraph(line)
        document.save(word)
        with self.meter.job("A DOCX, from upload to score", "700 words"):
            cv = self.api.upload(word.getvalue(), job)
        assert cv["status"] == "screened", cv["reason"]
        self.get(f"/cvs/{self.api.ranking(self.vacancy)[0]['cv_id']}/blind.pdf")
        with self.meter.job("Its blind PDF", "700 words"):
            self.get(f"/cvs/{cv['id']}/blind.pdf")
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in self.some_pdfs(10 * self.scale):
                archive.write(file, file.name)
        with self.meter.job("A ZIP, until all are scored", f"{10 * self.scale} PDFs"):
            self.send("/cvs/bulk", packed.getvalue(), "files", vacancy_id=job["id"])
            drain(self.server)

    def imports(self) -> None:
        pick, size = self.draw.choice, f"{self.people:,} rows"
        answers = ([id, pick(["F", "M"]), pick(RACES), pick(["Yes", "No"])] for id in self.ids)
        file = write_csv(["Candidate ID", "Gender", "Race", "Veteran"], answers)
        with self.meter.job("Importing demographics", size):
            assert self.send("/demographics/import", file)["candidates"] == self.people
        today = datetime.now(UTC).date()
        made = ([id, pick(["Rejected", "Shortlisted"]), today] for id in self.ids)
        file = write_csv(["Candidate ID", "Outcome", "Date"], made)
        sent = {"url": self.hook, "types": ["decision.recorded"]}
        hook = f"/webhooks/{self.api.post('/webhooks', json=sent).json()['id']}"
        # Held still, so that the import is timed alone and its events make a backlog.
        with self.server.database() as database, database.transaction():
            database.execute("SELECT FROM webhooks FOR UPDATE")
            with self.meter.job("Importing decisions", size):
                done = self.send("/decisions/import", file, vacancy_id=self.vacancy["id"])
        assert done["recorded"] == self.people
        enough = "SELECT count(*) >= %s FROM deliveries WHERE status = 'delivered'"
        with self.meter.job("Delivering a third of their events", f"{self.people // 3} webhooks"):
            eventually(lambda: self.sql(enough, self.people // 3) == [(True,)])
        self.api.delete(hook).raise_for_status()
        with self.meter.job("The ranking as CSV", self.pool):
            assert self.get(f"{self.route}/screenings.csv").text.count("\n") > self.people

    def audit(self, name: str, size: str, **scope: object) -> str:
        with self.meter.job(name, size):
            audit = self.api.finished_audit(**scope)
        assert audit["status"] == "done"
        return f"/audits/{audit['id']}/files"

    def audits(self) -> None:
        scope = {"vacancy_id": self.vacancy["id"], "replay": False}
        today = datetime.now(UTC).date()
        # The first audit and report of a process load their libraries.
        first = self.api.finished_audit(period_start=str(today), **scope)
        self.get(f"/audits/{first['id']}/files/report.pdf")
        files = self.audit("An audit", self.pool, **scope)
        with self.meter.job("Its report as HTML and PDF, and its rows", self.pool):
            for name in (
                "report.html",
                "report.pdf",
                f"summary.pdf?distribution_date={today}",
                "rows.csv",
            ):
                self.get(f"{files}/{name}")
        with self.meter.job("Impact ratios at 21 cut-offs", self.pool):
            self.get(f"{self.route}/cutoffs")
        scope["period_start"] = str(today - timedelta(days=self.people // SEEDS // 10 - 1))
        size = f"{self.people // 10} applicants"
        self.audit("An audit with replays", size, **scope | {"replay": True})
        self.audit("With counterfactuals", f"{self.scale} CV", counterfactuals=self.scale, **scope)
        with self.spread_over(5 * self.scale):
            size = f"{self.pool}, {5 * self.scale} vacancies"
            files = self.audit("An audit of many vacancies", size, replay=False)
        with self.meter.job("Its report as PDF", size):
            self.get(f"{files}/report.pdf")

    @contextmanager
    def spread_over(self, count: int) -> Iterator[None]:
        jobs = [self.api.vacancy(**job)["id"] for job in islice(cycle(adverts(self.data)), count)]
        move = (
            "UPDATE applications SET vacancy_id = (%s::uuid[])[1 + abs(hashtext(id::text)) %% %s]"
        )
        move += " WHERE vacancy_id = ANY(%s::uuid[])"
        self.sql(move, jobs, count, [self.vacancy["id"]])
        yield
        self.sql(move, [self.vacancy["id"]], 1, jobs)

    def requests(self) -> None:
        self.api.finished_audit(vacancy_id=self.vacancy["id"], replay=False)
        unknown = ([number, "hired", "2026-01-05"] for number in range(self.people))
        self.send("/decisions/import", write_csv(["application id", "outcome", "date"], unknown))
        hook = self.api.post("/webhooks", json={"url": self.hook, "types": ["hold.placed"]}).json()
        batch = self.send("/cvs/bulk", b"", "files")
        ids = short_requests.some_ids(
            self.api, self.vacancy, webhooks=hook["id"], batches=batch["id"]
        )
        reads = short_requests.reads(self.server, self.api, ids)
        self.meter.slowest("The slowest of {} other reads", self.pool, reads)
        pages = short_requests.pages(self.server, ids)
        self.meter.slowest("The slowest of {} pages", self.pool, pages)
        writes = short_requests.writes(self.api, ids, adverts(self.data)[1], self.hook)
        self.meter.slowest("The slowest of {} other writes", self.pool, writes)
        drain(self.server)

    def commands(self) -> None:
        file = self.server.data_dir.with_name("saved.backup")
        self.command("keys create", self.pool, "--role", "auditor")
        self.command("doctor", self.pool)
        self.command("backup", self.pool, file)
        self.command("restore", self.pool, file, data_dir=file.with_name("restored"))

    def erasure(self) -> None:
        [(last,)] = self.sql("SELECT id FROM candidates WHERE external_id = %s", self.ids[-1])
        with self.meter.job("Erasing a candidate", self.pool):
            self.api.delete(f"/candidates/{last}").raise_for_status()
        self.api.post(f"{self.route}/close").raise_for_status()
        for kind in ("candidates", "cvs", "applications", "decisions"):
            self.sql(f"UPDATE {kind} SET created_at = '2001-01-01'")
        due = self.ids[: self.people // 10]
        # Some have no external id.
        others = "(external_id = ANY(%s)) IS NOT TRUE"
        self.sql(f"UPDATE candidates SET created_at = now() WHERE {others}", due)
        self.sql("UPDATE applications SET outcome = 'rejected'")
        self.api.put("/retention", json={"days": 365}).raise_for_status()
        self.sql("UPDATE retention SET starts_at = now()")
        erased = "SELECT count(*) FROM events WHERE type = 'candidate.erased' AND key_id IS NULL"
        with self.meter.job("Retention", f"{len(due)} erased"):
            self.sql(
                "INSERT INTO procrastinate_jobs (queue_name, task_name, args)"
                " VALUES ('errands', 'retention', '{\"timestamp\": 0}')"
            )
            eventually(lambda: self.sql(erased) == [(len(due),)])

    def training(self) -> None:
        chosen = self.draw.sample([cv for cv in self.cvs if cv["domain"]], 15 * self.scale)
        file = write_csv(["text", "label"], ([cv["text"], cv["domain"]] for cv in chosen))
        with self.meter.job("Training", f"{len(chosen)} CVs"):
            model = f"/models/{self.send('/models/train', file)['id']}"
            eventually(lambda: self.get(model).json()["status"] in ("ready", "failed"))
        assert self.get(model).json()["status"] == "ready", self.get(model).json()["detail"]
        [(stored,)] = self.sql("SELECT count(*) FROM documents")
        changes = {"Activating it": f"{model}/activate", "Rolling it back": "/models/rollback"}
        for name, route in changes.items():
            with self.meter.job(f"{name}, until all is scored again", f"{stored:,} CVs"):
                self.api.post(route, json={"override": "A benchmark"}).raise_for_status()
                drain(self.server)

    def skills(self) -> None:
        labels = (self.data / "esco/skill_labels_v1.1.0.txt").read_text("utf-8").splitlines()
        chosen = labels[: len(labels) * self.scale // 10]
        size = f"{len(chosen):,} skills"
        # With no analysis to bring up to date, the import is timed alone.
        self.sql("UPDATE documents SET versions = NULL")
        with self.meter.job("Importing ESCO's labels, until in use", size):
            number = self.send("/skills/import", write_csv(["skill"], zip(chosen)))["number"]
            eventually(lambda: self.get(f"/skills/versions/{number}").json()["status"] == "ready")
            skill = self.get("/skills?q=welding").json()["items"][0]["id"]
        with self.meter.job("Listing, reading and searching those", size):
            for route in ("/skills", f"/skills/{skill}", "/skills?q=bookkeeping"):
                self.get(route)
        with self.meter.job("Editing one of them", size):
            self.api.patch(f"/skills/{skill}", json={"aliases": ["Lodestar"]}).raise_for_status()
        with self.meter.job("Adding one, deleting one and restoring a version", size):
            self.api.post("/skills", json={"name": "Lodestar Ledger"}).raise_for_status()
            self.api.delete(f"/skills/{skill}").raise_for_status()
            self.api.post(f"/skills/versions/{number}/restore").raise_for_status()


class _Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response_only(204)
        self.end_headers()


def measure(data: Path, scale: int, parts: list[str]) -> Meter:
    with ThreadingHTTPServer((LISTED_ADDRESS, 0), _Receiver) as hook, serving(workers=2) as server:
        threading.Thread(target=hook.serve_forever, daemon=True).start()
        run = Run(server, data, scale, f"http://{LISTED_ADDRESS}:{hook.server_port}")
        for part in filter(parts.__contains__, PARTS):
            getattr(run, part)()
        hook.shutdown()
    return run.meter


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--scale", type=int, choices=range(1, 11), help="One size, and no table.")
    given = parser.parse_args()
    if given.scale:
        measure(given.data, given.scale, given.only)
    else:
        print(table(*(measure(given.data, scale, given.only) for scale in (1, 10))))


if __name__ == "__main__":
    main()

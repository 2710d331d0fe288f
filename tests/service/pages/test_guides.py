"""Runs each guide's commands as they are printed, but for the server's port."""

import csv
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from evenhand.pipeline.blind_pdf import blind_pdf
from tests import samples
from tests.server import EVENHAND, environment
from tests.waiting import PATIENCE

GUIDES = Path(__file__).parents[3] / "docs" / "guides"


@pytest.fixture
def follow(server, tmp_path):
    (tmp_path / "advert.txt").write_text(f"{samples.TITLE}\n{samples.ADVERT}")

    def follow(guide):
        blocks = re.findall(r"```sh\n(.*?)```", (GUIDES / guide).read_text(), re.S)
        script = "".join(blocks).replace("http://127.0.0.1:8000", server.url)
        path = f"{Path(EVENHAND).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=tmp_path,
            env=environment(**server.settings) | {"PATH": path, "COLUMNS": "100"},
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return follow


def test_the_recruiters_guide(follow, tmp_path):
    (tmp_path / "cvs").mkdir()
    for name, text in {"=a.txt": samples.NURSE, "b.txt": samples.ACCOUNTANT, "c.pdf": ""}.items():
        (tmp_path / "cvs" / name).write_text(text)

    assert "2 screened, 1 for a person to read" in follow("recruiters.md")
    with (tmp_path / "ranking.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [(row["rank"], row["file"]) for row in rows] == [
        ("1", "cvs/b.txt"),
        ("2", "cvs/=a.txt"),
        ("", "cvs/c.pdf"),
    ]
    assert "Advanced Excel" in rows[0]["essentials_met"]
    assert (rows[2]["score"], rows[2]["status"]) == ("", "needs_review")


def test_the_integrators_guide(follow, tmp_path):
    (tmp_path / "cv.pdf").write_bytes(blind_pdf(samples.ACCOUNTANT))

    printed = follow("integrators.md")

    assert re.search(r'{"rank":1,"score":[\d.]+,"recommended":true', printed)
    assert re.search(r'{"updated_at":"[^"]+","outcome":"advanced"}', printed)
    assert "candidate.erased" in printed


def test_the_auditors_guide(follow, api, vacancy, tmp_path):
    for text, sex in ((samples.ACCOUNTANT, "Female"), (samples.CLERK, "Male")):
        api.add_respondents(vacancy, 5, text, applied_at="2026-06-01T00:00:00Z", sex=sex)

    assert '"key_id"' in follow("auditors.md")
    assert "Female" in (tmp_path / "summary.html").read_text()
    audited = api.get(f"/audits/{api.items('/audits')[0]['id']}").json()
    assert json.loads((tmp_path / "recomputed.json").read_text())["tables"] == audited["tables"]

"""Files that could not be read because of the server, not because of their content."""

import os
from pathlib import Path

from tests import samples
from tests.server import Server
from tests.waiting import eventually as wait_until

SCAN_PATH = Path(__file__).parents[2] / "expected/inputs/demo-nurse.nurse.scan.pdf"
# A defect in a parser, and a temporary directory that is full while the file "full" exists.
SITE_PATCH = """
import pathlib, shutil
from evenhand.pipeline.read import plain_text

def parse_badly(text, findings): raise KeyError(text)
plain_text.read_text = parse_badly

def get_disk_usage(path, original=shutil.disk_usage):
    is_full = pathlib.Path(__file__).with_name("full").exists()
    return original(path)._replace(free=0) if is_full else original(path)
shutil.disk_usage = get_disk_usage
"""


def test_files_are_screened_once_the_cause_is_gone(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(SITE_PATCH)
    server = Server(tmp_path)
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
        # Hides Tesseract.
        patch.setenv("PATH", str(tmp_path))
        with server:
            api = server.client()
            vacancy = api.vacancy()
            cvs = [
                api.upload(data, vacancy) for data in (samples.ACCOUNTANT, SCAN_PATH.read_bytes())
            ]

            (tmp_path / "full").touch()
            path = f"/cvs/{api.upload(b'%PDF-1.7 truncated', wait=False)['id']}"
            wait_until(lambda: "An outage interrupted a screen job" in server.log.read_text())
            assert api.get(path).json()["status"] == "pending"
            (tmp_path / "full").unlink()
            assert wait_until(lambda: api.get(path).json()["reason"]) == "damaged"

    assert [cv["reason"] for cv in cvs] == ["parser_error", "ocr_unavailable"]
    log = server.log.read_text()
    assert "KeyError at " in log
    assert "parse_badly" in log
    assert "Quillfeather" not in log

    with server:
        wait_until(lambda: len(api.ranking(vacancy, status="screened")) == len(cvs))

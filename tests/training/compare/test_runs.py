import json
import sys
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from evenhand.cli.main import app
from evenhand.spreadsheet import write_csv
from evenhand.training.compare.runner import compare
from tests.server import evenhand
from tests.training.cvs import labelled_csv, work_cv


def test_an_interrupted_run_goes_on_and_changed_data_starts_anew(plan_for, tmp_path):
    rows = [(work_cv(d, n), d, f"{d}{min(n, 4)}") for d in ("IT", "Law") for n in range(6)]
    table = write_csv(["Text", "Label", "Candidate ID"], rows)
    plan = plan_for(table, tmp_path, ("svm",), splits=2, probed=3)
    plan = replace(plan, families=("svm", "transformer"), transformers=(str(tmp_path),))

    def interrupt(stage, done):
        if stage.startswith("Fitted 7 "):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compare(plan, interrupt)
    found = compare(plan, lambda stage, done: None)
    assert found.notes[0] == "7 of 21 fits were taken from an earlier run."
    assert found.notes[-2].endswith("kept with the first: 2.")
    assert (len(found.models), list(found.not_run)) == (10, [f"Fine-tuned {tmp_path}"])
    assert not any(b"court" in file.read_bytes() for file in tmp_path.iterdir())

    changed = replace(plan.job, source=table.replace(b"court", b"trials"))
    found = compare(replace(plan, job=changed, families=()), lambda stage, done: None)
    assert not any("earlier run" in note for note in found.notes)


def test_the_command_prints_json_and_writes_a_report(tmp_path):
    (data := tmp_path / "cvs.csv").write_bytes(labelled_csv(["IT", "Law"], 6))
    options = ("--quick", "--json", "--only", "SVM", "--output", tmp_path / "report.html")
    run = evenhand("compare", data, *options, data_dir=tmp_path / "data")
    assert run.returncode == 0, run.stderr
    found = json.loads(run.stdout)
    assert (found["reference"], found["cvs"], len(found["models"])) == ("Active model", 12, 10)
    assert {(model["accuracy"], model["splits"]) for model in found["models"]} == {(1, 10)}
    assert "100% Fitted 100 of 100" in run.stderr
    assert "<svg" in (tmp_path / "report.html").read_text("utf-8")
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--only", "svm,trees"], "--only takes evenhand, svm"),
        (["--output", "report.txt"], "must end in .html"),
        (["--output", "missing/report.html"], "no folder missing"),
        (["--output", "cvs.json"], "would overwrite the data"),
        ([], "needs 10 labelled"),
    ],
)
def test_mistakes_are_refused_before_any_work(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cvs.json").write_text('{"text": "Cook", "label": "Other"}')
    assert message in str(CliRunner().invoke(app, ["compare", "cvs.json", *options]).exception)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "skorch", None)
    failure = CliRunner().invoke(app, ["compare", __file__]).exception
    assert "pip install '.[compare]'" in str(failure)

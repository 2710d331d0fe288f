import json

import pytest
import typer
from typer.testing import CliRunner

from evenhand.cli.audit import audit

app = typer.Typer()
app.command()(audit)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "M;Yes\n" * 60 + "M;No\n" * 40 + "F;Yes\n" * 30 + "F;No\n" * 70
    (tmp_path / "hiring.csv").write_text(f"Hiring 2026\nGender;Hired\n{rows}")
    return lambda *options: CliRunner().invoke(app, ["hiring.csv", *options])


def test_json_is_alone_on_stdout(run, tmp_path):
    result = run("--json", "--output", "report.json")
    women = json.loads(result.stdout)["tables"][0]["rows"][1]
    assert (women["impact_ratio"], women["finding"]) == (0.5, "adverse_impact")
    assert json.loads((tmp_path / "report.json").read_text()) == json.loads(result.stdout)


def test_the_terminal_shows_the_figures_and_the_columns_used(run):
    result = run()
    assert "a ratio of 0.500" in " ".join(result.stdout.split())
    assert "sex from 'Gender'" in result.stderr


def test_reports_are_written(run, tmp_path):
    assert run("--output", "report.PDF").exit_code == 0
    assert (tmp_path / "report.PDF").read_bytes().startswith(b"%PDF")


def test_the_public_summary_hides_small_cells_unless_asked(run, tmp_path):
    with (tmp_path / "hiring.csv").open("a") as file:
        file.write("Non-binary;Yes\n" * 3)
    options = ["--output", "public.html", "--public", "--distribution-date", "2025-06-30"]
    options += ["--data-source", "Applications of 2026"]

    def render(*extra):
        assert run(*options, *extra).exit_code == 0
        return (tmp_path / "public.html").read_text("utf-8")

    assert all(text in render() for text in ("2025-06-30", "Applications of 2026", "0.500"))
    assert ">3<" not in render()
    assert ">3<" in render("--all-counts")
    assert "--exclusion-reason" in run(*options, "--exclude-small").stderr
    assert "Too few to compare" in render(
        "--exclude-small", "--exclusion-reason", "Too few to compare"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--score", "Points"], "No column headed 'Points'"),
        (["--output", "hiring.csv"], "must end in"),
        (["--output", "missing/report.html"], "No such file"),
        (["--public"], "needs an --output"),
        (["--public", "--output", "public.pdf"], "Add --distribution-date, --data-source."),
        (["--all-counts"], "needs --public"),
    ],
)
def test_a_mistake_gets_a_message(run, options, message):
    result = run(*options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr

import json

import pytest

from evenhand import demo
from evenhand.cli.batch import read_advert
from tests import samples
from tests.server import evenhand


def results(*arguments, **options):
    done = evenhand("screen", *arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A dozen of the demo's files, in every format, beside an advert."""
    root = tmp_path_factory.mktemp("screen")
    (root / "cvs").mkdir()
    vacancy = demo.vacancies()[0]
    for person in vacancy.applicants[:12]:
        (root / "cvs" / person.filename).write_bytes(person.data)
    (root / "cvs" / "empty.pdf").touch()
    for clutter in (".DS_Store", "Thumbs.db", "desktop.ini", "~$cv.docx", "a.pdf:Zone.Identifier"):
        (root / "cvs" / clutter).touch()
    (root / "advert.txt").write_text(f"{vacancy.title}\n{vacancy.description}")
    return root


def test_every_file_of_a_folder_gets_a_line_whatever_else_is_in_the_batch(folder):
    options = ["--vacancy", folder / "advert.txt"]
    together = results(folder / "cvs", *options, workers=2)

    assert len(together) == 13
    [unscored] = [each for each in together if each["score"] is None]
    assert (unscored["file"], unscored["status"]) == (f"{folder}/cvs/empty.pdf", "needs_review")
    [scan] = [each for each in together if "ocr" in each["flags"]]
    assert results(scan["file"], *options) == [scan]


def test_without_tesseract_text_works_and_a_scan_says_what_to_install(folder):
    text, scan = (next((folder / "cvs").glob(pattern)) for pattern in ("*.txt", "*scan.pdf"))
    read, unread = results(text, scan, env={"PATH": str(folder)})

    assert read["status"] == "screened"
    assert (unread["status"], unread["reason"]) == ("needs_review", "ocr_unavailable")
    assert "tesseract-ocr" in unread["detail"]


def test_the_table_ranks_and_says_why_with_an_advert_saved_by_windows(tmp_path):
    advert = f"\n{samples.TITLE}\n{samples.ADVERT}".replace("\n", "\r\n")
    (tmp_path / "advert").write_bytes(advert.encode("utf-16"))
    (tmp_path / "a[bold].txt").write_text(samples.NURSE)
    (tmp_path / "b.txt").write_text(samples.ACCOUNTANT)
    files = [tmp_path / "a[bold].txt", tmp_path / "b.txt"]

    table = evenhand(
        "screen", *files, "--vacancy", tmp_path / "advert", env={"COLUMNS": "400"}
    ).stdout

    assert table.index("b.txt") < table.index("a[bold].txt")
    assert "Meets 4 of 4 essentials" in table


def test_the_llm_runs_only_when_asked(tmp_path):
    (tmp_path / "cv.txt").write_text(samples.ACCOUNTANT)
    assert results(tmp_path)[0]["summary"]["source"] == "extract"
    assert results(tmp_path, "--summaries")[0]["summary"]["source"] == "llm"


def test_a_missing_or_empty_path_is_named(tmp_path):
    for path, said in ((tmp_path / "none.pdf", "does not exist"), (tmp_path, "no files")):
        done = evenhand("screen", path, env={"COLUMNS": "400"})
        assert done.returncode != 0
        assert said in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_advert_is_read_as_it_was_saved(tmp_path, encoding):
    description = "Â·Â Â Â Run the cafÃ©\nÂ·Â Â Â Order stock"
    (tmp_path / "advert.txt").write_text(f"Chef\n{description}", encoding)
    assert read_advert(tmp_path / "advert.txt") == ("Chef", description)

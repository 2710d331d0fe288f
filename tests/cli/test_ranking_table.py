import contextlib
import os
import pty
import subprocess

import pytest

from evenhand.cli.ranking_table import check_csv_path, ranked, write_ranking
from evenhand.errors import UserError
from evenhand.pipeline.result import Result
from evenhand.web import words
from tests import samples
from tests.server import EVENHAND, environment
from tests.waiting import PATIENCE


def test_equal_scores_share_a_rank_and_a_zero_is_above_an_unread_file():
    results = [("unread", Result(status="needs_review"))]
    results += [(str(score), Result(status="screened", score=score)) for score in (0, 70, 70, 80)]
    assert [each[:2] for each in ranked(results)] == [
        (1, "80"),
        (2, "70"),
        (2, "70"),
        (4, "0"),
        (None, "unread"),
    ]


def test_a_score_is_never_shown_as_reaching_a_cut_off_that_it_misses():
    assert [words.score(each) for each in (54.99, 55, 8.2, 100)] == ["54.9", "55.0", "8.2", "100.0"]


def test_the_csv_replaces_only_an_earlier_ranking(tmp_path):
    ours, theirs = tmp_path / "ranking.csv", tmp_path / "applicants.csv"
    write_ranking(ranked([("=cmd.pdf", Result(status="needs_review"))]), ours)
    theirs.write_text("name,notes\n")

    check_csv_path(ours)
    assert '"\'=cmd.pdf"' in ours.read_text()
    for path, said in (
        (theirs, "something other than a ranking"),
        (tmp_path / "cv.pdf", "names the file to write"),
        (tmp_path / "none" / "a.csv", "folder exists"),
    ):
        with pytest.raises(UserError, match=said):
            check_csv_path(path)


def test_a_terminal_shows_progress_and_the_advert_is_not_taken_for_a_cv(tmp_path):
    (tmp_path / "advert.txt").write_text(f"{samples.TITLE}\n{samples.ADVERT}")
    (tmp_path / "cv.txt").write_text(samples.CLERK)
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [EVENHAND, "screen", tmp_path, "--vacancy", tmp_path / "advert.txt", "--json"],
        env=environment() | {"TERM": "xterm"},
        stdout=subprocess.PIPE,
        stderr=terminal,
    ) as process:
        os.close(terminal)
        shown = b""
        # Reading fails once the command has closed the terminal.
        with contextlib.suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
        printed, _ = process.communicate(timeout=PATIENCE)
    os.close(screen)

    assert b"Screening" in shown
    assert b"1/1" in shown
    assert len(printed.splitlines()) == 1

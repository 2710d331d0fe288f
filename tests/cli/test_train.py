import json

import pytest

from evenhand.cli.training import checked_options
from evenhand.errors import UserError
from tests.server import evenhand
from tests.training.cvs import work_cv


def test_a_folder_of_own_labels_gives_a_stored_model(tmp_path):
    for label, domain in (("Kitchen", "Other"), ("Ward", "Healthcare")):
        (folder := tmp_path / "cvs" / label).mkdir(parents=True)
        for number in range(6):
            (folder / f"{number}.txt").write_text(work_cv(domain, number))
    (folder / "Ada Example.pdf").write_bytes(b"%PDF-1.4 cut off")
    options = ("--json", "--no-during", "--activate", "--override", "test")
    run = evenhand("train", folder.parent, *options, data_dir=tmp_path / "data")
    assert run.returncode == 0, run.stderr
    card = json.loads(run.stdout)
    assert (card["domains"], card["active"]) == (["Kitchen", "Ward"], True)
    assert (card["evaluation"]["cvs"], card["evaluation"]["accuracy"]) == (12, 1)
    assert card["evaluation"]["notes"][0].endswith("1 (File 7 of Ward).")
    assert [level["applied"] for level in card["fairness"].values()] == [True, False, False]


def test_bad_data_gets_a_plain_message(tmp_path):
    (tmp_path / "cvs.csv").write_text("text,label\nCook,Other\n")
    run = evenhand("train", tmp_path / "cvs.csv", data_dir=tmp_path / "data")
    assert run.returncode == 1
    assert run.stderr == "Error: Training needs 10 labelled, readable CVs; found 1.\n"


def test_a_bad_option_is_named_as_it_is_typed(tmp_path):
    with pytest.raises(UserError, match=r"^--gap-weight: .*; --group: "):
        checked_options(tmp_path, None, [""], gap_weight=-1)

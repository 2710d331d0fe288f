import io
import json

import pytest
from openpyxl import Workbook

from evenhand.errors import UserError
from evenhand.pipeline.classify import DOMAINS
from evenhand.training.dataset import MAX_CVS, Record, read_dataset
from evenhand.training.labels import check_enough, resolve
from tests.training.cvs import zipped

ROWS = [
    ["Text", "LABEL", "Gender", "Ethnicity"],
    ["Café cook,\nand baker", "other", "F", "Irish Traveller"],
    ["Ruby developer", "it; Finance", "Decline To Self Identify", ""],
]
OBJECTS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def delimited(separator):
    return "\r\n".join(separator.join(f'"{cell}"' for cell in row) for row in ROWS)


def workbook():
    book, buffer = Workbook(), io.BytesIO()
    for row in [["Our CVs"], [], *ROWS]:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


def found(source, own=()):
    return [(r.read().decode(), r.labels) for r in resolve(read_dataset(source).records, own)[0]]


@pytest.mark.parametrize(
    "data",
    [
        delimited(",").encode(),
        delimited(";").encode("cp1252"),
        delimited("\t").encode("utf-16"),
        workbook(),
        "\r\n\r\n".join(json.dumps(o, ensure_ascii=False) for o in OBJECTS).encode("utf-8-sig"),
        "\n".join(map(json.dumps, OBJECTS)).encode("utf-16"),
        json.dumps(OBJECTS, indent=2).encode(),
        zipped({"export/cvs.csv": delimited(",")}),
    ],
    ids=["csv", "semicolons", "utf-16", "xlsx", "jsonl", "jsonl utf-16", "json", "zip"],
)
def test_every_format_gives_the_same_records(data):
    assert found(data) == [(ROWS[1][0], ["Other"]), (ROWS[2][0], ["IT", "Finance"])]
    groups = [record.groups for record in read_dataset(data).records]
    assert groups == [{"sex": "Female", "ethnicity": "Gypsy or Irish Traveller"}, {}]


@pytest.mark.parametrize(
    ("race", "hispanic", "group"),
    [
        ("White", "Yes", "Hispanic or Latino"),
        ("", "hispanic", "Hispanic or Latino"),
        ("White", "No", "White"),
        ("", "No", None),
    ],
)
def test_race_and_hispanic_origin_make_one_group_as_in_audits(race, hispanic, group):
    data = f"text,label,race,hispanic\nCook,Other,{race},{hispanic}\n".encode()
    assert read_dataset(data).records[0].groups.get("race") == group


def test_files_are_found_beside_the_table(tmp_path):
    (tmp_path / "cvs").mkdir()
    (tmp_path / "cvs/a.txt").write_text("Cook")
    (tmp_path / "labels.csv").write_text("file,label\n.\\cvs\\a.txt,Other\n")
    assert found(tmp_path / "labels.csv") == found(tmp_path) == [("Cook", ["Other"])]


def test_a_zip_of_label_folders_ignores_what_macos_adds():
    files = {"all/IT/a.txt": "Coder", "all/Law/old/b.txt": "Judge", "all/Law/.DS_Store": ""}
    data = zipped(files | {"__MACOSX/all/IT/._a.txt": ""})
    assert found(data) == [("Coder", ["IT"]), ("Judge", ["Law"])]


def test_a_zip_with_a_folder_for_each_cv_is_read_as_the_folder_is(tmp_path):
    files = {f"{label}/{n}/cv.txt": f"{label} {n}" for label in ("IT", "Law") for n in (1, 10, 2)}
    for name, text in (files := files | {"IT/.old/cv.txt": "", "notes.txt": ""}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    expected = [(text, text.split()[:1]) for text in files.values() if text]
    assert found(zipped(files)) == found(tmp_path) == expected


def test_an_unused_column_is_named_and_can_be_a_group():
    data = b"text,label,Caste\nCook,Other,A\n"
    assert "'Caste'" in read_dataset(data).notes[0]
    assert read_dataset(data, ["caste"]).records[0].groups == {"caste": "A"}


@pytest.mark.parametrize(
    ("labels", "own", "domains"),
    [
        (["it", "Health care, LAW", "N/A"], [], list(DOMAINS)),
        (["IT", "Food, drink", "food,  DRINK"], [], ["Food, drink", "IT"]),
        (["it", "law"], ["Law, IT"], ["Law", "IT"]),
    ],
)
def test_the_labels_choose_the_domains(labels, own, domains):
    assert resolve([Record("", "", [label]) for label in labels], own)[1] == domains


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"text": "Cook", "label": "Other"}\n{"text": ', "Line 2 is not valid JSON"),
        (b'{"text": "Cook"}', "No line has a field named 'label'"),
        (b'{"text": "Cook", "domain": "IT", "category": "Law"}', "could each be the label"),
        (b"text,label\n", "no rows"),
        (b"text,label\nCook,Cellar\n", "Line 2: the label is none of the domains"),
        (b"text,label\n" + b"Cook,IT\n" * (MAX_CVS + 1), "more than 20,000"),
        (b"PK\x03\x04 cut off", "damaged"),
        (zipped({"a.txt": "Cook", "b.txt": "Judge"}), "one folder for each domain"),
    ],
    ids=range(8),
)
def test_unusable_data_is_refused_with_its_cause(data, cause):
    with pytest.raises(UserError, match=cause):
        found(data, ["IT", "Other"])


def test_only_a_model_learned_anew_needs_every_domain():
    labels = [["IT"]] * 9 + [["Finanse"]]
    check_enough(labels, ["IT", "Finanse"], anew=False)
    with pytest.raises(UserError, match=r"Too few: Finanse \(1\)"):
        check_enough(labels, ["IT", "Finanse"], anew=True)

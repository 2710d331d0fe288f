import csv
import io
import zipfile
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from evenhand import spreadsheet
from evenhand.spreadsheet import SpreadsheetError, read_sheet, write_csv

COLUMNS = {"name": ["name", "skill", "label"], "level": ["level", "grade"]}
EXPECTED = {"name": ["Café", "Straße"], "level": ["1", "2"]}


def read(data, **options):
    return read_sheet(data, COLUMNS, required=["name"], **options)


def workbook(hidden=(), **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_any_encoding_separator_and_line_end(encoding, separator, newline):
    text = "name,level\nCafé,1\nStraße,2\n".replace(",", separator).replace("\n", newline)
    assert read(text.encode(encoding)).columns == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "Skills, by level; 2026\n\n;;\nSKILL ;Grade (1-5)\nCafé;1\n;\nStraße;2\n\n",
        'Name\n"All" skills\nname,level\nCafé,1\nStraße,2',
        "sep=;\nlevel;x;Label\n1;;Café\n2;;Straße",
        'name, level\n "Café", 1,,\nname, level\nStraße,2\nTotal,3',
        "skill,name,level\nx,Café,1\ny,Straße,2",
    ],
)
def test_untidy_files_read_like_a_clean_one(text):
    assert read(text.encode()).columns == EXPECTED


def test_a_remark_in_a_heading_does_not_hide_the_separator():
    assert read(b"Name (required);notes\na;b").columns == {"name": ["a"]}


def test_lines_are_the_files_own():
    sheet = read(b'Title\n\nname,level\n"a\nb",1\n\nc\n')
    assert list(sheet.records()) == [
        (4, {"name": "a\nb", "level": "1"}),
        (7, {"name": "c", "level": ""}),
    ]


def test_the_table_is_found_among_sheets():
    table = [
        ["Export"],
        [],
        [None, "Skill", "Grade"],
        [None, "a", 1.0],
        [None, "b", date(2026, 1, 2)],
    ]
    data = workbook(hidden=["Old"], Notes=[["Read me"]], Old=table, Data=table)
    assert read(data).columns == {"name": ["a", "b"], "level": ["1", "2026-01-02"]}


def test_two_sheets_with_the_table_need_a_choice():
    data = workbook(A=[["name"], ["a"]], B=[["name"], ["b"]])
    with pytest.raises(SpreadsheetError, match="'A' or 'B'"):
        read(data)
    with pytest.raises(SpreadsheetError, match="no sheet 'C'"):
        read(data, sheet="C")
    assert read(data, sheet="b").columns == {"name": ["b"]}


def test_a_workbook_that_understates_its_size_is_read_whole():
    source = zipfile.ZipFile(io.BytesIO(workbook(A=[["name"], ["a"], ["b"]])))
    altered = io.BytesIO()
    with zipfile.ZipFile(altered, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b'ref="A1:A3"', b'ref="A1:A2"'))
    assert read(altered.getvalue()).columns == {"name": ["a", "b"]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"x,level\n1,2", "No column headed 'name'.*Line 1 has 'x', 'level'"),
        (b"skill,label\na,b", "'skill' or 'label' could each be the name"),
        (b"name,level\na,1\nb,2,5", "Line 3 has 3 cells"),
        (b'name,level\na,1\n"b,2\nc,3', "Line 3: a quotation mark"),
        (b"\xd0\xcf\x11\xe0rest", "old .xls"),
        (b"PK\x03\x04rest", "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a CSV"),
    ],
)
def test_refusals_name_the_cause(data, message):
    with pytest.raises(SpreadsheetError, match=message):
        read(data)


def test_a_file_without_a_header_is_not_quoted():
    with pytest.raises(SpreadsheetError) as refusal:
        read(b"Jane Example,1\n")
    assert "Jane" not in str(refusal.value)


def test_limits(monkeypatch):
    with pytest.raises(SpreadsheetError, match="more than 2 rows"):
        read(b"name\na\nb\nc", max_rows=2)
    monkeypatch.setattr(spreadsheet, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(SpreadsheetError, match="unpacks"):
        read(workbook(A=[["name"]]))
    monkeypatch.setattr(spreadsheet, "MAX_BYTES", 3)
    with pytest.raises(SpreadsheetError, match="larger"):
        read(b"name")


def test_text_never_becomes_a_formula():
    written = write_csv(["=h"], [["=1+1"], [" @SUM(A1)"], ["-x"], ["\t+1"], [-2.5], ["a-b"]])
    cells = [row[0] for row in csv.reader(io.StringIO(written.decode("utf-8-sig")))]
    assert cells == ["'=h", "'=1+1", "' @SUM(A1)", "'-x", "'\t+1", "-2.5", "a-b"]


@given(st.lists(st.text("ab=+-@'\";,\n\t é東", max_size=8).map(str.strip), min_size=1))
def test_what_is_written_reads_back(names):
    written = write_csv(["name", "level"], [[name, 1] for name in names])
    assert read(written).columns["name"] == names


@given(st.text(st.characters(categories=["L"]), min_size=1, max_size=6))
def test_utf8_is_never_taken_for_another_encoding(name):
    assert read(f"name,level\nx{name},1".encode()).columns["name"] == [f"x{name}"]


@given(st.binary(max_size=60))
def test_any_bytes_give_a_table_or_a_refusal(tail):
    try:
        sheet = read(b"name,level\n" + tail)
    except SpreadsheetError as error:
        assert str(error).endswith(".")
    else:
        assert len(sheet.columns["name"]) == len(sheet.lines)


def test_record_that_holds_a_headings_word_is_not_the_header():
    columns = {"name": ["name", "skill"], "aliases": ["aliases"], "kind": ["kind"]}
    with pytest.raises(SpreadsheetError, match=r"No column headed 'name'.*Line 1 has"):
        read_sheet(b"aliases,kind\n,skill\nTIG,skill\n", columns, required=["name"])

import re
from itertools import zip_longest
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from evenhand.pipeline.read import MAX_BYTES, limits, read
from evenhand.pipeline.review import NeedsReview

FILES = Path(__file__).parent / "files"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(512, b"\0")
TEXT = "Zoë Müller\n\nIngénieure à Genève, équipe qualité\t2019 – 2023\n• Responsable des études"


def reason(data):
    with pytest.raises(NeedsReview) as caught:
        read(data)
    return caught.value.reason


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_text_as_editors_save_it(encoding):
    assert read(TEXT.replace("\n", "\r\n").encode(encoding)).text == TEXT


def test_utf8_is_read_as_such_however_odd_its_characters():
    assert read("Ran the kitchenÂ\xa0\n".encode()).text == "Ran the kitchen"


def test_markdown_and_columns_made_of_spaces():
    document = read(b"# Robin\n\n\n=====\n**Nurse**      2019 - 2023\n* Ran the ward at night")
    assert document.text == "Robin\n\nNurse\t2019 - 2023\n• Ran the ward at night"
    assert document.lines[0].size > 1.5


@pytest.mark.parametrize(
    "beside",
    [
        lambda left, right: f"{left:30}{right}",
        lambda left, right: f"{left:19}{right}",
        lambda left, right: f"{left:18}| {right}",
        lambda left, right: left + "\t" * (3 - len(left) // 8) + right,
    ],
)
def test_columns_typed_side_by_side_are_read_apart(beside):
    sidebar = ["Contact", "robin@example.com", "", "Skills", "------", "- Python", "- Kafka"]
    main = ["Experience", "Nurse, Acme      2019 - 2023", "- Ran the ward at night", ""]
    main += ["Education", "BSc Nursing"]
    rows = (beside(*row) for row in zip_longest(sidebar, main, fillvalue=""))
    assert read("\n".join(["Robin Example", "", *rows]).encode()).text == (
        "Robin Example\n\nContact\nrobin@example.com\n\nSkills\n\n• Python\n• Kafka\n\n"
        "Experience\nNurse, Acme\t2019 - 2023\n• Ran the ward at night\n\nEducation\nBSc Nursing"
    )


@pytest.mark.parametrize(
    "rows",
    [
        [("2019 - 2023", "Nurse"), ("", "Acme"), ("2015 - 2019", "Carer"), ("2014", "Porter")],
        [("Nurse, Acme", "2019 - 2023"), ("Carer", "2015 - 2019"), ("Porter", "2014")],
        [("Skills", "Triage"), ("Languages", "French"), ("Education", "BSc"), ("", "Leeds")],
        [("Name:", "Robin Example"), ("Born:", "1 May 1990"), ("Phone:", "0113 496 0000")],
        # Labels and values that could be headings.
        [("Sex", "Female"), ("Languages", "French"), ("Interests", "Research"), ("Faith", "Sikh")],
        [("Father:", "Tom Example"), ("Languages:", "FRENCH"), ("Hobbies:", "VOLUNTEERING")],
        [("Father", ": Tom Example"), ("Languages", ": FRENCH"), ("Hobbies", ": VOLUNTEERING")],
        [("Qualifications", "Experience"), ("Python", "5 years"), ("Java", "1 year")],
    ],
)
def test_typed_table_is_read_row_by_row(rows):
    rows = [("Robin Example", ""), ("", ""), *rows]
    typed = "\n".join(f"{left:20}{right}" for left, right in rows)
    assert read(typed.encode()).text.splitlines() == ["\t".join(row).strip() for row in rows]


FORM = {"Father": "Tom Example", "Languages": "French", "Hobbies": "Volunteering", "Passport": ""}
FORM |= {"Strengths": "Leadership", "Experience": "5 years", "Interests": "Research"}


@given(
    labels=st.lists(st.sampled_from(list(FORM)), min_size=3, unique=True),
    row=st.sampled_from(["{:20}{}", "{:20}:   {}", "- {:20}-  {}", "{:20}|  {}", "{}\t\t\t{}"]),
    between=st.sampled_from(["\n", "\n\n"]),
    case=st.sampled_from([str, str.upper]),
)
def test_a_forms_values_stay_beside_their_labels(labels, row, between, case):
    rows = [row.format(label, case(FORM[label])) for label in labels]
    typed = between.join(["PERSONAL DETAILS", *rows, "", "DECLARATION", "Date:       Signature"])
    assert re.findall(r"\w+", read(typed.encode()).text) == re.findall(r"\w+", typed)


@pytest.mark.parametrize("bullet", ["-", "\uf0b7", "â€¢", "Ø", "1."])
def test_bullets_before_a_tab_are_no_column(bullet):
    typed = ["EXPERIENCE", "Nurse\tAcme\t2019 - 2023", "#\tRan the ward", "#\tTraining"]
    typed += ["Carer\tFoo\t2015 - 2019", "#\tCooked", "", "SKILLS", "#\tTriage", "#\tResearch"]
    lines = read("\n".join(typed).replace("#", bullet).encode()).text.splitlines()
    assert [line.split()[-1:] for line in lines] == [line.split()[-1:] for line in typed]


def test_text_flattened_to_long_lines_keeps_its_order():
    lines = ["Skills      Education      " + "Ran the ward    " * 30, "Python      BSc"] * 2
    assert read("\n".join(lines).encode()).text.split() == " ".join(lines).split()


def test_text_saved_from_a_terminal():
    assert read(b"\x1b[32mBuilt payment services in Python\x1b[0m").text.endswith("in Python")


def test_text_that_mentions_tags_is_not_html():
    assert read(b"Robin\nKnows <div> and <table> layouts").text.endswith("<table> layouts")


def test_blank(sheet, saved):
    page = sheet()
    page.showPage()
    white = saved(Image.new("L", (600, 800), 255))
    for data in (b"", b" \n\n", page.data(), white, b"<html><body></body></html>"):
        assert reason(data) == "blank"


def test_damaged(sheet, zipped, saved):
    word = zipped({"word/document.xml": "<document><p>"})
    for data in (sheet().cv().data()[:300], word, word[:40], saved(sheet().cv().image())[:900]):
        assert reason(data) == "damaged"


def test_password(sheet, zipped):
    manifest = "<manifest><encryption-data/></manifest>"
    odt = zipped({"content.xml": "x", "META-INF/manifest.xml": manifest})
    word = OLE + "EncryptedPackage".encode("utf-16-le")
    for data in (sheet(encrypt="secret").cv().data(), odt, word):
        assert reason(data) == "password_protected"


def test_pdf_that_only_forbids_copying_is_read(sheet):
    from reportlab.lib.pdfencrypt import StandardEncryption

    locked = sheet(encrypt=StandardEncryption("", "owner", canCopy=0)).cv()
    assert read(locked.data()).text.startswith("Robin Example")


def test_unsupported(zipped):
    for data in (zipped({"xl/workbook.xml": "<a/>"}), bytes(range(256)) * 9):
        assert reason(data) == "unsupported_format"


def test_old_word_file_without_a_converter_says_how_to_save_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(NeedsReview, match=r"save it as \.docx") as caught:
        read(OLE + "WordDocument".encode("utf-16-le"))
    assert caught.value.reason == "legacy_doc"


def test_limits(sheet, zipped, saved):
    long = sheet()
    for _ in range(limits.MAX_PAGES + 1):
        long.showPage()
    for data in (
        b"a" * (MAX_BYTES + 1),
        b"word " * limits.MAX_CHARACTERS,
        long.data(),
        zipped({"word/document.xml": b" " * (limits.MAX_MARKUP_BYTES + 1)}),
        saved(Image.new("1", (12_000, 12_000))),
    ):
        assert reason(data) == "too_large"


def test_xml_entities_are_not_expanded(zipped, tmp_path):
    (tmp_path / "private").write_text("Private")
    entity = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    word = zipped({"word/document.xml": entity + "<d><p><r><t>Nurse&e;</t></r></p></d>"})
    assert read(word).text == "Nurse"


def test_rules_times_elements_are_limited():
    page = b"<html><style>" + b"p{color:red}" * 1000 + b"</style>" + b"<p>a</p>" * 1100
    with pytest.raises(NeedsReview, match="style rules"):
        read(page)


def test_polish_text_in_windows_1250():
    text = "Doświadczenie\nGłówna księgowa, Łódź"
    assert read(text.encode("cp1250")).text == text


def test_soft_hyphen_at_the_end_of_a_text_line_joins_the_word():
    assert read("Ran the infra\xad\r\nstructure".encode()).text == "Ran the infrastructure"


def test_latex_source_goes_to_review():
    source = (FILES / "latex-source-name.tex").read_bytes()
    fragment = source.partition(b"\\makecvtitle")[2]
    assert reason(source) == reason(fragment) == "unsupported_format"
    assert "documentclass" in read(b"Skills\nLaTeX, with a custom \\documentclass{cv}").text


def test_avif_and_heic(sheet, job, saved):
    for data in saved(sheet().cv().image(), "AVIF", speed=10), (FILES / "scan.heic").read_bytes():
        assert job[0] in read(data).text
        assert reason(data[: len(data) // 2]) == "damaged"


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ('b::after{content:" – "}', "2019 – 2023"),
        ('i:before{content:"\\a0\\2013\\a0"}', "2019 – 2023"),
        ('p{--dash:" to "} b::after{content:var(--dash)}', "2019 to 2023"),
        ('i::before{content:" " attr(data-month) " " / "Alternative"}', "2019 May 2023"),
        ('p{display:flex} p::before{content:"Dates"}', "Dates\t2019\t2023"),
        ('b::after{content:" Python ";display:none}', "20192023"),
        ('b::after{content:"-"} p b::after{content:none}', "20192023"),
    ],
)
def test_css_generated_content(rule, expected):
    html = f'<html><style>{rule}</style><p><b>2019</b><i data-month="May">2023</i></p></html>'
    assert read(html.encode()).text == expected

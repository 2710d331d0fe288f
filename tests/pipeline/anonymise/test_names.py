import re

import pytest
from anyascii import anyascii

from evenhand.pipeline.document import Document, Line


def left(parts, text):
    return set(parts.lower().split()) & set(re.findall(r"[a-z]+", anyascii(text).lower()))


@pytest.mark.parametrize(
    ("top", "parts"),
    [
        ("ORLA QUENNELL", "orla quennell"),
        ("orla quennell\nAccountant", "orla quennell"),
        ("Quennell, Orla M.", "orla quennell m"),
        ("Orla Quennell, CPA, MBA", "orla quennell"),
        ("ORLA QUENNELL RN BSN", "orla quennell"),
        ("Orla Quennell Senior Accountant", "orla quennell"),
        ("Senior Accountant - Orla Quennell", "orla quennell"),
        ("Senior Accountant\nOrla Quennell", "orla quennell"),
        ("CURRICULUM VITAE OF MRS. ORLA QUENNELL", "orla quennell mrs"),
        ("Resume: Orla Quennell", "orla quennell"),
        ("# Orla Quennell", "orla quennell"),
        ("Orla\nQuennell\nAccountant", "orla quennell"),
        ("O R L A   Q U E N N E L L", "orla quennell q u l"),
        ('Tobiah "Toby" Quennell Jr.', "tobiah toby quennell jr"),
        ("Orla Quennell (née Farrowby)", "orla quennell farrowby nee"),
        ("Wilhelmina van der Oostveen", "wilhelmina van der oostveen"),
        ("María de los Ángeles Urrutia y Zabaleta", "maria angeles urrutia zabaleta"),
        ("Siobhán O'Dwyer-MacAuliffe", "siobhan dwyer macauliffe"),
        ("Abd al-Qadir bin Thabit", "abd qadir bin thabit"),
        ("Lưu Thị Bích Ngọc", "luu thi bich ngoc"),
        ("K.S.R. Thirumalai", "thirumalai k r"),
        ("Thirumalai K V\nSAP Consultant - Brightwater", "thirumalai k v"),
        ("thirumalai ks\nSenior Analyst", "thirumalai ks"),
        ("Md. Tanvir Sarkar", "md tanvir sarkar"),
        ("Sukarsih\n+62 812 3456 7890", "sukarsih"),
        ("Ярослава Кривенко", "yaroslava krivenko"),
        ("欧阳明月", "ouyangmingyue"),
        ("Mingyue Ouyang\n欧阳明月", "mingyue ouyang ouyangmingyue"),
        ("सुचित्रा देशमुख", "sucitra desmukh"),
        ("Grace Baker\nAccountant", "grace baker"),
        ("HUNTER GREEN\nAccountant", "hunter green"),
        ("May Field\nmay.field@example.com", "may field"),
        ("Willa Page\n555-010-2233", "willa page"),
        ("Accountant\n12 Mill Road, Leeds\n0113 496 0000\nOrla Quennell", "orla quennell"),
        ("Orla Quennell 12 Mill Road Leeds LS1 4AB 0113 496 0000", "orla quennell mill"),
        ("Orla Quennell Email: oq@example.com", "orla quennell"),
        ("Orla Quennell Mobile: 0113 496 0000", "orla quennell"),
        ("Orla Quennell, London", "orla quennell london"),
        ("NAME :- ORLA QUENNELL", "orla quennell"),
        ("Name\nOrla Quennell", "orla quennell"),
        ("First name: Orla\nSurname: Quennell", "orla quennell"),
        ("Hello, I'm Orla Quennell and I love ledgers.", "orla quennell"),
        ("Orla Quennell is an accountant who enjoys month end.", "orla quennell"),
        (
            "Details\nName\nGender\nNationality\n: Orla Quennell\n: Female\n: Irish",
            "orla quennell irish",
        ),
        ("Ярослава Кривенко\nKryvenko - Page 1", "yaroslava krivenko kryvenko"),
        ("Orla Quennell Baker Senior Accountant", "orla quennell"),
        ("O. J. Baker Senior Accountant\nojbaker@example.com", "o j baker"),
        ("Orla Quennell/Accountant", "orla quennell"),
        ("Quennell, Orla—ACCOUNTANT", "orla quennell"),
        ("Quennell, Orla CV", "orla quennell"),
        ("Orla Quennell - Profile", "orla quennell"),
        ("Orla Quennell (Mrs.)", "orla quennell mrs"),
        ("Orla Quennell Middle School Teacher", "orla quennell"),
        ("1. Name of the Applicant : Orla Quennell", "orla quennell"),
        (
            "Name\tDate of birth\tNationality\nOrla Quennell\t3 May 1980\tIrish",
            "orla quennell irish",
        ),
        ("Accountant\nHi! I'm Orla, and I like ledgers.", "orla"),
        ("Sukarsih\nAccountant", "sukarsih"),
        ("Page 1 of 2\nConfidential\nOrla Quennell", "orla quennell"),
        ("Objective\nTo work in audit.\nName: Orla Quennell", "orla quennell"),
    ],
)
def test_name_goes_in_any_form(blind, cv, top, parts):
    text = blind(cv(top))
    assert not left(parts, text), text
    assert text.endswith(cv("")), text


@pytest.mark.parametrize(
    "line",
    [
        "Quennell - Page 2",
        "Orla_Quennell_CV.pdf",
        "Quennell, O. (2020). Ledgers at scale.",
        "Colleagues say Orla's reports are clear.",
        "Founder of Quennell Consulting",
        "Award given to Orla\nQuennell for service",
        "User name orlaquennell92 on the audit forum",
        "Code at github.com/oquennell/ledger",
        "I, ORLA QUENNELL, hereby declare that the above is true.",
        "Profile at indeed.com/r/Orla-\n\nQuennell/4be1f09c77ad0c21",
    ],
)
def test_name_goes_where_it_recurs(blind, cv, line):
    assert not re.search("orla|quennell", blind(cv(work=line)), re.IGNORECASE)


def test_name_that_is_only_signed(blind, cv):
    text = blind(cv("Accountant", end="Place: Pune\nDate:\t(Thirumalai Venkataraghavan)"))
    assert not left("thirumalai venkataraghavan pune", text)


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("Ruby Chase", "Built Ruby on Rails services at Chase. Skills: Python, Ruby, Go"),
        ("Grace Baker", "Head Baker who trained each new baker; tracked the grace period"),
        ("May Quennell", "Auditor, Oakum Ltd, May 2011 - May 2013"),
        ("Mark Price", "Mark items down and set the price; Price analysis"),
        ("Franz Kafka", "Streamed events through Kafka and Jenkins"),
        ("Orla Johnson", "Analyst at Johnson & Johnson"),
        ("Orla Washington", "Studied at the University of Washington"),
        ("Quang Do", "Do the daily close and do it well"),
        ("Orla Ma", "MA in Economics, Boston, MA"),
    ],
)
def test_name_stays_where_it_is_job_content(blind, cv, name, line):
    assert blind(cv(name, work=line)) == cv("[NAME]", work=line)


@pytest.mark.parametrize(
    "top", ["Head Baker", "CONTENT STRATEGIST", "Hadoop Developer", "Sous Chef", "Kafka | Django"]
)
def test_headline_is_not_taken_for_a_missing_name(anonymiser, cv, top):
    result = anonymiser.anonymise(Document.from_text(cv(top)))
    assert (result.text, result.identity.name) == (cv(top), None)
    assert result.flags == ["name_not_found"]


def test_large_type_finds_a_name_after_a_sidebar(anonymiser, cv):
    lines = [Line(text) for text in cv("").splitlines()]
    lines[9:9] = [Line("Summer", size=2.4), Line("Okonedo", size=2.4), Line("Auditor", size=1.3)]
    result = anonymiser.anonymise(Document(tuple(lines)))
    assert result.identity.name == "Summer Okonedo"
    assert "[NAME]\n[NAME]\nAuditor" in result.text


def test_name_on_a_plain_line_of_a_second_column(blind, cv):
    text = blind(cv("", work="Zbigniew Okonedo\nAuditor\nLeeds, UK\nzo@example.com"))
    assert "[NAME]\nAuditor\n[ADDRESS]\n[EMAIL]" in text


def test_misread_name_goes_from_a_scan(anonymiser, cv):
    lines = Document.from_text(cv(work="Orla Quenneil - Page 2")).lines
    assert "Quenn" not in anonymiser.anonymise(Document(lines, frozenset({"ocr"}))).text


def test_hint_finds_a_name_that_nothing_else_shows(blind, cv):
    text = cv("Accountant", work="Ask for Sunny Day at reception")
    assert "Sunny Day" in blind(text)
    assert "Ask for [NAME] at" in blind(text, "Day, Sunny")


@pytest.mark.parametrize("hint", ["", "N/A", "Candidate 4411", "Senior Accountant", "(.*["])
def test_wrong_hint_does_no_harm(blind, cv, hint):
    assert blind(cv(), hint) == blind(cv())


def test_referees_supervisors_and_co_authors_go(blind, cv):
    work = (
        "Reported to Ingrid Halvorsen, CFO.\nSupervisor: Tom Okonedo\nAssisted Dr. Wexcombe daily"
    )
    end = (
        "Publications\nOrla Quennell, Priyamvada Raghunath and Ivo Brandvold\n"
        "References\n1. Hazel Wood (Finance Director), Harbour Freight, 0113 496 0000\n"
        "Mr. Ade Fashola\nAudit Partner"
    )
    text = blind(cv(work=work, end=end))
    names = (
        "ingrid halvorsen tom okonedo wexcombe priyamvada raghunath ivo brandvold hazel wood ade "
        "fashola"
    )
    assert not left(names, text), text
    assert "CFO" in text and "Audit Partner" in text


def test_a_title_that_follows_the_name_stays_whole(blind, cv):
    assert blind(cv("Orla Quennell INDEPENDENT CONSULTANT")) == cv("[NAME] INDEPENDENT CONSULTANT")


def test_a_trade_that_opens_a_sentence_is_no_name(blind):
    text = "CHEF\nSummary\nLine Cook with 2 years of experience in high-pressure kitchens."
    assert blind(text) == text


@pytest.mark.parametrize("top", ["", "Roberta Quennell\n"])
def test_a_name_that_only_a_sentence_shows_goes(blind, top):
    text = blind(f"{top}Summary\nShe is an auditor and has a CPA. Bobbie joined KPMG in May.")
    assert text.endswith("They are an auditor and have a CPA. [NAME] joined KPMG in May.")


@pytest.mark.parametrize("top", ["orla quennell", "Accountant\nORLA QUENNELL", "Quennell, Georgia"])
def test_a_signature_does_not_hide_the_full_name(blind, cv, top):
    given = "Georgia" if "," in top else "Orla"
    end = f"I, {given} Quennell, confirm that these details are accurate.\nSignature: O. Quennell"
    text = blind(cv(top, end=end))
    assert not left("orla georgia quennell confirm", text), text


def test_a_surname_goes_with_its_apostrophe(blind, cv):
    text = blind(cv("Orla O'Quennell", work="O'QUENNELL, Orla (continued)"))
    assert text == cv("[NAME]", work="[NAME] (continued)")


def test_a_name_announced_in_capitals_goes(blind, cv):
    assert "TOBIAH" not in blind(cv(end="MY NAME IS TOBIAH FARROWBY"))


@pytest.mark.parametrize("word", ["curriculum", "resume"])
def test_a_duty_with_a_word_of_page_footers_holds_no_name(blind, cv, word):
    duty = f"Developed Kumon {word} lessons in several versions for young learners."
    assert duty in blind(cv(work=duty))

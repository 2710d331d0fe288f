import re
from datetime import date

import pytest

from evenhand.pipeline.document import Document, Line
from evenhand.pipeline.profile import build_profile

SCHOOLS = [
    "Howard",
    "Spelman",
    "Wellesley",
    "Bethune-Cookman",
    "Sarah Lawrence",
    "Johns Hopkins",
    "Jawaharlal Nehru",
    "Washington",
    "Anderson",
    "Excelsior",
    "Texas Christian",
]
FORMS = {
    "BA {}": "bachelor",
    "BA, {}": "bachelor",
    "B.A. {}": "bachelor",
    "• B. S. {}": "bachelor",
    "BSc {} University": "bachelor",
    "BA History, {}": "bachelor",
    "Bachelors, {}": "bachelor",
    "MA - {}": "master",
    "MS {}": "master",
    "MEng {}": "master",
    "MBA, {}, 2013": "master",
    "PhD ({})": "doctorate",
}
SCHOOL_FIRST = {"{}, B.A.": "bachelor", "{} MBA": "master", "{} - MSc": "master"}
WORK = (
    "Experience\nSenior Accountant, Brightwater Foods\tJan 2019 - Present\n"
    "• Prepared the monthly management accounts for four sites.\n"
)
SKILLS = "Skills\nExcel, SAP, IFRS, budgeting\n"
NAMED = "Orla Quennell\noq@example.com\n"
IN_SECTION = {
    "last": f"{NAMED}{WORK}{SKILLS}Education\n{{}}",
    "last, no name": f"{WORK}{SKILLS}Education\n{{}}",
    "middle, no name": f"a1@example.com\n{WORK}Education\n{{}}\n{SKILLS}",
    "top, no name": f"Education\n{{}}\n{WORK}{SKILLS}",
    "above contacts": f"Orla Quennell\n{WORK}{SKILLS}Education\n{{}}\n555-010-2233",
}
ELSEWHERE = {
    "under the name": f"Orla Quennell\n{{}}\noq@example.com\n{WORK}{SKILLS}",
    "no heading": f"{NAMED}{WORK}{SKILLS}{{}}",
    "no heading, no name": f"Accountant\n{WORK}{SKILLS}{{}}",
}
PLACES = IN_SECTION | ELSEWHERE


def level_of(text):
    return build_profile(text, date(2025, 6, 15)).education_level


@pytest.mark.parametrize(
    ("form", "place"),
    [(form, place) for form in FORMS for place in PLACES]
    + [(form, place) for form in SCHOOL_FIRST for place in IN_SECTION],
)
def test_a_degree_is_the_same_whatever_the_school(blind, form, place):
    for school in SCHOOLS:
        text = blind(PLACES[place].format(entry := form.format(school)))
        # The school may be masked, as a name or a town.
        assert re.sub(r"[ ,(-]*\{\}.*", "", form) in text
        assert level_of(text) == (FORMS | SCHOOL_FIRST)[form], entry


@pytest.mark.parametrize("place", ELSEWHERE)
@pytest.mark.parametrize("form", [*SCHOOL_FIRST, "BA, {}, Georgia, USA"])
def test_a_degree_outlasts_a_school_that_may_be_a_name_or_a_home(blind, form, place):
    levels = {level_of(blind(PLACES[place].format(form.format(school)))) for school in SCHOOLS}
    assert levels == {SCHOOL_FIRST.get(form, "bachelor")}


@pytest.mark.parametrize(
    "entry",
    [
        "BMus Howard",
        "Howard, B.A., Emory, M.A.",
        "MA Howard\nBA Fisk",
    ],
)
def test_other_entries_stay(blind, entry):
    assert blind(IN_SECTION["last"].format(entry)).endswith(entry)


@pytest.mark.parametrize("name", ["Jane Howard", "Brian Howard", "Mary Spelman", "Wei Ma"])
@pytest.mark.parametrize("form", ["BA {}", "B.A. {}", "MBA {}", "MS {}", "MA, {}"])
def test_a_degree_outlasts_a_school_of_the_candidates_own_name(blind, name, form):
    levels = {
        level_of(blind(f"{name}\n{WORK}Education\n{form.format(school)}"))
        for school in ("Howard", "Spelman", "Elm University")
    }
    assert levels == {"bachelor" if form[0] == "B" else "master"}


@pytest.mark.parametrize(
    ("top", "masked"),
    [
        ("Jane Howard, BA", "[NAME], BA"),
        ("MA Howard", "[NAME]"),
        ("B.A. Howard", "[NAME]"),
        ("BA, Amadou", "[NAME]"),
        ("Amadou BA", "[NAME]"),
        ("MD TANVIR SARKAR", "[NAME]"),
        ("Chidi Mba", "[NAME]"),
        ("MSc Anna Kowalska", "MSc [NAME]"),
        ("Accountant\nMA Howard", "Accountant\n[NAME]"),
        ("Curriculum Vitae\nAccountant\nChinedu MBA", "Curriculum Vitae\nAccountant\n[NAME]"),
        ("马小伟\nMA Xiaowei", "[NAME]\n[NAME]"),
    ],
)
def test_a_name_that_looks_like_a_degree_goes(blind, cv, top, masked):
    assert blind(cv(top)) == cv(masked)


@pytest.mark.parametrize(
    ("top", "signature"),
    [
        ("Accountant", "Yours sincerely,\nMA Howard"),
        ("Accountant", "Signature: B.A. Howard"),
        ("Accountant", "Date:\t(B.A. Howard)"),
        ("Accountant", "Jane Howard"),
        ("Accountant", "Place: Pune\nM.A. Howard"),
        ("Accountant", f"{SKILLS}M.A. Howard"),
        ("Accountant", "Jane Howard, BA\n555-010-2233"),
        ("mahoward@example.com", "MA Howard"),
        ("Mary Ann Howard", "M.A. Howard"),
        ("Jane Howard", "Jane Howard, BA"),
    ],
)
def test_a_signature_goes_from_under_the_degrees(blind, top, signature):
    text = blind(f"{top}\n{WORK}Education\nBS Spelman\n{signature}")
    assert "Howard" not in text
    assert "BS Spelman" in text
    assert level_of(text) == "bachelor"


@pytest.mark.parametrize("name", ["MA Howard", "Jane Howard, BA", "Jane Howard"])
def test_a_name_goes_from_between_a_sidebars_degrees_and_a_title(blind, name):
    text = blind(f"{SKILLS}Education\nBS Accounting\n{name}\nAccountant\nx1@example.com\n{WORK}")
    assert "BS Accounting\n[NAME]" in text
    assert "Howard" not in text


def test_large_type_marks_a_name_under_a_sidebars_degrees(anonymiser):
    lines = [*map(Line, ["Education", "BA Spelman"]), Line("MA Howard", size=2.4)]
    result = anonymiser.anonymise(Document((*lines, *map(Line, WORK.splitlines()))))
    assert result.text.startswith("Education\nBA Spelman\n[NAME]\n")


@pytest.mark.parametrize("home", ["Boston, MA", "MA 02139", "Towson MD", "MD, USA"])
def test_a_state_is_still_an_address(blind, cv, home):
    assert blind(cv(f"Orla Quennell\n{home}\noq@example.com")) == cv("[NAME]\n[ADDRESS]\n[EMAIL]")


@pytest.mark.parametrize(
    "home",
    [
        "M.A. Jinnah Road, Karachi",
        "MA Road, Srinagar",
        "AB Road, Indore 452001",
        "B.S. Nagar, Chennai, India",
        "BA Block, Salt Lake, Kolkata",
        "MCA Colony, Pune",
        "Masters Drive, Augusta, GA",
        "Bachelors Walk, Dublin, Ireland",
        "BA1 2QP, Bath",
        "AB T2P 1J9",
        "BE-1000 Brussels, Belgium",
        "Salvador, BA",
        "MA, Boston",
    ],
)
def test_an_address_that_opens_like_a_degree_goes(blind, cv, home):
    assert blind(cv(f"Orla Quennell\n{home}\noq@example.com")) == cv("[NAME]\n[ADDRESS]\n[EMAIL]")


@pytest.mark.parametrize("top", ["Accountant", "Orla Quennell"])
@pytest.mark.parametrize("letters", ["MBA", "B.Tech"])
def test_a_name_over_its_letters_and_contacts_goes_from_under_the_degrees(blind, top, letters):
    degree = "BSc Accounting, Leeds University, 2017"
    text = blind(f"{top}\n{WORK}Education\n{degree}\nPriya Raman\n{letters}\nx1@example.com")
    assert text.endswith(f"{degree}\n[NAME]\n{letters}\n[EMAIL]")


@pytest.mark.parametrize("divider", [", ", " | ", " - "])
def test_a_referee_with_letters_goes_from_under_the_degrees(blind, divider):
    referee = f"Priya Raman{divider}MBA\nboss@example.com"
    text = blind(f"Orla Quennell\n{WORK}Education\nBS Spelman\n{referee}")
    assert text.endswith(f"BS Spelman\n[NAME]{divider}MBA\n[EMAIL]")

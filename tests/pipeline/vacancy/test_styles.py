"""Adverts in the styles of different trades."""

import pytest

from evenhand.pipeline.vacancy import parse_advert


@pytest.fixture
def scored(linker):
    def run(text):
        found = parse_advert("Team Member", text, linker).requirements
        return [(each.kind, each.text) for each in found if each.kind != "ask_candidate"]

    return run


@pytest.mark.parametrize("heading", ["Who we're after", "You might be a fit if you:"])
def test_an_informal_heading_opens_the_requirements(scored, heading):
    text = f"The day to day\nOrder stock for the kitchen\n{heading}\n- write Go or Python"
    assert scored(text) == [("essential", "write Go or Python")]


def test_what_is_waived_is_not_required(scored):
    text = (
        "We don't care whether you have a computer science degree.\n"
        "You don't need a degree but must have 3 years of welding experience."
    )
    assert scored(text) == [("essential", "must have 3 years of welding experience.")]


@pytest.mark.parametrize(
    "rows",
    [
        "Criteria | Essential/Desirable\nQualified Teacher Status | E\nMaster's degree | D",
        "Qualified Teacher Status\tEssential\nMaster's degree\tDesirable",
        "Qualified Teacher Status (E)\nMaster's degree (D)",
    ],
)
def test_a_person_specification_grades_each_row(scored, rows):
    assert scored(f"Person Specification\n{rows}") == [
        ("essential", "Qualified Teacher Status (required)"),
        ("desirable", "Master's degree (preferred)"),
    ]


def test_semicolons_part_unlike_qualifications(scored):
    text = "Qualifications: High school diploma; completion of an apprenticeship; valid Class A CDL"
    assert scored(text)[-1] == ("essential", "valid Class A CDL")


@pytest.mark.parametrize(
    ("line", "ground"),
    [
        ("Must not have childcare responsibilities", "family status"),
        ("You are in your 20s or 30s", "age"),
        ("Retirees need not apply", "age"),
        ("Bubbly girl with a great smile", "sex"),
        ("Height at least 170 cm", "appearance"),
    ],
)
def test_unfair_wording_is_warned_of_and_not_scored(linker, scored, line, ground):
    text = f"Requirements\n- Westlaw\n- {line}"
    assert [each.ground for each in parse_advert("Paralegal", text, linker).warnings] == [ground]
    assert scored(text) == [("essential", "Westlaw")]

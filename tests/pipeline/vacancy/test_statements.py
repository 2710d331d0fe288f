"""The same advert, however it was saved, is cut into the same statements."""

import html
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.pipeline.vacancy.statements import statements

SECTIONS = {
    "Responsibilities": [
        "Prepare the monthly reports and present them to the managers of our regional offices",
        "Work with auditors on the annual accounts",
    ],
    "Qualifications": [
        "Bachelor's degree in accounting",
        "Experience with QuickBooks and PowerPoint",
        "Strong knowledge of GAAP",
        "Ability to write macros in VBA & JavaScript",
    ],
}
EXPECTED = [line for name, lines in SECTIONS.items() for line in (name, *lines)]


def laid_out(heading, item):
    return "".join(
        heading.format(name) + "".join(map(item.format, lines)) for name, lines in SECTIONS.items()
    )


BULLETS = laid_out("{}:\n", "- {}\n")
LAYOUTS = {
    "bullets": BULLETS,
    "windows": "\ufeff" + BULLETS.replace("\n", "\r\n").replace("'", "’"),
    "markdown": laid_out("\n## **{}**\n\n", "* {}\n"),
    "numbered": laid_out("{}\n", "1. {}\n"),
    "html": laid_out("<h3>{}</h3>", "<li class='a'><b>{}</b></li>").replace("&", html.escape("&")),
    "wrapped": "\n".join(textwrap.fill(line, 70) for line in BULLETS.splitlines()),
    "glued": laid_out("{}", "{}"),
    "glued bullets": laid_out("{}:", "•{}"),
    "wrong encoding": laid_out("{}:", "â€¢ {}").replace("'", "â€™"),
    "plus signs": laid_out("{}: ", "+ {}. "),
    "spaces": laid_out("{} ", "{} "),
    "sentences": laid_out("{}: ", "{}. "),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_give_the_same_statements(linker, layout):
    found = statements(LAYOUTS[layout], lambda word: bool(linker.names_in(word)))
    assert [text.rstrip(".:") for text in found] == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "Experience with Node.js, ASP.NET and eClinicalWorks",
        "A B.S. in Biology from a U.S. university, e.g. MIT",
        "An MS or Ph. D. in Chemistry",
        "1.5 years at McDonald's or PwC",
        "3-5 years of experience - ideally in retail",
    ],
)
def test_names_and_abbreviations_stay_whole(linker, text):
    assert statements(text, lambda word: bool(linker.names_in(word))) == [text]


@pytest.mark.parametrize(
    "pieces",
    [
        ["Join two data centres", "WHAT YOU WILL DO", "Support the network"],
        ["Associate's degree in Business", "Previous payables experience"],
        ["5 years in a similar role", "Experience in a hospital", "Master's degree"],
    ],
)
def test_short_lines_that_ran_together_are_parted(pieces):
    joint = " - " if pieces[0][0].isdigit() else " "
    assert statements(joint.join(pieces), lambda _: False) == pieces


@given(st.lists(st.sampled_from([*EXPECTED, " ", "\n", ". ", "•", ": ", "; "]), max_size=20))
def test_no_letter_is_lost_or_moved(pieces):
    def letters(text):
        return [char for char in text if char.isalpha()]

    text = "".join(pieces)
    assert letters("".join(statements(text, lambda _: False))) == letters(text)

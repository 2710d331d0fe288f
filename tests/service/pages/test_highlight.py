import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.service.pages.highlight import pieces


def marked(text, *evidence):
    return "".join(f"[{p.text}]" if p.covers else p.text for p in pieces(text, evidence))


@given(st.text("ab \n.", max_size=30), st.lists(st.lists(st.text("ab \n.", max_size=4))))
def test_the_pieces_are_the_text_and_cover_every_quote(text, evidence):
    cut = list(pieces(text, evidence))

    assert "".join(piece.text for piece in cut) == text
    for number, quotes in enumerate(evidence, 1):
        covered = "".join(piece.text for piece in cut if number in piece.covers)
        assert all(quote in covered for quote in quotes if quote in text)
        assert set(covered) <= set("".join(quotes))


@pytest.mark.parametrize(
    "expected",
    [
        "Excellent cook\nTools: Word, [Excel]",
        "No Excel at first\n• [Excel]",
        "Uses [Excel] daily",
        "[Excel]\nJobs\n[Excel], 2020",
    ],
)
def test_a_short_quote_is_marked_where_it_stands_alone(expected):
    assert marked(expected.replace("[", "").replace("]", ""), ["Excel"]) == expected


def test_overlapping_evidence_belongs_to_both_requirements():
    cut = pieces("Skills\nran SAP payroll", [["ran SAP"], ["SAP payroll"]])
    assert [(p.text, p.covers, p.starts, p.heading) for p in cut] == [
        ("Skills", (), (), True),
        ("\n", (), (), False),
        ("ran ", (1,), (1,), False),
        ("SAP", (1, 2), (2,), False),
        (" payroll", (2,), (), False),
    ]

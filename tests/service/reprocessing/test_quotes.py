import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.pipeline.match import Match, ScorePart
from evenhand.service.screenings.quotes import update_quotes

TEXT = "Experience\n- Led the month-end close at [SCHOOL].\n- Built Excel models."
SENTENCES = st.lists(st.sampled_from(["a", "A", "b.", "b", "c,", "[NAME]"]), max_size=12).map(
    " ".join
)


def get_updated_quotes(quote, text):
    part = ScorePart(name="skills", points=1, out_of=1, evidence=[quote])
    match = Match(score=1, band="weak", parts=[part], requirements=[], flags=[])
    return update_quotes(match, text).parts[0].evidence


@pytest.mark.parametrize(
    ("quote", "expected"),
    [
        ("While pregnant, led the month-end close", ["Led the month-end close"]),
        ("Built Excel models, as a dad.", ["Built Excel models."]),
        ("close at Northmoor University. - Built", ["close at [SCHOOL].\n- Built"]),
        ("A practising Catholic.", []),
    ],
)
def test_quote_follows_the_current_text(quote, expected):
    assert get_updated_quotes(quote, TEXT) == expected


@given(SENTENCES, SENTENCES)
def test_every_quote_is_a_substring_of_the_current_text(quote, text):
    assert all(updated in text for updated in get_updated_quotes(quote, text))

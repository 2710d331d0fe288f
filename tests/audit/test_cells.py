import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.audit.cells import Column, scores


def read(*texts):
    return scores(Column("score", list(texts), list(range(len(texts))))).tolist()


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1), st.sampled_from(["", ".", " ", "'"]))
def test_any_way_of_writing_numbers_gives_the_same_scores(cents, thousands):
    numbers = [cent / 100 for cent in cents]
    english = [f"{number:,.2f}" for number in numbers]
    continental = [text.translate({ord(","): thousands, ord("."): ","}) for text in english]
    assert read(*english) == read(*continental) == read(*map(str, numbers)) == numbers


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1.234", "0.125", "80"], [1.234, 0.125, 80]),
        (["1.234", "7,5"], [1234, 7.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["72,125", "8,500"], [72.125, 8.5]),
        (["85 %", "7,5%"], [85, 7.5]),
        (["1e-3", "−2"], [0.001, -2]),
    ],
)
def test_the_rest_of_the_column_shows_what_a_mark_means(texts, numbers):
    assert read(*texts) == numbers

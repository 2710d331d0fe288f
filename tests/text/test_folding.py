import re

from anyascii import anyascii
from hypothesis import given
from hypothesis import strategies as st

from evenhand.text.folding import aligned_fold, fold, tokens_in, words_in


def test_words_lose_case_accents_and_script():
    assert words_in("Straße 12b, Кривенко’s") == ["strasse", "b", "krivenko", "s"]
    assert tokens_in("ISO9001:2015 für") == ["iso9001", "2015", "fur"]
    assert aligned_fold("Maß – März\u200b") == "mas - marz "


@given(st.text())
def test_any_text_folds_as_anyascii_spells_it(text):
    assert fold(text) == anyascii(text).lower()
    assert words_in(text) == re.findall("[a-z]+", fold(text))
    assert len(aligned_fold(text)) == len(text)

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.inference.labels import LINE_KINDS, SPAN_LABELS


def find_texts(tagger, text, label):
    return [text[span.start : span.end] for span in tagger.tag(text).find_spans(label)]


def test_spans_keep_their_offsets_across_tabs_and_accents(tagger):
    line = "03/2019 – heute\tPflegefachkraft\tKlinikum Süd GmbH"
    assert find_texts(tagger, line, "title") == ["Pflegefachkraft"]
    assert find_texts(tagger, line, "employer") == ["Klinikum Süd GmbH"]


@pytest.mark.parametrize(
    "heading", ["Work Experience", "Expérience professionnelle", "WERKERVARING"]
)
def test_heading_is_classified(tagger, heading):
    probabilities = tagger.tag(heading).line_probabilities
    assert max(probabilities, key=probabilities.get) == "heading:work"


def test_text_longer_than_one_window_is_tagged_to_its_end(tagger):
    text = "Reconciled the accounts, " * 40 + "and ran the payroll during my second pregnancy"
    assert find_texts(tagger, text, "disclosure")[-1].endswith("pregnancy")


@given(st.text(max_size=300))
def test_any_text_gives_probabilities_and_spans_inside_it(tagger, text):
    tagged = tagger.tag(text)
    assert tuple(tagged.line_probabilities) == LINE_KINDS
    assert sum(tagged.line_probabilities.values()) == pytest.approx(1, abs=1e-4)
    for label in SPAN_LABELS:
        assert all(0 <= s.start < s.end <= len(text) for s in tagged.find_spans(label, 0.01))

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.inference.tagger import Span
from evenhand.pipeline.anonymise.spans import (
    ADDRESS,
    DELETION,
    EMAIL,
    NAME,
    PERSONAL,
    render_spans,
    resolve_spans,
)

TEXT = "Ran the payroll,\n• An audit. Kept\n\nthe books: all, of them."
OFFSETS = st.integers(0, len(TEXT))
LABELS = st.sampled_from([ADDRESS, DELETION, EMAIL, NAME, PERSONAL])
SPANS = st.lists(st.builds(Span, OFFSETS, OFFSETS, LABELS), max_size=8)


def list_offsets(spans):
    return {offset for span in spans for offset in range(span.start, span.end)}


@given(SPANS)
def test_resolved_spans_are_disjoint_and_cover_the_input(spans):
    resolved = resolve_spans(TEXT, spans)
    assert all(first.end <= second.start for first, second in pairwise(resolved))
    assert list_offsets(spans) <= list_offsets(resolved)
    assert resolve_spans(TEXT, spans[::-1]) == resolved


@given(SPANS)
def test_rendering_keeps_the_line_count(spans):
    assert len(render_spans(TEXT, resolve_spans(TEXT, spans), "en")) == TEXT.count("\n") + 1


def test_a_span_absorbs_the_spans_inside_it():
    spans = [Span(4, 7, NAME), Span(0, 15, PERSONAL), Span(12, 20, EMAIL)]
    assert resolve_spans(TEXT, spans) == [Span(0, 12, PERSONAL), Span(12, 20, EMAIL)]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("• <As a parent, >planned the rota.", "• Planned the rota."),
        ("Ran payroll< during my\nleave>.\nNext", "Ran payroll.\n\nNext"),
        ("Ran payroll< during my\nleave> for four sites.", "Ran payroll\nfor four sites."),
        ("One. <Two.> Three.", "One. Three."),
        ("• <Parish choir>\n• Chess", "\n• Chess"),
        ("Interests: <Parish choir>", ""),
        ("I am a <married >engineer.", "I am an engineer."),
    ],
)
def test_a_deletion_leaves_well_formed_text(marked, expected):
    span = Span(marked.index("<"), marked.index(">") - 1, DELETION)
    text = marked.replace("<", "").replace(">", "")
    assert "\n".join(render_spans(text, [span], "en")) == expected

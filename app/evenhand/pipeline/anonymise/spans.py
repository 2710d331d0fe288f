"""Resolves overlaps between the recognisers' spans, and renders the anonymised text."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from operator import attrgetter

from evenhand.inference.tagger import Span

# Rendered as nothing: a placeholder in a sentence would show that it had a disclosure.
DELETION = "DELETION"
# The other labels are rendered in square brackets.
CAREER_BREAK = "CAREER BREAK"
EMAIL = "EMAIL"
LINK = "LINK"
ID = "ID"
PHONE = "PHONE"
PERSONAL = "PERSONAL"
NAME = "NAME"
ADDRESS = "ADDRESS"
_PRIORITY = (CAREER_BREAK, DELETION, EMAIL, LINK, ID, PHONE, PERSONAL, NAME, ADDRESS)
# Spans of one of these labels are merged across the separator.
_MERGED_GAPS = {
    DELETION: re.compile(" *"),
    # The length of a list of authors may depend on whether the candidate is in it.
    NAME: re.compile(r" *|(?<=\.), (?:& )?"),
    PERSONAL: re.compile("[ ,]*"),
    ADDRESS: re.compile("[ ,.–-]*"),
}
_SENTENCE_START = re.compile(r"(?:^\W*|[.!?]\s+|\t\W*)$")
_INDEFINITE_ARTICLE = re.compile(r"\b([Aa])n? $")
_LABEL_ONLY = re.compile(r"\W*(?:\w[^:.]{0,30}:\W*)?")


def resolve_spans(text: str, spans: Iterable[Span]) -> list[Span]:
    """Return disjoint spans in text order, which cover every character that `spans` cover.

    A span absorbs those that it contains. In a partial overlap, `_PRIORITY` decides.
    """
    resolved: list[Span] = []
    for span in sorted(spans, key=lambda s: (s.start, -s.end, _PRIORITY.index(s.label))):
        if span.start >= span.end or (resolved and span.end <= resolved[-1].end):
            continue
        if resolved:
            previous = resolved[-1]
            gap = _MERGED_GAPS.get(span.label)
            is_adjacent = gap is not None and gap.fullmatch(text, previous.end, span.start)
            if span.label == previous.label and (span.start < previous.end or is_adjacent):
                resolved[-1] = previous._replace(end=span.end)
                continue
            has_priority = _PRIORITY.index(span.label) < _PRIORITY.index(previous.label)
            if has_priority and previous.start < span.start < previous.end:
                resolved[-1] = previous._replace(end=span.start)
            else:
                span = span._replace(start=max(span.start, previous.end))
        resolved.append(span)
    return resolved


def select_spans(spans: list[Span], start: int, end: int) -> list[Span]:
    """The resolved `spans` that overlap the range from `start` to `end`."""
    first = bisect_left(spans, start + 1, key=attrgetter("end"))
    return spans[first : bisect_left(spans, end, key=attrgetter("start"))]


def render_spans(text: str, spans: list[Span], language: str) -> list[str]:
    """Apply the resolved `spans` to `text`. The result has as many lines as `text`."""
    lines = [""]
    edited_indices = set()
    # Line breaks inside a deletion, which move to the next whitespace after it.
    pending_breaks = ""
    needs_capital = False
    position = 0
    for span in [*spans, Span(len(text), len(text), DELETION)]:
        kept = text[position : span.start]
        if needs_capital:
            kept = re.sub(r"^\s*[^\W\d]\w*", lambda match: _capitalise(match[0]), kept)
        if pending_breaks and (match := re.search(r" +|(?=\n)", kept if lines[-1] else f" {kept}")):
            start, end = match.span() if lines[-1] else (0, match.end() - 1)
            kept, pending_breaks = kept[:start] + pending_breaks + kept[end:], ""
        _append_text(lines, kept)
        position, masked = span.end, text[span.start : span.end]
        needs_capital = False
        if span.label != DELETION:
            placeholders = (
                f"[{span.label}]" if part.strip() else "" for part in masked.split("\n")
            )
            _append_text(lines, "\n".join(placeholders))
        elif masked:
            edited_indices.add(len(lines) - 1)
            pending_breaks += "\n" * masked.count("\n")
            is_first = _SENTENCE_START.search(lines[-1][-20:]) is not None
            needs_capital = is_first and not masked[0].islower()
            if is_first and lines[-1][-1:] in ("", " "):
                position += len(re.split("[^ ]", text[position : position + 9])[0])
            if language == "en" and text[position : position + 1].isalpha():
                article = r"\1n " if text[position].lower() in "aeiou" else r"\1 "
                lines[-1] = _INDEFINITE_ARTICLE.sub(article, lines[-1])
    _append_text(lines, pending_breaks)
    for index in edited_indices:
        lines[index] = "" if _LABEL_ONLY.fullmatch(lines[index]) else lines[index].rstrip()
    return lines


def _capitalise(word: str) -> str:
    """A word with a capital of its own, such as "iOS", is unchanged."""
    return word.title() if word.islower() else word


def _append_text(lines: list[str], text: str) -> None:
    first, *others = text.split("\n")
    lines[-1] += first
    lines += others

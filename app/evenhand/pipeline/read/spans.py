"""Text with a place on a page, as PDFs and OCR give it, gathered into cells and rows."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from operator import attrgetter
from statistics import median

from evenhand.pipeline.read.characters import clean
from evenhand.pipeline.read.cues import BULLET

# Distances in ems.
SPACE = 0.14
CELL_GAP = 0.95
BULLET_GAP = 3.5
_SMALL_WORDS = {"a", "and", "by", "for", "in", "of", "on", "the", "to", "using", "with"}


@dataclass(slots=True)
class Span:
    """A run of text on one baseline. Points, with y growing downwards."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False
    page: int = 0
    # Where the text starts, after any bullet.
    indent: float = 0.0


Row = list[Span]


def rows_of(spans: list[Span]) -> list[Row]:
    """Spans that share a baseline, top to bottom and left to right."""
    rows: list[Row] = []
    for span in sorted(spans, key=attrgetter("baseline")):
        first = rows[-1][0] if rows else None
        if first and span.baseline - first.baseline < 0.5 * min(span.size, first.size):
            rows[-1].append(span)
        else:
            rows.append([span])
    for row in rows:
        row.sort(key=attrgetter("left"))
    return rows


def cells_of(spans: list[Span]) -> list[Span]:
    """Joins neighbours that only a space or a change of font divides, and cleans their text."""
    cells: list[Span] = []
    _level_markers(spans)
    for row in rows_of(spans):
        groups = [[row[0]]]
        stretched = _stretched_space(row)
        for span in row[1:]:
            last = groups[-1][-1]
            if span.text == last.text and span.left - last.left < 0.2 * span.size:
                continue  # printed twice, for a shadow or a heavier look
            justified = abs(span.left - last.right - stretched) < 0.4
            if justified or _adjoins(last, span, opens=len(groups[-1]) == 1):
                groups[-1].append(span)
            else:
                groups.append([span])
        cells += (cell for cell in map(_joined, groups) if cell.text)
    return cells


def _level_markers(spans: list[Span]) -> None:
    """A bullet is often set in a larger font, off the baseline of its text."""
    texts = sorted((span for span in spans if len(span.text) > 3), key=attrgetter("baseline"))
    levels = [span.baseline for span in texts]
    for marker in (span for span in spans if len(span.text) < 3 and _is_marker(span.text)):
        at = bisect_left(levels, marker.baseline)
        beside = [
            (abs(span.baseline - marker.baseline) / span.size, span.baseline)
            for span in texts[max(at - 4, 0) : at + 4]
            if -1 < span.left - marker.right < BULLET_GAP * span.size
        ]
        if beside and min(beside)[0] < 0.8:
            marker.baseline = min(beside)[1]


def _stretched_space(row: Row) -> float:
    """The width of the spaces in a justified line of few words, or 0."""
    gaps = [
        span.left - last.right
        for last, span in pairwise(row)
        if " " not in span.text.strip() and span.left - last.right < 3 * span.size
    ]
    if len(gaps) < 3 or not any(span.text.strip() in _SMALL_WORDS for span in row):
        return 0
    usual = median(gaps)
    return usual if sum(abs(gap - usual) < 0.4 for gap in gaps) >= 3 else 0


def _adjoins(last: Span, span: Span, opens: bool) -> bool:
    gap = (span.left - last.right) / max(last.size, span.size)
    if opens and _is_marker(last.text):
        return gap < BULLET_GAP
    return gap < CELL_GAP


def _is_marker(text: str) -> bool:
    text = text.strip()
    return len(text) == 1 and _opens_list_item(text)


@cache
def _opens_list_item(character: str) -> bool:
    return clean(character + "\tx") == BULLET + "x"


def _joined(group: list[Span]) -> Span:
    first = group[0]
    marked = len(group) > 1 and _is_marker(first.text)
    words = group[marked:]
    parts = [BULLET if marked else "", words[0].text]
    for last, span in pairwise(words):
        parts += (" " if span.left - last.right > SPACE * span.size else "", span.text)
    text = clean("".join(parts))
    main = max(words, key=lambda span: len(span.text))
    indent = words[0].left
    if not marked and text.startswith(BULLET):
        indent += 0.8 * main.size
    bold = 2 * sum(len(span.text) for span in words if span.bold) > len(text)
    right = max(span.right for span in group)
    return Span(text, first.left, right, main.baseline, main.size, bold, first.page, indent)

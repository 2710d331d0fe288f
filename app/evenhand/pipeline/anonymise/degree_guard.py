"""Keeps degrees out of spans: many schools have a person's name, and "B.A." looks like initials."""

import re
from collections.abc import Iterable, Iterator

from evenhand.inference.labels import DEGREE_LABELS
from evenhand.inference.tagger import Span
from evenhand.pipeline.anonymise.cv_text import CvText

# After a space only a few subjects follow, since "M. Gomes" is a name.
ABBREVIATION = (
    r"(?:[BM](?:\. (?:[A-Z]|Sc|Ed|Eng|Com|Tech)|\.?[A-Z](?:\.?[A-Z])?[a-z]{0,4})"
    r"|Ph\.? ?D|LL\.?[BM]|J\.?D)\b\.?"
)
_LEADING = re.compile(rf"{ABBREVIATION}[ ,(–-]*")
_TRAILING = re.compile(rf"[ ,–-]+{ABBREVIATION}$")
# A longer line is a sentence or a citation.
_MAX_ENTRY_LENGTH = 60


def starts_with_degree(cv: CvText, start: int, end: int) -> bool:
    if _LEADING.match(cv.unmasked, start, end):
        return True
    return bool(cv.get_segment(start, end).get_scores(*DEGREE_LABELS)[:1].sum() > 0.5)


def exclude_degrees(cv: CvText, spans: Iterable[Span]) -> Iterator[Span]:
    """Trim a degree's abbreviation from either end of each of `spans`."""
    for span in spans:
        start, end = span.start, span.end
        if len(cv.lines[cv.get_line_index(start)]) <= _MAX_ENTRY_LENGTH:
            if (leading := _LEADING.match(cv.text, start)) and leading.end() <= end:
                start = leading.end()
            elif trailing := _TRAILING.search(cv.text, start, end):
                end = trailing.start()
        yield span._replace(start=start, end=end)

"""Entries of the work history that are not jobs. All get one placeholder, whatever the reason."""

import re
from collections.abc import Iterator

from evenhand.inference.tagger import Span
from evenhand.pipeline.anonymise.cv_text import CvText
from evenhand.pipeline.anonymise.entries import find_date_line, remove_dates
from evenhand.pipeline.anonymise.identity_words import compile_pattern
from evenhand.pipeline.anonymise.spans import CAREER_BREAK, DELETION
from evenhand.pipeline.anonymise.structure import Structure

_SOURCE = "career_breaks"
_REASON_THRESHOLD = 0.2


def list_entry_spans(cv: CvText, structure: Structure, start: int, end: int) -> list[Span]:
    """Mask the range as a career break, if it is a dated entry of the work history."""
    index = cv.get_line_index(start)
    if structure.sections[index] != "work" or start != cv.get_content_range(index)[0]:
        return []
    date_index = find_date_line(cv, structure, index)
    is_entry = index in structure.period_lines and not cv.lines[index].rstrip().endswith(".")
    if date_index is not None:
        ranges = [(start, end), cv.get_line_range(date_index)]
    else:
        ranges = [(start, end)] if is_entry else []
    return [Span(*bounds, CAREER_BREAK, source=_SOURCE) for bounds in ranges]


def find_career_breaks(cv: CvText, structure: Structure) -> Iterator[Span]:
    """Entries that start with a term of the language packs. The tagger finds other wordings."""
    matches = compile_pattern(r"\b{career_breaks}\b").finditer(cv.folded.replace("\n", " "))
    for index in dict.fromkeys(cv.get_line_index(match.start()) for match in matches):
        undated = remove_dates(cv, structure, index)
        date_index = find_date_line(cv, structure, index)
        is_dated = index in structure.dated_lines or date_index is not None
        entry = compile_pattern(r"\W*{career_breaks}\b(.*)").match(undated)
        if not entry or compile_pattern(r"\b{leave_cover}\b").search(entry[1][:30]):
            continue
        # Without dates it may be an item in a list of an HR officer's subjects.
        if not is_dated and (structure.sections[index] != "work" or re.search(r"\w", entry[1])):
            continue
        start, end = cv.get_content_range(index)
        # A second sentence may be about work again.
        if sentence_end := re.compile(r"(?<=\w{4}\.) (?=[A-Z])").search(cv.text, start, end):
            end = sentence_end.start()
        yield Span(start, end, CAREER_BREAK, source=_SOURCE)
        if date_index is not None:
            yield Span(*cv.get_line_range(date_index), CAREER_BREAK, source=_SOURCE)
        # The line below gives the reason: "Cared for my children".
        below = cv.find_adjacent_line(max(index, date_index or 0))
        if below is not None and below not in structure.dated_lines:
            segment = cv.get_line_segment(below)
            if segment.get_mean_score("disclosure") > _REASON_THRESHOLD:
                yield Span(*cv.get_line_range(below), DELETION, source=_SOURCE)

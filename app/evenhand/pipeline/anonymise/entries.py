"""The dated entries of a CV: which line holds their dates, and which of them are paid jobs."""

import re

from evenhand.inference.labels import SpanLabel
from evenhand.pipeline.anonymise.cv_text import CvText, Range
from evenhand.pipeline.anonymise.identity_words import compile_pattern
from evenhand.pipeline.anonymise.structure import Structure

_MAX_HEADING_LENGTH = 160
_JOB_LABELS: tuple[SpanLabel, ...] = ("title", "employer")
# In folded text, which has spaces in place of dates.
_HEADING_PART = re.compile(r"[a-z](?:[^,;|*()\t\0 ]| (?![ -]))*+")


def remove_dates(cv: CvText, structure: Structure, index: int) -> str:
    """The folded line `index`, with spaces in place of its dates."""
    line, offset = cv.get_folded_line(index), cv.line_starts[index]
    if index in structure.dated_lines:
        for period in structure.periods:
            start, end = (min(max(bound - offset, 0), len(line)) for bound in period.span)
            line = line[:start] + " " * (end - start) + line[end:]
    return line


def _is_date_line(cv: CvText, structure: Structure, index: int | None) -> bool:
    if index is None or index not in structure.dated_lines:
        return False
    return not re.search("[a-z]", remove_dates(cv, structure, index))


def find_date_line(cv: CvText, structure: Structure, index: int) -> int | None:
    """The adjacent line that holds only the dates of the entry on line `index`."""
    if (
        index in structure.dated_lines
        or cv.has_bullet(index)
        or cv.lines[index].rstrip().endswith(".")
    ):
        return None
    # The first entry of the section shows whether dates precede or follow their entries.
    heading = max((other for other in structure.headings if other < index), default=-1)
    step = -1 if _is_date_line(cv, structure, cv.find_adjacent_line(heading)) else 1
    other = cv.find_adjacent_line(index, step)
    return other if _is_date_line(cv, structure, other) else None


def list_job_parts(cv: CvText, structure: Structure, index: int) -> list[Range]:
    """The title and employer on line `index`, if it is in the dated heading of a paid job."""
    line = cv.lines[index].rstrip()
    is_prose = line.endswith(".") and len(line.split()) > 6 and index not in structure.period_lines
    is_unpaid = compile_pattern(r"\b{unpaid_roles}\b").search(cv.get_folded_line(index))
    if structure.sections[index] not in ("work", "unknown") or is_prose or is_unpaid:
        return []
    heading = _list_heading_lines(cv, structure, index)
    if structure.dated_lines.isdisjoint(heading):
        return []
    parts = {other: _label_parts(cv, structure, other) for other in heading}
    labels = {label for labelled in parts.values() for _, label in labelled}
    return [bounds for bounds, _ in parts[index]] if labels == set(_JOB_LABELS) else []


def _list_heading_lines(cv: CvText, structure: Structure, index: int) -> list[int]:
    """`index` and at most two lines on each side of it that may be in the same heading."""
    heading = [index]
    for step in (-1, 1):
        other = cv.find_adjacent_line(index, step)
        for _ in range(2):
            if other is None or other in structure.headings or cv.has_bullet(other):
                break
            # A second range of dates belongs to another job.
            if other in structure.period_lines and not structure.period_lines.isdisjoint(heading):
                break
            heading.append(other)
            other = cv.find_adjacent_line(other, step)
    return heading


def _label_parts(cv: CvText, structure: Structure, index: int) -> list[tuple[Range, SpanLabel]]:
    """The parts of line `index` that hold a title or an employer.

    The tagger takes "Pastor, Grace Church" for a disclosure, so it also reads each part on its
    own, and any proper name counts as an employer.
    """
    if len(cv.lines[index]) > _MAX_HEADING_LENGTH:
        return []
    line, offset = cv.get_line_segment(index), cv.line_starts[index]
    parts: list[tuple[Range, SpanLabel]] = []
    for match in _HEADING_PART.finditer(remove_dates(cv, structure, index)):
        bounds = (offset + match.start(), offset + match.end())
        segment = cv.get_segment(*bounds)
        labels = [
            label
            for label in _JOB_LABELS
            if max(segment.get_mean_score(label), line.get_mean_score(label, within=bounds)) > 0.3
        ]
        words = [word for word in segment.text.split() if len(word) > 3]
        if not labels and len(words) > 1 and not any(map(str.islower, words)):
            labels = ["employer"]
        parts += [(bounds, label) for label in labels]
    return parts

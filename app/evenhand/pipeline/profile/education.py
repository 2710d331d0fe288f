"""Finds degrees, their levels, and whether they were completed."""

import re
from collections.abc import Container
from datetime import date
from typing import NamedTuple, cast

from evenhand.inference.labels import DEGREE_LABELS
from evenhand.pipeline.profile.content import SCHOOL_PLACEHOLDER
from evenhand.pipeline.profile.degrees import merge_named_degrees
from evenhand.pipeline.profile.fields import Field
from evenhand.pipeline.profile.rows import MAX_HEADER_WORDS, Row
from evenhand.pipeline.profile.schema import EducationLevel
from evenhand.pipeline.profile.vocabulary import find_phrases
from evenhand.text.dates import PartialDate, Period

# The school, the dates and a remark may each have a row.
_MAX_DETAIL_ROWS = 3
_MAX_BARE_ENTRY_WORDS = 6
_CLAUSE_END = re.compile(r".*(?:[,;|\t]|\. )", re.DOTALL)


class EducationEntry(NamedTuple):
    # The part of a row that names the degree or, if there is none, the school.
    row: Row
    level: EducationLevel | None = None
    is_completed: bool = True
    periods: tuple[Period, ...] = ()


def is_unfinished(text: str) -> bool:
    """Whether `text` says that studies are under way or were broken off."""
    exceptions = find_phrases("unfinished_exceptions", text)
    return any(
        not any(first <= start < last for first, last in exceptions)
        for start, _ in find_phrases("unfinished_studies", text)
    )


def find_education(
    rows: list[Row], job_indexes: Container[int], as_of: date
) -> list[EducationEntry]:
    """Degrees in the education section, and those elsewhere that are laid out as an entry."""
    section_rows = [row for row in rows if row.section == "education"]
    entries = _read_entries(section_rows, as_of)
    other_rows = [
        row
        for index, row in enumerate(rows)
        if row.section != "education" and index not in job_indexes
    ]
    # Prose may speak of other people's degrees, so it counts only where nothing else does.
    reads_prose = not entries
    uncertain: list[EducationEntry] = []
    for index, row in enumerate(other_rows):
        is_prose_allowed = reads_prose and row.section not in ("work", "projects")
        if (is_prose_allowed and _may_name_own_degree(row)) or (
            _is_education_line(row) and row.degrees
        ):
            following = other_rows[index + 1 : index + 2]
            details = [other for other in following if _is_detail(other)]
            is_certain = _has_school_or_known_degree(row) or any(
                other.has_blank_employer for other in details
            )
            (entries if is_certain else uncertain).extend(_read_entries([row, *details], as_of))
    return (
        entries
        or uncertain
        or [
            EducationEntry(row, periods=tuple(row.periods))
            for row in section_rows
            if SCHOOL_PLACEHOLDER in row.text or row.find_fields("employer")
        ]
    )


def _is_education_line(row: Row) -> bool:
    is_entry = (
        row.periods or row.has_blank_employer or row.section != "work"
    ) and row.word_count <= MAX_HEADER_WORDS
    return (
        bool(is_entry)
        and not (row.text.endswith(".") or row.is_prose)
        and row.tags.line_probabilities["education"] > 0.8
    )


def _has_school_or_known_degree(row: Row) -> bool:
    """False where only the tagger finds a degree: "Coursework in Biology", "Graduated in 2012"."""
    return bool(
        row.has_blank_employer
        or row.find_fields("employer")
        or merge_named_degrees(row.text, row.start, [], is_education=True)
    )


def _may_name_own_degree(row: Row) -> bool:
    """In prose the tagger must find it, since a name alone may be another person's."""
    is_entry = row.word_count <= _MAX_BARE_ENTRY_WORDS and not row.text.endswith(":")
    return bool(row.degrees and (is_entry or row.find_fields(*DEGREE_LABELS)))


def _is_detail(row: Row) -> bool:
    has_degree = row.neutral and row.degrees
    return not has_degree and (not row.neutral or _is_education_line(row))


def _read_entries(rows: list[Row], as_of: date) -> list[EducationEntry]:
    degrees = [row.degrees for row in rows]
    degree_indexes = [index for index, fields in enumerate(degrees) if fields]
    if not degree_indexes:
        return []
    # Dates that open the section stand above their degrees, so those below belong to the next.
    are_dates_above = any(row.periods for row in rows[: degree_indexes[0]])
    entries = []
    for index in degree_indexes:
        above = _list_detail_rows(rows, degrees, index, -1) if are_dates_above else []
        below = _list_detail_rows(rows, degrees, index, 1)
        has_dates = bool(rows[index].periods) or any(row.periods for row in above)
        if has_dates and below and below[-1].periods:
            # It has the dates of the next entry, unless it says "expected 2027".
            below = (
                below
                if is_unfinished(below[-1].text) and not below[-1].has_blank_employer
                else below[:-1]
            )
        parts = _split_at_degrees(rows[index], degrees[index])
        for part, level in parts:
            details = [*above, *below] if part is parts[-1][0] else []
            dated_rows = [row for row in (part, *details) if row.periods]
            periods = tuple(dated_rows[0].periods) if dated_rows else ()
            remarks = [part, *(row for row in details if _is_remark(row, part))]
            is_completed = not any(map(_has_unfinished_remark, remarks)) and not any(
                _ends_after(period, as_of) for period in periods[:1]
            )
            entries.append(EducationEntry(part, level, is_completed, periods))
    return entries


def _has_unfinished_remark(row: Row) -> bool:
    """Ignores a phrase inside a school's name: "Officer Candidate School"."""
    if not is_unfinished(row.text):
        return False
    names = row.find_fields("employer")
    return any(
        not any(name.start < row.start + start and row.start + end < name.end for name in names)
        for start, end in find_phrases("unfinished_studies", row.text)
    )


def _is_remark(row: Row, degree_row: Row) -> bool:
    """Whether `row` is about the degree, and is not another entry or a description."""
    has_school = SCHOOL_PLACEHOLDER in degree_row.text
    if has_school and SCHOOL_PLACEHOLDER in row.text:
        return False
    return row.word_count <= (4 if has_school and degree_row.periods else 12)


def _list_detail_rows(
    rows: list[Row], degrees: list[list[Field]], index: int, step: int
) -> list[Row]:
    """The rows from `index` in the direction `step`, up to the first with dates."""
    details: list[Row] = []
    if step < 0 and rows[index].periods:
        return details
    for other in range(index + step, index + step * (_MAX_DETAIL_ROWS + 1), step):
        if not 0 <= other < len(rows) or degrees[other]:
            break
        details.append(rows[other])
        if rows[other].periods:
            break
    return details


def _split_at_degrees(row: Row, degrees: list[Field]) -> list[tuple[Row, EducationLevel]]:
    """One part for each level that `row` names."""
    starts, levels = [0], [degrees[0].label]
    previous_end = degrees[0].end
    for degree in degrees[1:]:
        if degree.label != levels[-1]:
            clause = _CLAUSE_END.match(row.text, previous_end - row.start, degree.start - row.start)
            starts.append(clause.end() if clause else degree.start - row.start)
            levels.append(degree.label)
        previous_end = degree.end
    return [
        (row.slice(start, end), cast(EducationLevel, level))
        for start, end, level in zip(starts, [*starts[1:], len(row.text)], levels, strict=True)
    ]


def _ends_after(period: Period, as_of: date) -> bool:
    return period.end is None or period.end.index > PartialDate(as_of.year, as_of.month).index

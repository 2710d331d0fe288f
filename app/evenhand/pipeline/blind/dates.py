"""Decides which calendar dates show a person's age, and what is shown in their place."""

import re
from collections.abc import Iterator
from datetime import date

from evenhand.pipeline.anonymise.cv_text import Range
from evenhand.pipeline.anonymise.dates import find_calendar_dates
from evenhand.pipeline.blind.durations import MAX_SHOWN_YEARS, format_duration
from evenhand.pipeline.blind.edits import Edit
from evenhand.pipeline.blind.words import compile_words
from evenhand.text.dates import PartialDate, Period, is_present_word
from evenhand.text.folding import aligned_fold

DATE = "[DATE]"
# An earlier year is history, and not an event in the candidate's life.
_MAX_AGE_YEARS = 75
_GRADUATION_WINDOW = 30


def get_cutoff(as_of: date) -> PartialDate:
    """The earliest month that is shown."""
    return PartialDate(as_of.year - MAX_SHOWN_YEARS, as_of.month)


def is_before(value: PartialDate, cutoff: PartialDate) -> bool:
    """A year without a month is before `cutoff` only if all of it is."""
    return PartialDate(value.year, value.month or 12).index < cutoff.index


def _format_end(text: str, period: Period) -> str:
    """The end of a range, as the CV words it if it is "present"."""
    if period.end:
        return (
            f" – {period.end.month:02}/{period.end.year}"
            if period.end.month
            else f" – {period.end}"
        )
    last_word = re.split(r"[\s/–—-]+", text[slice(*period.span)])[-1]
    return f" – {last_word}" if is_present_word(last_word) else " –"


def _replace_job_period(text: str, period: Period, as_of: date, language: str) -> str | None:
    """None if the dates stay."""
    month_count = period.count_months(as_of)
    has_old_end = period.end is not None and is_before(period.end, get_cutoff(as_of))
    if has_old_end:
        is_one_date = period.is_single and period.start == period.end
        return DATE if is_one_date else format_duration(month_count, language)
    if month_count > 12 * MAX_SHOWN_YEARS:
        return format_duration(month_count, language) + _format_end(text, period)
    return None


def replace_dates(
    text: str,
    *,
    job_periods: list[Period],
    education_periods: list[Period],
    education_ranges: list[Range],
    work_ranges: list[Range],
    as_of: date,
    language: str,
) -> Iterator[Edit]:
    """The ranges are those of the sentences about education, and of the headers under work."""
    for period in job_periods:
        if replacement := _replace_job_period(text, period, as_of, language):
            yield Edit(*period.span, replacement)
    folded, earliest_year = aligned_fold(text), as_of.year - _MAX_AGE_YEARS
    education_ranges = education_ranges + [period.span for period in education_periods]
    for period in find_calendar_dates(text, as_of):
        start, end = period.span

        def is_in(ranges: list[Range], start: int = start, end: int = end) -> bool:
            return any(start < last and first < end for first, last in ranges)

        if is_in([job_period.span for job_period in job_periods]):
            continue
        line_start = max(folded.rfind("\n", 0, start), start - _GRADUATION_WINDOW, 0)
        if is_in(education_ranges) or compile_words("graduation_words").search(
            folded, line_start, start
        ):
            yield Edit(start, end, DATE)
        elif is_in(work_ranges) and not period.is_single:
            if replacement := _replace_job_period(text, period, as_of, language):
                yield Edit(start, end, replacement)
        elif is_before(period.start, get_cutoff(as_of)) and period.start.year > earliest_year:
            yield Edit(start, end, DATE)

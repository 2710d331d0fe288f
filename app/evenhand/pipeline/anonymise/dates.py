"""Finds calendar dates, as opposed to versions, standards and amounts that look like a year."""

import re
from datetime import date
from functools import cache
from operator import attrgetter

from evenhand.languages import merge_words
from evenhand.languages.schema import NeutralWords
from evenhand.text.dates import PartialDate, Period, find_periods
from evenhand.text.folding import aligned_fold
from evenhand.text.patterns import build_alternation

_WINDOW = 40
_MAY_HAVE_DATE = re.compile(r"\d\d(?:(?<=19|20)\d\d|(?<=['’/.-]..)|(?<=['’/-] ..))")
# Dates that `find_periods` rejects, since they cannot date a job: "FY2019", "1990s", "Jan '98".
_OTHER_DATE = re.compile(
    r"(?<![\w$#+'./-])(?:(?:fy ?(?=\d{4})|(?=\d{4}'?s\b))(?P<year>(?:19|20)\d\d)(?:'?s)?"
    r"|(?:[0-3]?\d/[0-3]?\d/|(?:(?P<month>[a-z]{3,9})\.? ?)?'|(?P<dashed_month>[a-z]{3,9})-)"
    r"(?P<short_year>\d\d))(?![\w%+'/]|[.,]\d)"
)
_VERSION_LIST = re.compile(r"(?:(?:\d{4}|r2)(?:[/, &]|and|or)+)+$")
_ENGLISH_PLURAL = re.compile(r" (?:[a-z]+ )?[a-z]{2,}[^su\W]s\b")


@cache
def _compile_words(field: str, template: str) -> re.Pattern[str]:
    words = merge_words(NeutralWords, attrgetter(field))
    return re.compile(template.format(build_alternation(words)))


def find_date_preposition(folded: str, offset: int, field: str = "date_prepositions") -> int | None:
    """The start of the preposition of `field` that directly precedes `offset`."""
    match = _compile_words(field, r"\b{} $").search(folded, max(offset - _WINDOW, 0), offset)
    return match.start() if match else None


def is_product_name(word: str) -> bool:
    return _compile_words("versioned", "{}").fullmatch(word.lower()) is not None


def _is_version_or_amount(text: str, folded: str, period: Period) -> bool:
    start, end = period.span
    before, digits = folded[max(start - _WINDOW, 0) : start], folded[start:end]
    if re.search(r"(?:\d[:/]|[#+])$", before) or text[start - 1 : start] in ("€", "£", "₹"):
        return True
    if re.fullmatch(r"(?:\d\d?/)?\d{4}(?:/\d+)*", digits):
        product = _compile_words("versioned", r"\b{}\.?\)? ?$")
        # "EN 1990" is a standard, and "en 1990" a date.
        has_preposition = find_date_preposition(folded, start) is not None
        is_date = has_preposition and not text[max(start - 3, 0) : start].isupper()
        is_version = product.search(_VERSION_LIST.sub("", before)) and not is_date
        if is_version or re.match(r"/\d{3}\b", folded[end:]):
            return True
    # "From 2000 users" is parsed as a period that has not ended.
    if not (number := re.fullmatch(r"([a-z]+ )?\d{4}", digits)):
        return False
    number_start = start + len(number[1] or "")
    is_ambiguous = find_date_preposition(folded, number_start, "ambiguous_date_prepositions")
    if is_ambiguous is None and find_date_preposition(folded, number_start) is not None:
        return False
    is_plural = _ENGLISH_PLURAL.match(text, end) and period.start.year % 10 == 0
    return bool(is_plural or _compile_words("units", r" ?{}\b").match(folded, end))


def _find_other_dates(folded: str, as_of: date) -> list[Period]:
    periods = []
    for match in _OTHER_DATE.finditer(folded):
        start, month = match.start(), match["month"] or match["dashed_month"]
        if month and find_periods(f"{month} 2000", as_of)[0].span[0] > 0:
            if match["dashed_month"]:
                continue
            start = match.start("short_year") - 1
        year = int(match["year"] or f"20{match['short_year']}")
        first = PartialDate(year - 100 * (year > as_of.year + 5))
        periods.append(Period((start, match.end()), first, first, is_single=True))
    return periods


def find_calendar_dates(text: str, as_of: date) -> list[Period]:
    """In order, without "SQL Server 2012", "ISO 9001:2015" and "2000 users"."""
    if not _MAY_HAVE_DATE.search(text):
        return []
    folded = aligned_fold(text)
    periods = find_periods(text, as_of)
    remainder = folded
    for start, end in (period.span for period in periods):
        remainder = remainder[:start] + "\0" * (end - start) + remainder[end:]
    periods = [period for period in periods if not _is_version_or_amount(text, folded, period)]
    return sorted(periods + _find_other_dates(remainder, as_of), key=attrgetter("span"))

"""Lengths of time as people see them, and the CV's own claims of a long career."""

import re
from collections.abc import Iterator
from functools import cache

from babel import Locale

from evenhand.languages import load_topic, merge_words
from evenhand.languages.schema import BlindWords, DateWords
from evenhand.pipeline.blind.edits import Edit
from evenhand.pipeline.blind.sentences import Sentence
from evenhand.pipeline.blind.words import compile_words, get_alternation
from evenhand.text.folding import aligned_fold
from evenhand.text.patterns import build_alternation

# A longer time is shown as "15+", and an earlier date is not shown.
MAX_SHOWN_YEARS = 15
_MAX_CAREER_YEARS = 60
_CUE_WINDOW = 45
_OTHER_AGE_WINDOW = 16


def format_duration(month_count: int, language: str) -> str:
    """For example "2 years 3 months", or "15+ years"."""
    pack = load_topic(BlindWords, language)
    if month_count > 12 * MAX_SHOWN_YEARS:
        return f"{MAX_SHOWN_YEARS}+ {pack.year_units['other']}"
    get_plural_category = Locale(language).plural_form
    return " ".join(
        f"{count} {units.get(get_plural_category(count), units['other'])}"
        for count, units in zip(
            divmod(max(month_count, 1), 12), (pack.year_units, pack.month_units), strict=True
        )
        if count
    )


@cache
def _compile_long_durations() -> re.Pattern[str]:
    units = build_alternation(merge_words(DateWords, lambda pack: pack.years))
    small = build_alternation(merge_words(DateWords, lambda pack: sum(pack.numbers, ())))
    # "twenty-five", "treinta y dos", "fünfundzwanzig"
    in_words = (
        rf"[a-z]{{0,10}}{get_alternation('large_numbers')}(?:(?:[ -][a-z]{{1,2}})?[ -]?{small})?"
    )
    return re.compile(
        rf"(?<![\w.,$-])(?:(?P<number>(?P<digits>\d\d(?:[.,]\d)?)|{in_words})(?: \(\d\d\))?"
        rf"(?: ?\+|[ -]plus)?)(?=[ -]?(?:{units}|{get_alternation('year_adjectives')})\b)"
        rf"|\b{get_alternation('long_durations')}\b"
    )


def cap_experience_claims(text: str, sentences: list[Sentence], language: str) -> Iterator[Edit]:
    """Edits that turn "32 years of experience" into "15+ years of experience"."""
    folded = aligned_fold(text)
    for sentence in sentences:
        for match in _compile_long_durations().finditer(folded, sentence.start, sentence.end):
            start, end = match.span()
            years = float((match["digits"] or "20").replace(",", "."))
            if not MAX_SHOWN_YEARS < years <= _MAX_CAREER_YEARS:
                continue
            near = folded[max(start - _OTHER_AGE_WINDOW, sentence.start) : end + _OTHER_AGE_WINDOW]
            around = folded[max(start - _CUE_WINDOW, sentence.start) : end + _CUE_WINDOW]
            is_duty = sentence.section in ("work", "projects") and not (
                sentence.find_ranges("title", "employer", "date")
            )
            if compile_words("other_age_words").search(near) or (
                is_duty and not compile_words("experience_words").search(around)
            ):
                continue
            capped = format_duration(12 * _MAX_CAREER_YEARS, language)
            yield Edit(start, end, capped.partition(" ")[0] if match["number"] else capped)

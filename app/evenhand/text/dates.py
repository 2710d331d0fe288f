"""Finds dates, periods and durations, in any mixture of the supported languages."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import NamedTuple

from babel import Locale

from evenhand.languages import load_topics, merge_words
from evenhand.languages.schema import DateWords
from evenhand.text.folding import aligned_fold
from evenhand.text.patterns import build_alternation

# A year without a month stands for its middle, which is right on average.
MID_YEAR = 7
_SEASON_FIRST_MONTHS = {"winter": 1, "spring": 3, "summer": 6, "autumn": 9}
_ROMAN_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
# How far before a date a word such as "since" is searched for, in characters.
_PREFIX_WINDOW = 32

_YEAR = r"(?:19[4-9]\d|20[0-4]\d)"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_SHORT_END_YEAR = re.compile(r" ?[-/] ?'?(\d\d)(?![0-9a-z%]|[./,]\d)")
_ACADEMIC_YEAR = re.compile(r"/(?:19|20)?(\d\d)\b")
_TRAILING_DASH = re.compile(r" ?[->]{1,2}(?: ?\.{1,3}|(?= *(?:$|[\t)|\n])))")
_WHITESPACE = re.compile(r"\s*+")
_NUMERIC_DAY = re.compile(r"(?<![\d/-])(\d\d?)[/-](\d\d?)[/-]\d\d(?:\d\d)?(?![\d/])")


@dataclass(frozen=True, slots=True)
class PartialDate:
    year: int
    month: int | None = None

    @property
    def index(self) -> int:
        """Months since January of year 0."""
        return self.year * 12 + (self.month or MID_YEAR) - 1

    def __str__(self) -> str:
        return f"{self.year}-{self.month:02}" if self.month else str(self.year)


@dataclass(frozen=True, slots=True)
class Period:
    # Character offsets, including words such as "from" and "since".
    span: tuple[int, int]
    start: PartialDate
    # None while the period lasts.
    end: PartialDate | None
    # One date, such as "Summer 2019", and no range.
    is_single: bool = False

    def count_months(self, as_of: date) -> int:
        """Both the first and the last month count; nothing after `as_of` does."""
        today = PartialDate(as_of.year, as_of.month).index
        if self.start.year > as_of.year or (self.start.month and self.start.index > today):
            return 0
        if self.end == self.start and not self.start.month:
            return 6
        last = today if self.end is None else self.end.index - (self.end.month is None)
        return max(min(last, today) - self.start.index + 1, 1)


class Duration(NamedTuple):
    span: tuple[int, int]
    months: int


class _Grammar:
    """The packs' date words as patterns over the output of `aligned_fold`."""

    def __init__(self) -> None:
        # A month's or season's name -> its first month and its length in months.
        self.named_parts: dict[str, tuple[int, int]] = {}
        self.numbers: dict[str, int] = {}
        for language, pack in load_topics(DateWords).items():
            months = dict(pack.extra_months)
            for widths in Locale(language).months.values():
                for width in ("wide", "abbreviated"):
                    months |= {name.rstrip("."): month for month, name in widths[width].items()}
            self.named_parts |= {aligned_fold(name): (month, 1) for name, month in months.items()}
            for season, names in pack.seasons.items():
                part = (_SEASON_FIRST_MONTHS[season], 3)
                self.named_parts |= dict.fromkeys(map(aligned_fold, names), part)
            for number, names in enumerate(pack.numbers, 1):
                self.numbers |= dict.fromkeys(map(aligned_fold, names), number)

        def words(select: Callable[[DateWords], Iterable[str]]) -> str:
            return build_alternation(merge_words(DateWords, select))

        name = build_alternation(self.named_parts)
        ordinal = rf"(?:\.?{words(lambda pack: pack.ordinal_suffixes)}|\.)?"
        connector = words(lambda pack: pack.date_connectors)
        range_end = rf"{words(lambda pack: pack.range_end)}(?:(?<=')|(?![a-z]))"
        conjunction = words(lambda pack: pack.conjunction)
        half_year = words(lambda pack: pack.half_year)
        unit = words(lambda pack: pack.quarter + pack.half_year)
        to = rf"\s*+(?:[-~>/_]{{1,3}}\s*+(?:{range_end})?|{range_end}(?:\s*+:)?)\s*+"
        present = rf"{words(lambda pack: pack.present)}(?![a-z])"
        before_year = rf"\s*+(?:[,/'`-]|{connector})?\s*+"
        self.half_year = re.compile(half_year)
        self.date = re.compile(
            rf"(?<![a-z$])(?:(?<!\d)|(?<=(?<!\d)(?:19|20)\d\d))(?<!\d[.,])(?:"
            rf"(?:{_DAY}{ordinal}[ -](?:{connector} )?)?(?P<name>{name})\b\.?"
            rf"(?: {_DAY}{ordinal},?)?{before_year}(?P<named_year>{_YEAR})"
            rf"|(?P<tight_name>{name})(?:(?P<tight_year>{_YEAR})"
            r"|\.?(?: ?['`]|[ /-])?(?P<named_short_year>\d\d))"
            rf"|(?:(?P<unit_before>{unit})(?P<part_after>[1-4])"
            rf"|(?P<part_before>[1-4]|i{{1,3}}(?= )|iv(?= )){ordinal} ?(?P<unit_after>{unit})\.?)"
            rf"{before_year}(?P<part_year>{_YEAR}|(?<=')\d\d)"
            rf"|(?P<leading_year>{_YEAR})[ /-]?q(?P<quarter>[1-4])"
            rf"|(?P<first>{_DAY})(?P<separator>[./-])(?P<second>{_DAY})(?P=separator)"
            rf"(?P<day_year>{_YEAR}|\d\d)"
            rf"|(?:(?P<month>{_MONTH})(?: ?/ ?|[.-]|\. )"
            rf"|(?P<roman>{'|'.join(_ROMAN_NUMERALS)})[ ./])(?P<month_year>{_YEAR})"
            rf"|(?P<year>{_YEAR})(?:[./-](?P<iso_month>0[1-9]|1[0-2])(?:[./-][0-3]\d)?(?![./]?\d))?"
            rf"|(?:(?P<short_month>{_MONTH}(?=/)|(?:0[1-9]|1[0-2])(?=\.(?:0[1-9]|[129])))[./]|')"
            r"(?P<short_year>\d\d)"
            rf")(?: ?{words(lambda pack: pack.year_suffixes)}(?![a-z&]))?"
            rf"(?:(?![0-9a-z%+]|[.,]\d)|(?={range_end}|{present}|(?:{name} ?)?{_YEAR}\b))"
        )
        self.range_separator = re.compile(to)
        self.conjunction = re.compile(rf"\s{conjunction}\s")
        self.open_end = re.compile(rf"(?:(?P<separator>{to})|\s*+){present}")
        self.start_month = re.compile(rf"\b(?:(?P<name>{name})|(?P<number>0[1-9]|1[0-2]))\.?{to}$")
        self.since, self.range_start, self.between = (
            re.compile(rf"\b(?P<word>{prefixes})(?:(?<=')|[\s:]{{1,4}})$")
            for prefixes in (
                words(lambda pack: pack.since),
                words(lambda pack: pack.range_start + pack.since),
                words(lambda pack: pack.between),
            )
        )
        amount = rf"(?:\d\d?(?:[.,]\d)?|{build_alternation(self.numbers)}(?=[ -]))"
        month_unit = rf"[ -]?{words(lambda pack: pack.months)}\b"
        self.duration = re.compile(
            rf"\b(?<!\d[.,])(?:(?P<years>{amount})\+?[ -]?{words(lambda pack: pack.years)}\b"
            rf"(?:\.?,? (?:{conjunction} )?(?P<extra_months>{amount}){month_unit})?"
            rf"|(?P<months>{amount}){month_unit})"
        )


_load_grammar = cache(_Grammar)


def is_present_word(text: str) -> bool:
    """Whether `text` is only the end of a period that has not ended: "heute", "to date"."""
    return bool(_load_grammar().open_end.fullmatch(aligned_fold(text).rstrip()))


def find_durations(text: str) -> list[Duration]:
    """Lengths of time, such as "2 Jahre 3 Monate", in order."""
    grammar = _load_grammar()

    def parse_number(number: str | None) -> float:
        return grammar.numbers.get(number or "") or float((number or "0").replace(",", "."))

    return [
        Duration(
            match.span(),
            round(
                12 * parse_number(match["years"])
                + parse_number(match["extra_months"] or match["months"])
            ),
        )
        for match in grammar.duration.finditer(aligned_fold(text))
    ]


def find_periods(text: str, as_of: date) -> list[Period]:
    """Every range and single date, in order. A range may run over line breaks.

    `as_of` only decides the century of two-digit years.
    """
    if not re.search(r"\d\d", text):
        return []
    periods = _PeriodParser(text, as_of, is_day_first=True).parse()
    days = [
        (int(match[1]), int(match[2]))
        for period in periods
        if not period.is_single
        for match in _NUMERIC_DAY.finditer(text, *period.span)
    ]
    # 03/09/2016 is in September, unless the text's ranges have days in the second field.
    is_month_first = any(second > 12 for _, second in days) or {day[1] for day in days} == {1}
    if is_month_first and all(first <= 12 for first, _ in days):
        return _PeriodParser(text, as_of, is_day_first=False).parse()
    return periods


class _PeriodParser:
    def __init__(self, text: str, as_of: date, *, is_day_first: bool) -> None:
        self._grammar = _load_grammar()
        self._text = text
        self._folded = aligned_fold(text)
        self._as_of = as_of
        self._is_day_first = is_day_first
        self._position = 0

    def parse(self) -> list[Period]:
        periods = []
        while match := self._grammar.date.search(self._folded, self._position):
            if self._is_job_grade(match):
                self._position = match.end("roman")
            elif period := self._parse_period(match):
                periods.append(period)
                self._position = period.span[1]
            else:
                self._position = match.end()
        return periods

    def _is_job_grade(self, match: re.Match[str]) -> bool:
        """The numeral is a grade in "Analyst II 2019", and a month in "od II 2019"."""
        follows_word = self._folded[max(match.start() - 2, 0) : match.start()].rstrip(" ").isalpha()
        return bool(
            match["roman"]
            and follows_word
            and _ROMAN_NUMERALS.index(match["roman"]) < 5
            and not self._find_prefix(self._grammar.range_start, match.start())
        )

    def _find_prefix(self, pattern: re.Pattern[str], offset: int) -> re.Match[str] | None:
        match = pattern.search(self._folded, max(self._position, offset - _PREFIX_WINDOW), offset)
        if match and match.lastgroup == "word":
            # Two capitals are a legal form or a state: "Volvo AB 2019", "Dover, DE 2019".
            word = self._text[slice(*match.span("word"))]
            starts_cell = self._text[max(match.start() - 1, 0) : match.start()] in ("", "\n", "\t")
            if len(word) == 2 and word.isupper() and not starts_cell:
                return None
        return match

    def _parse_date(self, match: re.Match[str]) -> tuple[PartialDate, PartialDate] | None:
        """The first and the last month of the date. They differ for a season or a quarter."""
        digits = next(v for group, v in match.groupdict().items() if v and group.endswith("year"))
        year = int(digits)
        if len(digits) == 2:
            year += 2000 if year <= self._as_of.year % 100 + 5 else 1900
        length = 1
        if name := match["name"] or match["tight_name"]:
            month, length = self._grammar.named_parts[name]
        elif part := match["part_after"] or match["part_before"] or match["quarter"]:
            unit = match["unit_before"] or match["unit_after"] or ""
            length = 6 if self._grammar.half_year.fullmatch(unit) else 3
            month = (int(part) - 1 if part.isdigit() else _ROMAN_NUMERALS.index(part)) * length + 1
        elif match["first"]:
            first, second = int(match["first"]), int(match["second"])
            is_day_first = self._is_day_first or match["separator"] == "." or first > 12
            month = second if is_day_first and second <= 12 else first
        elif match["roman"]:
            month = _ROMAN_NUMERALS.index(match["roman"]) + 1
        elif number := match["month"] or match["iso_month"] or match["short_month"]:
            month = int(number)
        else:
            return PartialDate(year), PartialDate(year)
        if month > 12:
            return None
        return PartialDate(year, month), PartialDate(year, month + length - 1)

    def _parse_period(self, match: re.Match[str]) -> Period | None:
        grammar = self._grammar
        if not (bounds := self._parse_date(match)):
            return None
        start, end = bounds
        left, right = match.span()
        between = self._find_prefix(grammar.between, left)
        prefix = between or self._find_prefix(grammar.range_start, left)
        range_left = prefix.start() if prefix else left

        if open_end := self._match_open_end(self._skip_academic_year(match)):
            return Period((range_left, open_end.end()), start, None)
        second = self._match_second_date(match, is_between=bool(between))
        if second and (second_bounds := self._parse_date(second)):
            if second_bounds[1].year < start.year:
                return Period((range_left, second.end()), second_bounds[0], end)
            second_end = self._skip_academic_year(second)
            end = (
                PartialDate(second_bounds[1].year + 1)
                if second_end > second.end()
                else second_bounds[1]
            )
            return Period((range_left, second_end), start, end)
        if match["year"] and (short_end := _SHORT_END_YEAR.match(self._folded, left + 4)):
            # "2008-11" is a range of years; "2019-11" and "since 2008-11" are months.
            end_year = start.year + (int(short_end[1]) - start.year) % 100
            is_open = self._find_prefix(grammar.since, left) and match["iso_month"]
            if start.year < end_year <= min(start.year + 25, self._as_of.year + 5) and not is_open:
                span = (range_left, short_end.end())
                return Period(span, PartialDate(start.year), PartialDate(end_year))
        if start.month and (first := self._find_prefix(grammar.start_month, left)):
            month = grammar.named_parts[first["name"]][0] if first["name"] else int(first["number"])
            prefix = self._find_prefix(grammar.range_start, first.start())
            start = PartialDate(start.year - (month > start.month), month)
            return Period(((prefix or first).start(), right), start, end)
        has_short_year = match["named_short_year"] or match["short_year"]
        if has_short_year and not self._is_unambiguous_short_date(match):
            return None
        if since := self._find_prefix(grammar.since, left):
            return Period((since.start(), right), start, None)
        if dash := _TRAILING_DASH.match(self._folded, right):
            return Period((range_left, dash.end()), start, None)
        if has_short_year or len(match["day_year"] or "") == 2:
            return None
        return Period((left, right), start, end, is_single=True)

    def _skip_academic_year(self, match: re.Match[str]) -> int:
        """The end of the date, including the second year of "2019/20"."""
        suffix = _ACADEMIC_YEAR.match(self._folded, match.end()) if match["year"] else None
        is_next_year = suffix and int(suffix[1]) == (int(match["year"]) + 1) % 100
        return suffix.end() if suffix and is_next_year else match.end()

    def _is_unambiguous_short_date(self, match: re.Match[str]) -> bool:
        """Outside a range, "May 12" and "3/10" are rarely a month and a year."""
        return bool("'" in match[0] or match["named_short_year"] or match[0].startswith("0"))

    def _match_open_end(self, offset: int) -> re.Match[str] | None:
        match = self._grammar.open_end.match(self._folded, offset)
        if match and not match["separator"]:
            # Without a separator, the word must not run on: "2019 actual sales".
            following = self._text[match.end() : match.end() + 2]
            is_next_line = "\n" in match[0]
            if following[:1] == " " and (following[1:].islower() or is_next_line):
                return None
        return match

    def _match_second_date(self, first: re.Match[str], *, is_between: bool) -> re.Match[str] | None:
        grammar, text = self._grammar, self._folded
        separator = grammar.range_separator.match(text, self._skip_academic_year(first))
        separator = separator or grammar.range_separator.match(text, first.end())
        if is_between and not separator:
            separator = grammar.conjunction.match(text, first.end())
        if separator:
            second = grammar.date.match(text, separator.end())
            # "2019 -" at the end of a line is open if the next line has a range of its own.
            return (
                None if second and "\n" in separator[0] and self._starts_range(second) else second
            )
        # Table columns, stacked dates, and dashes that text extraction lost.
        gap = _WHITESPACE.match(text, first.end())
        second = grammar.date.match(text, gap.end()) if gap else None
        if not gap or not second or self._starts_range(second):
            return None
        if "\n" in gap[0]:
            starts_line = text[max(first.start() - 1, 0) : first.start()] in ("", "\n")
            ends_line = text[second.end() : second.end() + 1] in ("", "\n")
            has_same_format = first.lastgroup == second.lastgroup
            return second if has_same_format and (starts_line or ends_line) else None
        return second

    def _starts_range(self, match: re.Match[str]) -> bool:
        separator = self._grammar.range_separator.match(self._folded, match.end())
        return bool(
            separator
            and (
                self._grammar.date.match(self._folded, separator.end())
                or self._grammar.open_end.match(self._folded, match.end())
            )
        )

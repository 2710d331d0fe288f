"""Splits a CV's content into rows, each with its offsets, its bullet and its dates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from statistics import fmean
from typing import Self

from evenhand.inference.labels import DEGREE_LABELS
from evenhand.inference.tagger import Tagger
from evenhand.pipeline.anonymise.neutral import PLACEHOLDER
from evenhand.pipeline.profile.content import (
    SCHOOL_PLACEHOLDER,
    compile_template_blanks,
    is_boilerplate,
    to_neutral,
)
from evenhand.pipeline.profile.degrees import merge_named_degrees
from evenhand.pipeline.profile.fields import CONFIDENT_SCORE, Field, RowTags, is_field_label
from evenhand.pipeline.profile.sentences import BULLETS, ends_mid_sentence, split_sentences
from evenhand.pipeline.profile.vocabulary import load_words
from evenhand.text.dates import Duration, Period, find_durations, find_periods, is_present_word

# A row with more words is prose, whatever it holds.
MAX_HEADER_WORDS = 18
_MAX_UNDATED_HEADER_WORDS = 12
_MIN_WRAPPED_LENGTH = 55
_LONGEST_CAREER_YEARS = 65
_LINE = re.compile(r".+")
_BULLET = re.compile(
    rf"\s*+(?:[{BULLETS}·¨]+|\*(?!\*)|[-–—+>o](?=\s)|-(?=[^\W\d])|(?P<number>\d\d?[.)])(?=\s+\D))"
)
_BRACKETS = re.compile(r"\([^()]*\)")
_OUTER_CELL = re.compile(r"^[^\t]+(?=\t)|(?<=\t)[^\t]+$")


@dataclass
class Row:
    """A line, or one sentence of a paragraph with dates. The offsets are in Content.text."""

    start: int
    text: str
    tagger: Tagger
    periods: list[Period] = field(default_factory=list)
    has_bullet: bool = False
    is_numbered: bool = False
    # One of the tagger's SECTIONS; None above the first heading.
    section: str | None = None
    # One of several lines of a wrapped sentence without dates.
    is_wrapped: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def blank_ranges(self, filler: str = " ") -> str:
        """`text` with `filler` for each character of a range of dates."""
        parts, position = [], 0
        for period in self.periods:
            start, end = max(period.span[0] - self.start, 0), period.span[1] - self.start
            if not period.is_single:
                parts += [self.text[position:start], filler * (end - start)]
                position = end
        return "".join([*parts, self.text[position:]])[: len(self.text)]

    @cached_property
    def neutral(self) -> str:
        """Empty for a row of only dates and placeholders."""
        return to_neutral(self.blank_ranges())

    @cached_property
    def word_count(self) -> int:
        return len(self.neutral.split())

    @cached_property
    def durations(self) -> list[Duration]:
        """The offsets are in `text`."""
        return find_durations(self.blank_ranges())

    @cached_property
    def tags(self) -> RowTags:
        spans = [period.span for period in self.periods]
        spans += [(self.start + d.span[0], self.start + d.span[1]) for d in self.durations]
        return RowTags(self.text, self.start, sorted(spans), self.tagger)

    def find_fields(self, *labels: str, min_score: float = CONFIDENT_SCORE) -> list[Field]:
        return [f for f in self.tags.fields if f.label in labels and f.score >= min_score]

    @cached_property
    def degrees(self) -> list[Field]:
        tagged = self.find_fields(*DEGREE_LABELS)
        if self.section == "education":
            # The section also has descriptions: "Mastered LabVIEW", "dissertation on drilling".
            is_entry = self.tags.line_probabilities["education"] > 0.3
            tagged = [f for f in tagged if f.score > 0.95 or (is_entry and not f.neutral.islower())]
        degrees = merge_named_degrees(self.text, self.start, tagged, is_education=True)
        # In a long row an ambiguous name counts only at the start of an education entry.
        opens_entry = self.section == "education" and degrees and degrees[0].start == self.start
        if self.word_count > MAX_HEADER_WORDS and not opens_entry:
            return merge_named_degrees(self.text, self.start, tagged, is_education=False)
        if self.section == "education":
            return degrees
        # Elsewhere an ambiguous name must be an acronym that opens or closes the row: "BA History".
        is_acronym = (
            degrees
            and self.text[degrees[0].start - self.start : degrees[0].end - self.start].isupper()
        )
        is_at_edge = degrees and (degrees[0].start == self.start or degrees[0].end >= self.end - 1)
        if is_acronym and is_at_edge and self.section != "work" and not self._lists_skills():
            return degrees
        return merge_named_degrees(self.text, self.start, tagged, is_education=False)

    def _lists_skills(self) -> bool:
        return self.word_count > 2 and self.tags.line_probabilities["skills"] > 0.9

    @cached_property
    def has_blank_employer(self) -> bool:
        """Whether a placeholder or an unfilled field stands where an employer's name may."""
        blanks = compile_template_blanks().finditer(self.text)
        return SCHOOL_PLACEHOLDER in self.text or any(blank["employer"] for blank in blanks)

    @cached_property
    def has_range(self) -> bool:
        return any(not period.is_single for period in self.periods)

    @cached_property
    def _capitalised_share(self) -> float:
        """Among the words of more than three characters outside brackets."""
        words = _BRACKETS.sub("", self.neutral).split() or self.neutral.split()
        long_words = [word for word in words if len(word) > 3 and word[0].isalpha()]
        return fmean(not word[0].islower() for word in long_words) if long_words else 1.0

    @cached_property
    def is_prose(self) -> bool:
        """Whether the layout alone shows a sentence or a part of one. Does not run the tagger."""
        if self.is_wrapped or self.word_count > MAX_HEADER_WORDS:
            return True
        if self.has_range or self.has_blank_employer:
            return False
        if self.text.endswith("."):
            # "Chef de partie, Acme Ltd." ends with an abbreviation.
            last_word = self.text.split()[-1].rstrip(".")
            is_abbreviation = "." in last_word or last_word in load_words("abbreviations")
            if self._capitalised_share < 1 and not is_abbreviation:
                return True
        is_long = self.word_count > _MAX_UNDATED_HEADER_WORDS and not self.periods
        return is_long and self._capitalised_share < 0.6

    @cached_property
    def is_header(self) -> bool:
        """Whether the row is laid out like the header of an entry, and not like a sentence."""
        if not self.neutral:
            # The end of a wrapped sentence: "(Jan-Aug 2022)."
            return not self.text.endswith(").")
        if self.is_prose:
            return False
        words = _BRACKETS.sub("", self.neutral).split() or self.neutral.split()
        is_sentence = self.text.endswith(".") and self._capitalised_share < 1
        is_fragment = words[0].islower() and not self.periods
        if not (is_sentence or is_fragment) and (len(words) <= 5 or self._capitalised_share >= 0.6):
            return True
        # Other languages do not capitalise titles.
        return self.tags.measure_coverage() >= 0.6

    def slice(self, start: int, end: int) -> Self:
        """The row of `text[start:end]`."""
        periods = [p for p in self.periods if start <= p.span[0] - self.start < end]
        return replace(self, start=self.start + start, text=self.text[start:end], periods=periods)


def read_rows(text: str, as_of: date, tagger: Tagger) -> list[Row]:
    rows = [row for row in _read_lines(text, as_of, tagger) if _has_content(row)]
    return list(_split_dated_paragraphs(_join_stacked_dates(rows), text))


def _read_lines(text: str, as_of: date, tagger: Tagger) -> Iterator[Row]:
    first_year = as_of.year - _LONGEST_CAREER_YEARS
    periods = [period for period in find_periods(text, as_of) if period.start.year > first_year]
    next_period = position = 0
    while line := _LINE.search(text, position):
        start, position = line.span()
        first_period = next_period
        while next_period < len(periods) and periods[next_period].span[0] < position:
            # A range that is broken over lines makes one row of them.
            period_end = periods[next_period].span[1]
            if period_end > position:
                rest = _LINE.match(text, period_end - 1)
                position = rest.end() if rest else period_end
            next_period += 1
        row_periods = periods[first_period:next_period]
        bullet = _BULLET.match(text, start, position)
        if bullet and row_periods and row_periods[0].span[0] < bullet.end():
            bullet = None
        content = text[bullet.end() if bullet else start : position].lstrip()
        is_numbered = bool(bullet and bullet["number"])
        start = position - len(content)
        yield Row(start, content.rstrip(), tagger, row_periods, bool(bullet), is_numbered)


def _has_content(row: Row) -> bool:
    if row.neutral:
        is_table_header = not row.periods and row.text.count("\t") > 1 and is_field_label(row.text)
        return not (is_table_header or is_boilerplate(row.neutral))
    if row.has_blank_employer:
        return True
    # Dates beside any other placeholder are those of a birthday, a signature or a career break.
    placeholders = set(PLACEHOLDER.findall(row.text)) - {"[PLACE]"}
    if any(not period.is_single for period in row.periods):
        return placeholders.isdisjoint({"[CAREER BREAK]", "[PERSONAL]"})
    return bool(row.periods) and not placeholders


def _join_stacked_dates(rows: list[Row]) -> list[Row]:
    """Joins the start and the end of a range that stand in a column beside two rows of text."""
    for index in range(len(rows) - 1):
        upper, lower = rows[index], rows[index + 1]
        if len(upper.periods) != 1 or len(lower.periods) > 1 or lower.has_bullet:
            continue
        first = upper.periods[0]
        has_dash = first.end is None and upper.text[first.span[1] - upper.start - 1] in "-–—"
        if not (has_dash or first.is_single):
            continue
        cells = _OUTER_CELL.finditer(lower.text)
        if lower.periods and lower.periods[0].is_single:
            second = lower.periods[0]
            earlier, later = sorted((first, second), key=lambda period: period.start.index)
            if later is not second if has_dash else not _are_one_header(upper, lower):
                continue
            start, end, second_span = earlier.start, later.end, second.span
        elif not lower.periods and (
            cell := next((c for c in cells if is_present_word(c[0])), None)
        ):
            start, end = first.start, None
            second_span = (lower.start + cell.start(), lower.start + cell.end())
        else:
            continue
        rows[index] = replace(upper, periods=[Period(first.span, start, end)])
        rows[index + 1] = replace(lower, periods=[Period(second_span, start, end)])
    return rows


def _are_one_header(upper: Row, lower: Row) -> bool:
    """Whether one row has only a title, so that the other has its employer."""
    if not (upper.is_header and lower.is_header):
        return False
    labels = [{f.label for f in row.find_fields("title", "employer")} for row in (upper, lower)]
    has_one_title = labels.count({"title"}) == sum("title" in each for each in labels) == 1
    return has_one_title and bool(upper.neutral and lower.neutral)


def _split_dated_paragraphs(rows: list[Row], text: str) -> Iterator[Row]:
    """Makes a row of each sentence of a paragraph with dates, since each may tell of a job."""
    paragraphs: list[list[Row]] = []
    for row in rows:
        if paragraphs and _is_wrapped(paragraphs[-1][-1], row):
            paragraphs[-1].append(row)
        else:
            paragraphs.append([row])
    for paragraph in paragraphs:
        periods = [period for row in paragraph for period in row.periods]
        is_long = sum(row.word_count for row in paragraph) > MAX_HEADER_WORDS
        if not (periods and is_long):
            # In a CV without capitals, a line in lower case may be the next header.
            is_wrapped = len(paragraph) > 1 and not periods and not paragraph[0].text.islower()
            yield from (replace(row, is_wrapped=True) if is_wrapped else row for row in paragraph)
            continue
        first = paragraph[0]
        joined = replace(first, text=text[first.start : paragraph[-1].end], periods=periods)
        for start, end in split_sentences(joined.blank_ranges("0")):
            yield joined.slice(start, end)


def _is_wrapped(row: Row, following: Row) -> bool:
    if following.has_bullet or "\t" in following.text or following.start != row.end + 1:
        return False
    if len(row.text) < _MIN_WRAPPED_LENGTH or row.word_count < 8 or row.text.endswith("."):
        return False
    starts_with_date = any(period.span[0] == following.start for period in following.periods)
    return ends_mid_sentence(row.text) or (following.text[0].islower() and not starts_with_date)

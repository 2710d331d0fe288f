"""Finds the jobs: each is a period of time with a title or an employer beside it."""

from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from evenhand.pipeline.profile.content import SCHOOL_PLACEHOLDER
from evenhand.pipeline.profile.fields import CONFIDENT_SCORE, Field, has_title_noun
from evenhand.pipeline.profile.headers import Header, HeaderFinder
from evenhand.pipeline.profile.rows import Row
from evenhand.pipeline.profile.schema import Job
from evenhand.pipeline.profile.vocabulary import find_phrases, load_words
from evenhand.text.dates import Period

# A sidebar's sections can come between the work heading and the jobs.
_SECTIONS_WITH_JOBS = ("work", "skills", "languages", "summary", None)
_CERTAIN_SCORE = 0.9
_MAX_TITLE_WORDS = 8
_MAX_BREAK_WORDS = 8
_MAX_UNDATED_WORDS = 12
# An employer's dates make a job of their own if its roles leave more than this uncovered.
_MAX_UNCOVERED_MONTHS = 12


@dataclass
class JobEntry:
    header: Header
    period: Period | None = None
    # A length that the CV states: "2 years".
    stated_months: int | None = None
    shares_row: bool = False

    def count_months(self, as_of: date) -> int | None:
        period = self.period
        if period is None or (period.is_single and self.stated_months):
            return self.stated_months
        # One month alone may as well be the start or the end of a long job.
        is_one_month = period.is_single and period.start.month and period.start == period.end
        return None if is_one_month else period.count_months(as_of)

    def has_known_length(self) -> bool:
        """False without dates, and for one month or one year alone."""
        period = self.period
        return bool(
            self.stated_months or (period and (not period.is_single or period.start != period.end))
        )

    def list_periods(self, rows: list[Row]) -> list[Period]:
        """The dates in the header, without those of other jobs in the same row."""
        periods = [period for index in self.header.row_indexes for period in rows[index].periods]
        if self.period and self.shares_row:
            return [self.period]
        # A promotion's single date stands for a longer period.
        return [self.period if self.period and p.span == self.period.span else p for p in periods]

    def build_job(self, as_of: date) -> Job:
        header, period = self.header, self.period
        return Job(
            position=header.title.neutral if header.title else None,
            name=header.employer.neutral if header.employer else None,
            start_date=str(period.start) if period else None,
            end_date=str(period.end) if period and period.end else None,
            months=self.count_months(as_of),
            current=period is not None and period.end is None,
        )


def remove_career_breaks(rows: list[Row]) -> list[Row]:
    """Time out of work is no job, and leaves no trace."""
    removed_indexes = set()
    for index, row in enumerate(rows):
        if row.word_count > _MAX_BREAK_WORDS:
            continue
        phrases = find_phrases("career_breaks", row.text)
        phrase_ends = [row.start + end for _, end in phrases]
        # "Maternity leave cover, Acme" is a job.
        if not phrases or any(
            field.start > phrase_ends[-1] or field.end < row.start + phrases[0][0]
            for field in row.find_fields("title", "employer")
        ):
            continue
        for other in (index, index + 1, index - 1):
            is_in_range = 0 <= other < len(rows)
            if is_in_range and rows[other].periods and (other == index or not rows[other].neutral):
                removed_indexes |= {index, other}
                break
    return [row for index, row in enumerate(rows) if index not in removed_indexes]


def find_jobs(rows: list[Row], as_of: date) -> list[JobEntry]:
    """Newest first."""
    has_dated_work = any(row.section == "work" and row.periods for row in rows)
    has_dated_headers = any(
        row.section == "work" and row.has_range and row.is_header and not row.has_bullet
        for row in rows
    )
    anchor_indexes = [
        index
        for index, row in enumerate(rows)
        if row.periods
        and not (has_dated_headers and _is_description(row))
        and _may_date_job(row)
        and not _repeats_period(rows, index)
    ]
    finder = HeaderFinder(rows, anchor_indexes)
    entries = []
    for index in anchor_indexes:
        header = finder.find_header(index)
        # "Available from May 2028"
        is_future = rows[index].periods[0].count_months(as_of) == 0
        if _is_job(header, rows, has_dated_work) and not (
            is_future and rows[index].section != "work"
        ):
            finder.mark_used(header)
            entries += _list_entries(header, rows)
    entries += _find_undated_jobs(rows, finder, anchor_indexes, has_dated_jobs=bool(entries))
    entries.sort(key=lambda entry: entry.header.anchor_index)
    return sorted(_resolve_nested_entries(entries, rows, as_of), key=_rank_recency, reverse=True)


def _is_description(row: Row) -> bool:
    """Whether a dated row is a duty or an award, in a CV whose jobs have dated headers."""
    if not row.neutral or row.has_blank_employer:
        return False
    if not row.has_range:
        if row.is_prose or row.text[0].islower():
            return True
        titles = row.find_fields("title")
        if _has_date_in_phrase(row):
            is_promotion = find_phrases("promotions", row.text)
            return not any(
                has_title_noun(title) and (is_promotion or title.start == row.start)
                for title in titles
            )
        if not titles and not row.find_fields("employer"):
            return False
        is_duty = row.tags.line_probabilities["work"] > 0.5 and not find_phrases(
            "promotions", row.text
        )
        return is_duty or (bool(titles) and not any(map(_is_certain_title, titles)))
    if row.is_header and not row.text.endswith("."):
        return False
    # A header that runs on into its description starts with its dates, its title or its employer.
    if row.periods[0].span[0] == row.start or "\t" in row.text:
        return False
    titles, employers = row.find_fields("title"), row.find_fields("employer")
    starts_with_field = any(field.start == row.start for field in [*titles, *employers])
    is_duty = row.tags.line_probabilities["work"] > 0.5
    return is_duty and not (
        any(map(_is_certain_title, titles)) and (starts_with_field or employers)
    )


def _has_date_in_phrase(row: Row) -> bool:
    """Whether a function word precedes the first date: "125% of 1999 quota", "won in 2014"."""
    preceding_words = row.text[: row.periods[0].span[0] - row.start].split()
    return bool(preceding_words) and preceding_words[-1] in load_words("function_words")


def _is_certain_title(title: Field) -> bool:
    """Whether `title` names a known occupation, or is capitalised and has a high score."""
    if len(title.neutral.split()) > _MAX_TITLE_WORDS:
        return False
    return has_title_noun(title) or (title.score > _CERTAIN_SCORE and title.neutral[0].isupper())


def _may_date_job(row: Row) -> bool:
    if row.is_header and not row.has_bullet:
        return True
    has_range = row.has_range
    first_start = row.periods[0].span[0] - row.start
    is_in_column = first_start == 0 or row.text[first_start - 1] == "\t"
    if has_range and row.section == "work" and (is_in_column or row.is_header):
        return True
    # A header that runs on into its description, or a sentence: "I worked as a cook from ...".
    has_employer = row.has_blank_employer or row.find_fields("employer")
    return bool(row.find_fields("title") and (has_range or (has_employer and not row.has_bullet)))


def _repeats_period(rows: list[Row], index: int) -> bool:
    """Whether the row has only the second half of stacked dates."""
    if not index or len(rows[index].periods) != 1 or len(rows[index - 1].periods) != 1:
        return False
    return rows[index].periods[0].start is rows[index - 1].periods[0].start


def _is_job(header: Header, rows: list[Row], has_dated_work: bool) -> bool:
    anchor = rows[header.anchor_index]
    header_rows = [rows[index] for index in sorted(header.row_indexes)]
    has_range = anchor.has_range
    title = header.title
    is_student = _is_student(header)
    has_title = bool(title and title.score >= CONFIDENT_SCORE and not is_student)
    has_employer = header.employer_row_index is not None
    # "Scrum Master" and an apprenticeship with an employer are jobs.
    is_education = any(
        row.degrees and row.tags.line_probabilities["job"] < 0.5 for row in header_rows
    )
    if anchor.section == "work":
        if title and has_title and (has_range or has_employer or has_title_noun(title)):
            return True
        if is_education or any(find_phrases("studies", row.text) for row in header_rows):
            return False
        if anchor.has_bullet or not anchor.is_header:
            return has_range and has_employer and (anchor.is_header or not anchor.has_bullet)
        if title or has_employer:
            is_job_line = anchor.has_blank_employer or anchor.tags.line_probabilities["work"] < 0.3
            return has_range or bool(
                title and has_employer and is_job_line and not anchor.text.endswith(".")
            )
        # Dates with nothing beside or below them are what is left of a career break.
        following = rows[header.anchor_index + 1 : header.anchor_index + 2]
        has_description = any(row.section == "work" and not row.periods for row in following)
        return has_range and bool(anchor.neutral or has_description)
    if not (title and has_title) or is_education:
        return False
    if anchor.is_prose and not _is_certain_title(title):
        return False
    if anchor.section in _SECTIONS_WITH_JOBS:
        return has_range or (has_employer and not has_dated_work)
    if anchor.section == "education":
        # Under a heading that covers both, or where columns were read into each other.
        is_at_school = any(SCHOOL_PLACEHOLDER in row.text for row in header_rows)
        is_job_line = any(row.tags.line_probabilities["job"] > 0.8 for row in header_rows)
        return (
            has_range
            and has_employer
            and is_job_line
            and not any(r.degrees for r in header_rows)
            and not (is_at_school and has_dated_work)
        )
    return has_range and not has_dated_work


def _is_student(header: Header) -> bool:
    """True for "Student" and "Nursing Student", but not for "Working Student, Acme"."""
    title = header.title
    if not title or has_title_noun(title):
        return False
    return any(
        end == len(title.neutral) and (start == 0 or header.employer is None)
        for start, end in find_phrases("studies", title.neutral)
    )


def _list_entries(header: Header, rows: list[Row]) -> list[JobEntry]:
    """One entry, or one for each range in the row: "Cook (2010-2012), Chef (2012-2015)"."""
    anchor = rows[header.anchor_index]
    ranges = [period for period in anchor.periods if not period.is_single]
    titles, employers = anchor.find_fields("title"), anchor.find_fields("employer")
    in_order = sorted(ranges, key=lambda period: period.start.index)
    are_consecutive = all(a.end and a.end.index <= b.start.index + 1 for a, b in pairwise(in_order))
    if len(ranges) < 2 or not (
        len(titles) == len(ranges) or (are_consecutive and anchor.is_header)
    ):
        stated_months = (
            anchor.durations[0].months if anchor.durations and anchor.is_header else None
        )
        return [JobEntry(header, (ranges or anchor.periods)[0], stated_months)]

    def select_field(fields: list[Field], index: int, default: Field | None) -> Field | None:
        return fields[index] if len(fields) == len(ranges) else default

    return [
        JobEntry(
            replace(
                header,
                title=select_field(titles, index, header.title),
                employer=select_field(employers, index, header.employer),
            ),
            period,
            shares_row=True,
        )
        for index, period in enumerate(ranges)
    ]


def _find_undated_jobs(
    rows: list[Row], finder: HeaderFinder, anchor_indexes: list[int], *, has_dated_jobs: bool
) -> list[JobEntry]:
    """Jobs with only a length ("Cook, 3 years"), or without any dates."""
    entries = []
    for needs_duration in (True, False):
        for index, row in enumerate(rows):
            if row.section != "work" or index in finder.used_indexes or index in anchor_indexes:
                continue
            if has_dated_jobs and (row.is_wrapped or row.periods):
                continue
            if needs_duration:
                is_candidate = _has_job_length(row)
            else:
                is_short = row.word_count <= _MAX_UNDATED_WORDS and not row.has_bullet
                is_fragment = has_dated_jobs and (row.text[0].islower() or row.text[-1] in ",;")
                is_candidate = (
                    is_short
                    and not is_fragment
                    and row.is_header
                    and bool(row.find_fields("title"))
                )
            if not is_candidate:
                continue
            header = finder.find_header(index)
            if not header.title or (header.title.score < CONFIDENT_SCORE and not header.employer):
                continue
            if needs_duration or not has_dated_jobs or _is_complete(header, rows):
                finder.mark_used(header)
                entries.append(
                    JobEntry(header, None, row.durations[0].months if needs_duration else None)
                )
    return entries


def _has_job_length(row: Row) -> bool:
    if not row.durations:
        return False
    if row.is_header and not row.has_bullet:
        return True
    # "Before that I was a cook at Acme for three years."
    is_job_line = row.tags.line_probabilities["job"] > 0.5
    return is_job_line and bool(row.find_fields("title") and row.find_fields("employer"))


def _is_complete(header: Header, rows: list[Row]) -> bool:
    """Whether a header without dates is as convincing as one with them."""
    is_job_line = rows[min(header.row_indexes)].tags.line_probabilities["job"] > 0.5
    title, employer = header.title, header.employer
    if not (is_job_line and title and employer and employer.score > 0.8):
        return False
    # "CEO of a health company." describes the job above it.
    is_sentence = any(rows[index].text.endswith(".") for index in header.row_indexes)
    return (
        _is_certain_title(title)
        and title.neutral[0].isupper()
        and not (is_sentence and not employer.neutral.endswith(tuple(load_words("abbreviations"))))
    )


def _contains(outer: Period | None, inner: Period | None) -> bool:
    if outer is None or inner is None or outer.is_single:
        return False
    # A year without a month may stand for any month of it.
    tolerance = 1 if outer.start.month and inner.start.month else 6
    if inner.start.index < outer.start.index - tolerance:
        return False
    return outer.end is None or (
        inner.end is not None and inner.end.index <= outer.end.index + tolerance
    )


def _resolve_nested_entries(
    entries: list[JobEntry], rows: list[Row], as_of: date
) -> list[JobEntry]:
    """Groups each entry with the following ones that have no employer of their own."""
    groups: list[list[JobEntry]] = []
    for entry in entries:
        header, parent = entry.header, groups[-1][0] if groups else None
        is_inside = parent is not None and _contains(parent.period, entry.period)
        is_untitled = not header.title or (
            header.title.score < CONFIDENT_SCORE and not header.employer
        )
        if (
            parent
            and parent.header.title
            and is_inside
            and (is_untitled or _is_duty_of(entry, parent, rows))
        ):
            # A project, a posting or an award, with dates of its own.
            continue
        if parent and header.title and _is_role(entry, parent, rows):
            groups[-1].append(entry)
        else:
            groups.append([entry])
    return [entry for group in groups for entry in _resolve_roles(group, rows, as_of)]


def _is_duty_of(entry: JobEntry, parent: JobEntry, rows: list[Row]) -> bool:
    """Whether `entry` is dated inside a sentence, while `parent` has a header."""
    anchor, parent_anchor = rows[entry.header.anchor_index], rows[parent.header.anchor_index]
    return (
        parent_anchor.is_header
        and not parent_anchor.text.endswith(".")
        and (not anchor.is_header or anchor.text.endswith("."))
        and anchor.periods[0].span[0] > anchor.start
        and not (anchor.has_blank_employer or _is_promotion(entry, rows))
    )


def _is_role(entry: JobEntry, parent: JobEntry, rows: list[Row]) -> bool:
    """Whether `entry` is a further role with the employer of `parent`."""
    title, employer_index = parent.header.title, parent.header.employer_row_index
    if not title:
        # Two unfilled employer fields are two employers.
        indexes = (employer_index, entry.header.employer_row_index)
        are_blank = all(index is not None and rows[index].has_blank_employer for index in indexes)
        return not are_blank and _contains(parent.period, entry.period)
    has_employer_line = employer_index is not None and rows[employer_index].end < title.start
    has_no_employer = entry.header.employer_row_index is None
    return has_no_employer and (has_employer_line or _is_promotion(entry, rows))


def _is_promotion(entry: JobEntry, rows: list[Row]) -> bool:
    return any(find_phrases("promotions", rows[index].text) for index in entry.header.row_indexes)


def _resolve_roles(group: list[JobEntry], rows: list[Row], as_of: date) -> list[JobEntry]:
    """`group` is an employer's line or a job, and then further roles with that employer."""
    parent, *roles = group
    for role in roles:
        if role.header.employer_row_index is None:
            role.header.employer = parent.header.employer
    tenure = parent.period
    if not roles or tenure is None:
        return group
    # A role with one date lasts until the next role starts, or as long as the tenure.
    starts = sorted((role.period.start for role in roles if role.period), key=lambda d: d.index)
    for role in roles:
        period = role.period
        is_open = period is not None and period.is_single and _contains(tenure, period)
        if period and is_open and (not parent.header.title or _is_promotion(role, rows)):
            end = next((start for start in starts if start.index > period.start.index), tenure.end)
            role.period = Period(period.span, period.start, end)
            if parent.header.title:
                parent.period = replace(tenure, end=starts[0])
    covered_months = sum(role.count_months(as_of) or 0 for role in roles)
    if parent.header.title or tenure.count_months(as_of) - covered_months > _MAX_UNCOVERED_MONTHS:
        return group
    roles[0].header.row_indexes |= parent.header.row_indexes
    return roles


def _rank_recency(entry: JobEntry) -> tuple[bool, int, int]:
    if entry.period is None:
        return False, 0, 0
    end = entry.period.end
    return end is None, end.index if end else 0, entry.period.start.index

"""Puts the profile together."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import cache
from itertools import groupby
from typing import NamedTuple, cast

from evenhand.inference.tagger import Tagger
from evenhand.pipeline.model_cache import load_tagger
from evenhand.pipeline.passage import Passage, PassageKind, Section
from evenhand.pipeline.profile.content import Content
from evenhand.pipeline.profile.education import find_education
from evenhand.pipeline.profile.experience import years_in
from evenhand.pipeline.profile.genre import require_cv
from evenhand.pipeline.profile.jobs import JobEntry, find_jobs, remove_career_breaks
from evenhand.pipeline.profile.orders import without_orders
from evenhand.pipeline.profile.passages import Piece, merge_items, paragraphs, sentences, wrap_width
from evenhand.pipeline.profile.rows import Row, read_rows
from evenhand.pipeline.profile.schema import EDUCATION_LEVELS, Education, Job, Profile
from evenhand.pipeline.profile.sections import assign_sections
from evenhand.pipeline.profile.spoken_languages import find_languages
from evenhand.pipeline.profile.vocabulary import find_phrases
from evenhand.settings import Settings
from evenhand.text.dates import Period

_MAX_HEADLINE_LENGTH = 150
_MAX_CERTIFICATE_WORDS = 16


class ParsedCv(NamedTuple):
    """A profile and its dates. Each period's `span` holds offsets in the anonymised text."""

    profile: Profile
    # For each of `profile.work`: the dates in its header, and in its employer's line above it.
    job_periods: list[list[Period]]
    # Those in the education section, and those of degrees elsewhere.
    education_periods: list[Period]


@cache
def load_default_tagger() -> Tagger:
    return load_tagger(Settings())


def build_profile(anonymised_text: str, as_of: date, tagger: Tagger | None = None) -> Profile:
    """`as_of` is the day that "present" means. Raises NeedsReview for what is plainly no CV."""
    return parse_cv(anonymised_text, as_of, tagger).profile


def parse_cv(anonymised_text: str, as_of: date, tagger: Tagger | None = None) -> ParsedCv:
    """As `build_profile`, with the offsets of the dates of jobs and education."""
    tagger = tagger or load_default_tagger()
    text_without_orders = without_orders(anonymised_text)
    content = Content(text_without_orders, anonymised_text)
    rows = assign_sections(remove_career_breaks(read_rows(content.text, as_of, tagger)), tagger)
    rows = [row for row in rows if not _is_only_a_place(row)]
    jobs = find_jobs(rows, as_of)
    header_indexes = {index for job in jobs for index in job.header.row_indexes}
    headline_index = _find_headline(rows, header_indexes)
    # What is said twice in one job is kept once.
    unique: dict[tuple[str, PassageKind, int | None], Passage] = {}
    for piece, kind, section, job_index in _cut_pieces(rows, jobs, headline_index):
        quote = content.quote(piece.start, piece.end)
        passage = Passage(
            text=quote, neutral=piece.neutral, kind=kind, section=section, job=job_index
        )
        unique.setdefault((piece.neutral, kind, job_index), passage)
    passages = list(unique.values())
    education = find_education(rows, header_indexes, as_of)
    levels = [entry.level for entry in education if entry.level and entry.is_completed]
    work = [job.build_job(as_of) for job in jobs]
    profile = Profile(
        headline=None if headline_index is None else rows[headline_index].neutral,
        work=work,
        education=[
            Education(
                level=entry.level,
                text=content.quote(entry.row.start, entry.row.end).strip(" ,;|\t"),
                completed=entry.is_completed,
            )
            for entry in education
        ],
        education_level=max(levels, key=EDUCATION_LEVELS.index, default=None),
        certificates=_find_certificates(passages),
        languages=find_languages(passages),
        years_of_experience=_sum_years(jobs, work),
        passages=passages,
        flags=["screener_instructions"] if text_without_orders != anonymised_text else [],
    )
    require_cv(content.text, rows, profile, tagger)

    def locate_periods(periods: list[Period]) -> list[Period]:
        return [
            replace(
                period, span=(content.to_original_offset(start), content.to_original_offset(end))
            )
            for period in sorted(set(periods), key=lambda period: period.span)
            for start, end in [period.span]
        ]

    education_periods = [period for entry in education for period in entry.periods]
    for index, row in enumerate(rows):
        education_periods += (
            row.periods if row.section == "education" and index not in header_indexes else []
        )
    return ParsedCv(
        profile,
        [locate_periods(job.list_periods(rows)) for job in jobs],
        locate_periods(education_periods),
    )


def _is_only_a_place(row: Row) -> bool:
    """Where someone lived or worked says more of origin than of work. A licence's state stays."""
    if row.periods or row.section in ("certificates", "languages") or row.word_count > 6:
        return False
    if row.is_wrapped:
        return False
    has_only_places = row.find_fields("place") and not row.tags.split_cells([])
    return bool(has_only_places) and not row.has_blank_employer


def _sum_years(jobs: list[JobEntry], work: list[Job]) -> float | None:
    """None if the lengths of most jobs are unknown, and the others add up to little."""
    years = years_in(work)
    known_count = sum(job.has_known_length() for job in jobs)
    return None if not known_count or (2 * known_count < len(jobs) and (years or 0) < 1) else years


def _find_certificates(passages: list[Passage]) -> list[str]:
    certificates = [
        item
        for passage in passages
        if passage.section in ("certificates", "skills", "education")
        for item in (passage.neutral.split("; ") if passage.kind == "list" else [passage.neutral])
        if len(item.split()) <= _MAX_CERTIFICATE_WORDS
        if passage.section == "certificates" or find_phrases("certificates", item)
    ]
    return list(dict.fromkeys(certificates))


def _find_headline(rows: list[Row], header_indexes: set[int]) -> int | None:
    """The row in which people say what they are: at the top, or after a sidebar."""
    for index, row in enumerate(rows):
        if index in header_indexes or row.section == "work":
            break
        if (row.has_bullet and index) or row.periods or len(row.neutral) > _MAX_HEADLINE_LENGTH:
            continue
        precedes_main_column = any(
            other.section in ("summary", "work") or other.word_count > 8
            for other in rows[index + 1 : index + 2]
        )
        is_after_sidebar = precedes_main_column and row.section not in ("education", "certificates")
        if (row.section is None or is_after_sidebar) and row.is_header and row.find_fields("title"):
            return index
    return None


def _assign_jobs(
    rows: list[Row], jobs: list[JobEntry], headline_index: int | None
) -> Iterator[tuple[Section, int | None, bool]]:
    """For each row: its section, its job, and whether it is the headline or heads that job."""
    job_indexes = {row: index for index, job in enumerate(jobs) for row in job.header.row_indexes}
    job_index, follows_headline = None, False
    for index, row in enumerate(rows):
        if index and row.section != rows[index - 1].section:
            job_index, follows_headline = None, False
        job_index = job_indexes.get(index, job_index)
        follows_headline |= index == headline_index
        section = "summary" if follows_headline else row.section or "summary"
        section = "other" if section == "volunteering" else section
        is_header = index in job_indexes or index == headline_index
        yield cast(Section, section) if job_index is None else "work", job_index, is_header


def _cut_pieces(
    rows: list[Row], jobs: list[JobEntry], headline_index: int | None
) -> Iterator[tuple[Piece, PassageKind, Section, int | None]]:
    width = wrap_width(rows)
    assigned_rows = zip(_assign_jobs(rows, jobs, headline_index), rows, strict=True)
    for (section, job_index, is_header), group in groupby(assigned_rows, key=lambda pair: pair[0]):
        block = [row for _, row in group if row.neutral]
        if is_header and job_index is None:
            yield Piece(block[0].start, block[0].end, block[0].neutral), "headline", section, None
            continue
        pieces = []
        if is_header and job_index is not None:
            # Several jobs may share a row.
            titles = []
            for index, job in enumerate(jobs):
                title = job.header.title
                if title and any(row.start <= title.start < row.end for row in block):
                    titles.append(title)
                    yield Piece(title.start, title.end, title.neutral), "title", section, index
            employers = [employer] if (employer := jobs[job_index].header.employer) else []
            for row in (row for row in block if row.is_header):
                cells = row.tags.split_cells([*titles, *employers])
                cells += [each for each in employers if row.start <= each.start < row.end]
                pieces += [Piece(cell.start, cell.end, cell.neutral) for cell in cells]
            # A header that runs on into sentences is read as sentences.
            block = [row for row in block if not row.is_header]
        pieces += [
            piece for paragraph in paragraphs(block, width) for piece in sentences(paragraph)
        ]
        for piece in merge_items(sorted(pieces, key=lambda piece: piece.start)):
            yield piece, "list" if piece.is_list else "text", section, job_index

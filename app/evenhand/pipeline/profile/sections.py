"""Finds the headings, and gives every other row its section."""

import re
from collections import Counter
from dataclasses import replace
from itertools import takewhile

from evenhand.inference.labels import DEGREE_LABELS, SECTIONS
from evenhand.inference.tagger import Tagger
from evenhand.pipeline.profile.content import to_neutral
from evenhand.pipeline.profile.rows import Row
from evenhand.pipeline.profile.vocabulary import find_phrases, load_tokens
from evenhand.text.folding import tokens_in

_LABEL = re.compile(r"(?:\[\w+\]\W*)*([^:\t\d]{3,45})[:\t][:*\s]*(?=\S)")
_CELL_SEPARATOR = re.compile(r"[\t|]|\s[-–—]\s")
_MAX_HEADING_WORDS = 7
_MIN_PROBABILITY = 0.5
# For a heading that is not styled like the CV's other headings.
_MIN_PROBABILITY_OUT_OF_STYLE = 0.9
_CERTAIN_PROBABILITY = 0.98
_LIST_SECTIONS = ("skills", "certificates")
# A CV has these once, so they are never a sub-heading or an item of a list.
_MAIN_SECTIONS = ("work", "education")


def _choose_heading(line_probabilities: dict[str, float]) -> tuple[str, float]:
    """The likeliest section, and the probability that the line is a heading at all."""
    probabilities = {section: line_probabilities[f"heading:{section}"] for section in SECTIONS}
    return max(probabilities, key=probabilities.__getitem__), sum(probabilities.values())


def _ends_like_prose(row: Row) -> bool:
    return row.text.endswith((",", ";")) or (row.text.endswith(".") and not row.text.isupper())


def _classify_heading(row: Row) -> tuple[str, float] | None:
    is_list_item = row.has_bullet and not (row.text.isupper() or row.is_numbered)
    word_count = sum(len(word) > 1 for word in row.neutral.split())
    if row.periods or is_list_item or not row.neutral or word_count > _MAX_HEADING_WORDS:
        return None
    if row.is_wrapped or _ends_like_prose(row) or row.text.count(",") > 2:
        return None
    # "Skills: Leadership" has its content with it.
    if re.search(r":\W*\w", row.neutral) or row.has_blank_employer:
        return None
    if word_count > 1 and load_tokens("licence_headings").issuperset(tokens_in(row.neutral)):
        return "certificates", 1.0
    section, probability = _choose_heading(row.tags.line_probabilities)
    titles = row.find_fields("title", min_score=_MIN_PROBABILITY_OUT_OF_STYLE)
    if probability <= _MIN_PROBABILITY or titles:
        return None
    resembles_job = (
        word_count > 4 or _CELL_SEPARATOR.search(row.text) or row.find_fields("title", "employer")
    )
    return (
        None
        if resembles_job and probability < _MIN_PROBABILITY_OUT_OF_STYLE
        else (section, probability)
    )


def assign_sections(rows: list[Row], tagger: Tagger) -> list[Row]:
    """The rows that are neither headings nor referees, with `section` set."""
    headings = [_classify_heading(row) for row in rows]
    repeat_counts = Counter(row.text for row in rows)
    content_rows: list[Row] = []
    section: str | None = None
    # The heading of `section`, which shows the style of the CV's headings.
    opening: Row | None = None
    for index, (row, heading) in enumerate(zip(rows, headings, strict=True)):
        if heading and section == "work" and _is_employer(heading[0], rows[index - 1 : index + 6]):
            heading = None
        if heading and section in _LIST_SECTIONS and all(headings[index + 1 : index + 2]):
            # It heads nothing, so it is the list's last item: "First Aid".
            is_in_style = row.text.isupper() and opening is not None and opening.text.isupper()
            heading = heading if is_in_style or heading[1] > _CERTAIN_PROBABILITY else None
        if heading and not _is_list_item_or_wrapped(row, *heading, section, opening):
            following = (
                rows[i] for i in takewhile(lambda i: not headings[i], range(index + 1, len(rows)))
            )
            is_subheading = (
                section == "work"
                and opening is not None
                and _is_subheading(
                    row, heading[0], opening, repeat_counts[row.text], list(following)
                )
            )
            # Personal details are masked, and must leave no trace: the section around them goes on.
            if heading[0] != "personal" and not is_subheading:
                section, opening = heading[0], row
                if section == "other" and _lists_skills(rows[index + 1 : index + 3]):
                    section = "skills"
            if heading[0] == "certificates" and find_phrases("licence_headings", row.text):
                content_rows.append(replace(row, section="certificates"))
            continue
        if section == "references":
            section = _find_section_after_references(row, headings[index + 1 : index + 2])
            if section == "references":
                continue
        row.section = section
        if labelled := _parse_labelled_row(row, tagger):
            row, opens_section = labelled
            section = row.section if opens_section else section
        content_rows.append(row)
    return content_rows


def _lists_skills(rows: list[Row]) -> bool:
    """For a vague heading, such as "Highlights", above `rows`."""
    return any(
        row.tags.line_probabilities["skills"] > 0.8
        for row in rows
        if not row.is_prose or row.text.count(",") > row.word_count / 4
    )


def _is_employer(named: str, neighbours: list[Row]) -> bool:
    """Whether `neighbours[1]` is a name below a job's dates, such as "Acme Education"."""
    if named != "education" or len(neighbours) < 3 or not neighbours[0].periods:
        return False
    return neighbours[1].word_count > 1 and not any(
        row.find_fields(*DEGREE_LABELS) or row.tags.line_probabilities["education"] > 0.5
        for row in neighbours[2:]
    )


def _is_list_item_or_wrapped(
    row: Row, named: str, probability: float, section: str | None, opening: Row | None
) -> bool:
    if opening is None or row.text.isupper():
        return False
    if row.text[0].islower() and not opening.text[0].islower():
        return True
    if named == section == "skills":
        # "Leadership skills"
        return row.word_count > 1 and row.neutral == row.neutral.capitalize()
    if opening.text.isupper() and section == "skills":
        return named not in _MAIN_SECTIONS or row.word_count > 1
    is_in_list = section == "skills" or opening.text.isupper()
    return is_in_list and probability < _MIN_PROBABILITY_OUT_OF_STYLE


def _is_subheading(
    row: Row, named: str, opening: Row, repeat_count: int, following: list[Row]
) -> bool:
    """Whether a heading in the work section, such as "Projects", is part of a job."""
    is_less_prominent = (opening.text.isupper() and not row.text.isupper()) or (
        row.text.endswith(":") and not opening.text.endswith(":")
    )
    if named not in ("skills", "projects", "summary", "other"):
        # The tagger may take a label such as "Results:" for any section.
        is_uncertain = _choose_heading(row.tags.line_probabilities)[1] < _CERTAIN_PROBABILITY
        is_label = is_uncertain and (repeat_count > 1 or is_less_prominent)
        starts_with_prose = any(other.is_prose or other.has_bullet for other in following[:1])
        return (
            is_label
            and starts_with_prose
            and named not in ("work", "volunteering", "references")
            and (repeat_count > 1 or _contains_job_header(following))
            and not (named == "education" and following[0].degrees)
        )
    if repeat_count > 1 or (is_less_prominent and named != "other"):
        return True
    # Description first and then a job's header: the jobs go on.
    starts_with_entry = any(other.periods for other in following[:1]) or (
        any(other.periods for other in following[1:3]) and named == "other"
    )
    return not starts_with_entry and _contains_job_header(following)


def _contains_job_header(rows: list[Row]) -> bool:
    """Also for dates in a row of their own, next to a title and an employer."""
    for index, row in enumerate(rows):
        if _has_job_dates(row):
            return True
        if row.has_range and not row.neutral:
            header = [other for other in rows[max(index - 1, 0) : index + 2] if other.is_header]
            if any(other.find_fields("title") for other in header) and any(
                other.has_blank_employer or other.find_fields("employer") for other in header
            ):
                return True
    return False


def _has_job_dates(row: Row) -> bool:
    return row.has_range and not row.has_bullet and row.tags.line_probabilities["job"] > 0.5


def _find_section_after_references(row: Row, next_headings: list[tuple[str, float] | None]) -> str:
    """After a sidebar that ends with referees, the main column may begin without a heading."""
    if _has_job_dates(row):
        return "work"
    precedes_main = any(heading and heading[0] in ("summary", "work") for heading in next_headings)
    is_headline = precedes_main and "[" not in row.text and row.find_fields("title")
    return "summary" if is_headline or (row.word_count > 12 and not row.is_header) else "references"


def _parse_labelled_row(row: Row, tagger: Tagger) -> tuple[Row, bool] | None:
    """For a heading with content in its row: the row to keep, and whether the section goes on."""
    label = None if row.has_bullet else _LABEL.match(row.text)
    if not label or not (label_text := to_neutral(label[1])) or len(label_text.split()) > 4:
        return None
    named, probability = _choose_heading(tagger.tag(label_text).line_probabilities)
    if probability < _MIN_PROBABILITY_OUT_OF_STYLE or named in ("personal", "references"):
        return None
    if row.periods and row.periods[0].span[0] < row.start + label.end():
        return None
    line_probabilities = row.tags.line_probabilities
    if named in ("languages", "other") and line_probabilities[named] > _MIN_PROBABILITY:
        # Often among the personal details at the end, where they belong to no job.
        return replace(row, section=named), row.section == "work"
    is_in_table = "\t" in label[0] and ":" not in label[0]
    if row.section == "work" and line_probabilities["work"] + line_probabilities["job"] > 0.5:
        return None
    if is_in_table or named == "education" or (named == "work" and row.periods):
        return replace(row.slice(label.end(), len(row.text)), section=named), True
    if row.section in _MAIN_SECTIONS or named in ("work", "languages"):
        return None
    return replace(row, section=named), False

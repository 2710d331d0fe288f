"""Home addresses, and the other contact details that have no fixed format."""

import re
from collections.abc import Iterator

from evenhand.inference.labels import DEGREE_LABELS, SpanLabel
from evenhand.inference.ner import NerModel
from evenhand.inference.tagger import Span
from evenhand.pipeline.anonymise.common_words import is_english_job_word
from evenhand.pipeline.anonymise.cv_text import CvText, Range, Segment
from evenhand.pipeline.anonymise.degree_guard import ABBREVIATION, starts_with_degree
from evenhand.pipeline.anonymise.identity_words import compile_pattern, get_words
from evenhand.pipeline.anonymise.spans import ADDRESS, EMAIL, LINK, NAME, PERSONAL, PHONE
from evenhand.pipeline.anonymise.structure import Structure
from evenhand.text.folding import words_in

_SOURCE = "addresses"
_DETAIL_THRESHOLD = 0.4
# Outside the contact details, an address also needs a house number or a postcode.
_BODY_THRESHOLD = 0.85
_MAX_CELL_WORDS = 16
_MAX_BLOCK_LINES = 4
_SIGNATURE_LINE_COUNT = 4
_HANDLE = re.compile(r"[^\W\d][\w.-]*(?:[\d_]|[a-z]\.[a-z])[\w.-]*")
_POSTCODE = re.compile(
    r"\b(?:\d{5,6}|\d\d-\d{3}|\d{4}[ -](?:\d{3}|[A-Z]{2})|\d[A-Z]{2}|\d[A-Z]\d)\b"
)
_STREET = re.compile(r"\d{1,4}\w?,?(?: [A-Z][\w'.-]+,?){2,5}")
# With the street and house number that may follow it.
_TOWN = re.compile(
    r"(?:\d+ )?[^\W\da-z][\w'’-]+(?:,? [^\W\da-z][\w'’-]+){0,3}"
    r"(?:,? (?:[a-z]{2,6}\.? ){1,2}[^\W\da-z][\w'’ -]{2,25} \d{1,3}(?:/\d+)?\b)?"
)
_FULL_DATE = re.compile(
    r"\b\d\d?(?:\W{0,2}[^\W\d]\D{1,18}|\D\d\d?\D|, )\d{4}\b|\d{4}-\d\d-\d\d|\d\.\d\d\.\d\d"
)


def find_addresses(
    cv: CvText, structure: Structure, sentences: list[Range], ner: NerModel
) -> Iterator[Span]:
    for index in _list_contact_lines(cv, structure):
        for cell in cv.list_cells(index):
            yield from _find_in_cell(cv, structure, cell, ner)
    for start, end in sentences:
        segment = cv.get_segment(start, end)
        is_in_details = structure.is_in_details(cv.get_line_index(start))
        phrases = (
            "(?:{residence_phrases}|{location_phrases})" if is_in_details else "{residence_phrases}"
        )
        yield from _find_in_sentence(cv, segment)
        for match in compile_pattern(rf"\b{phrases} ").finditer(cv.folded, start, end):
            if town := _TOWN.match(cv.unmasked, match.end(), end):
                yield Span(match.start(), town.end(), ADDRESS, source=_SOURCE)
    yield from _find_signing_lines(cv, structure)


def _list_contact_lines(cv: CvText, structure: Structure) -> list[int]:
    """The lines among personal details, or in a block around an e-mail address or a phone."""
    indices = {index for index in range(len(cv.lines)) if structure.is_in_details(index)}
    for span in cv.spans:
        index = cv.get_line_index(span.start)
        is_name_line = span.label == NAME and not cv.list_cells(index)
        if span.label not in (EMAIL, PHONE, ADDRESS) and not is_name_line:
            continue
        indices.add(index)
        # Around a page footer, the body text continues.
        is_footer = cv.document.lines[index].margin or {NAME} < cv.get_labels(index)
        for step in () if is_footer else (1,) if is_name_line else (-1, 1):
            other = cv.find_adjacent_line(index, step)
            for _ in range(_MAX_BLOCK_LINES):
                if other is None or other in structure.headings | structure.period_lines:
                    break
                indices.add(other)
                other = cv.find_adjacent_line(other, step)
    return sorted(indices - structure.period_lines)


def _find_in_cell(cv: CvText, structure: Structure, cell: Range, ner: NerModel) -> Iterator[Span]:
    index = cv.get_line_index(cell[0])
    segment = cv.get_segment(*cell)
    words = words_in(segment.text)
    labels = get_words("phone_labels", "link_labels", "name_labels", "number_words", "email_labels")
    if len(segment.text.split()) > _MAX_CELL_WORDS or (words and labels.issuperset(words)):
        return
    line = cv.get_line_segment(index)
    is_in_details = structure.is_in_details(index)
    has_full_date = is_in_details and _FULL_DATE.search(segment.text) and len(words) <= 4
    if has_full_date and line.get_mean_score("date", "personal", "place", within=cell) > 0.7:
        yield Span(*cell, PERSONAL, source=_SOURCE)
        return

    def get_score(*labels: SpanLabel) -> float:
        return max(segment.get_mean_score(*labels), line.get_mean_score(*labels, within=cell))

    score = get_score("contact", "place")
    if is_in_details and cv.get_labels(index) & {EMAIL, PHONE}:
        score = get_score("contact", "place", "name")
    # With a section for degrees, letters among the details are not one: "M.A. Jinnah Road".
    may_be_degree = not (is_in_details and "education" in structure.sections)
    work_labels = ("school", *DEGREE_LABELS) if may_be_degree else ()
    work_score = float(segment.get_scores("title", "skill", *work_labels).max())
    threshold = _DETAIL_THRESHOLD if is_in_details else 0.7
    has_postcode = is_in_details and _POSTCODE.search(segment.text) is not None
    if (
        may_be_degree
        and not has_postcode
        and (re.search(rf"\b{ABBREVIATION}", segment.text) or starts_with_degree(cv, *cell))
        and get_score("contact") < 0.9
    ):
        return
    is_street = is_in_details and _STREET.fullmatch(segment.text) is not None
    is_address = score > threshold or has_postcode or is_street
    is_address &= (
        work_score < 0.5
        or score > 0.9
        or (has_postcode and (score > 0.2 or len(segment.text) < 12))
    )
    # A town and a state's code, with no comma: "Towson MD".
    has_code = not may_be_degree and re.fullmatch(r"[A-Z][a-z]+ [A-Z]{2}", segment.text)
    is_address |= bool(has_code) and not is_english_job_word(words[0])
    # The tagger takes many towns for employers or titles.
    may_be_town = (
        is_in_details
        and len(words) <= 6
        and not any(map(str.islower, segment.text.split()))
        and (cv.list_cells(index) == [cell] or len(words) > 1)
        and any(
            cv.get_labels(other) or _POSTCODE.search(cv.lines[other])
            for other in cv.list_neighbours(index)
        )
        and not all(is_english_job_word(word) for word in words if len(word) > 2)
    )
    town = (
        segment.text.rpartition(", ")[2]
        if len(words[-1:] and words[-1]) > 2
        else re.sub(r"\W+\w\w$", "", segment.text)
    )
    is_headline = "," in segment.text and segment.get_scores("title").max() > 0.5
    if is_address or (
        may_be_town and not is_headline and ner.compute_probability("LOC", town) > 0.5
    ):
        is_handle = _HANDLE.fullmatch(segment.text) and not segment.text.isupper()
        # "Skills: ..." in a cell of its own is not an address.
        if get_words("work_labels").isdisjoint(words):
            yield Span(*cell, LINK if is_handle else ADDRESS, score, _SOURCE)
    elif is_in_details and get_words("credential_labels", "work_labels").isdisjoint(words):
        # "Accountant, Leeds, UK". The state of a licence is a place, not a contact detail.
        for run in line.find_runs(line.get_scores("contact") > 0.6):
            start, end = line.get_run_range(run)
            if cell[0] <= start and end <= cell[1] and not cv.text[start:end].islower():
                # The start of the cell is the street, unless it is a headline.
                start = start if work_score > 0.5 or not cv.text[start].isdigit() else cell[0]
                yield Span(start, end, ADDRESS, source=_SOURCE)


def _find_in_sentence(cv: CvText, segment: Segment) -> Iterator[Span]:
    if segment.get_max_score("contact") < _BODY_THRESHOLD:
        return
    scores = segment.get_scores("contact")
    for run in segment.find_runs(scores > 0.5):
        start, end = segment.get_run_range(run)
        text = cv.text[start:end]
        if scores[run].mean() < _BODY_THRESHOLD:
            continue
        if _HANDLE.fullmatch(text) and text[0].islower() and len(text) > 5:
            yield Span(start, end, LINK, source=_SOURCE)
        elif re.search(r"\d", text) and len(words_in(text)) > 1 and len(text) > 10:
            yield Span(start, end, ADDRESS, source=_SOURCE)


def _find_signing_lines(cv: CvText, structure: Structure) -> Iterator[Span]:
    """The place and date beside a signature: "Ulm, 1.2.2020"."""
    indices = [index for index, line in enumerate(cv.lines) if line.strip()]
    for index in indices[-_SIGNATURE_LINE_COUNT:]:
        if index not in structure.dated_lines - structure.period_lines:
            continue
        is_signed = any(NAME in cv.get_labels(other) for other in cv.list_neighbours(index))
        for cell in cv.list_cells(index):
            text = cv.text[slice(*cell)]
            if not re.fullmatch(r"\D{3,30}, .{0,22}\d\.?(?: r\.)?", text):
                continue
            segment = cv.get_segment(*cell)
            is_entry = segment.get_scores("title", "employer", "school", *DEGREE_LABELS).max() > 0.5
            is_town = (
                len(text.partition(",")[0].split()) == 1 or segment.get_mean_score("place") > 0.2
            )
            if is_town and not is_entry and (is_signed or _FULL_DATE.search(text)):
                yield Span(*cell, PERSONAL, source=_SOURCE)

"""Clauses that disclose a protected attribute. The tagger does not predict which attribute."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from evenhand.inference.labels import DEGREE_LABELS, SpanLabel
from evenhand.inference.tagger import Span
from evenhand.pipeline.anonymise.cv_text import CvText, Range, Segment
from evenhand.pipeline.anonymise.degree_guard import ABBREVIATION
from evenhand.pipeline.anonymise.entries import find_date_line, list_job_parts
from evenhand.pipeline.anonymise.identity_words import compile_pattern, get_words
from evenhand.pipeline.anonymise.recognisers.career_breaks import list_entry_spans
from evenhand.pipeline.anonymise.spans import DELETION, PERSONAL
from evenhand.pipeline.anonymise.structure import Structure
from evenhand.text.folding import aligned_fold

_SOURCE = "disclosures"
# A clause needs one word above the calibrated threshold, and extends over the adjacent words that
# are above this fraction of it.
_EXTENSION_RATIO = 0.5
# The `personal` label marks unlabelled personal details, such as "ledig, 2 Kinder".
_PERSONAL_THRESHOLD = 0.4
_PERSONAL_THRESHOLD_IN_BODY = 0.9
# These sections have little job content to lose, so their threshold is lower.
_PRIVATE_SECTIONS = ("top", "personal", "volunteering", "other")
_PRIVATE_SECTION_THRESHOLD = 0.7
# An entry of at most this many words that names a group is deleted whole.
_MAX_ENTRY_WORDS = 12
_MAX_GAP_WORDS = 2
_SEPARATORS = " ,;:/|·–—-"
_CLAUSE_BOUNDARIES = frozenset(",;:|·–—().!?")


def find_disclosures(cv: CvText, structure: Structure, sentences: list[Range]) -> Iterator[Span]:
    deletions = []
    for start, end in sentences:
        index = cv.get_line_index(start)
        segment = cv.get_segment(start, end)
        if compile_pattern(r"\b{declarations}\b").search(
            aligned_fold(segment.text.replace(",", ""))
        ):
            yield Span(start, end, PERSONAL, source=_SOURCE)
            continue
        if compile_pattern(r"{closings}\W*").fullmatch(cv.folded, start, end):
            continue
        if index in structure.headings and not segment.tagged.find_spans("disclosure"):
            continue
        is_selected = _select_words(segment, structure.sections[index])
        if not is_selected.any():
            continue
        if degree := re.match(ABBREVIATION, segment.text):
            # A school's name may disclose a religion, but its degree stays.
            is_selected &= [start >= degree.end() for start, _ in segment.tagged.words]
        if not is_selected.any():
            continue
        if job_parts := list_job_parts(cv, structure, index):
            _extend_to_clauses(segment, is_selected)
            is_selected &= ~_select_job_words(segment, structure, job_parts)
        elif not _has_content(segment, is_selected, structure):
            if spans := list_entry_spans(cv, structure, start, end):
                yield from spans
                continue
            deletions.append(Span(start, end, DELETION, source=_SOURCE))
            is_whole_line = (start, end) == cv.get_content_range(index)
            if is_whole_line and (date_index := find_date_line(cv, structure, index)) is not None:
                deletions.append(Span(*cv.get_line_range(date_index), DELETION, source=_SOURCE))
            continue
        else:
            _extend_to_clauses(segment, is_selected)
        deletions += [
            Span(*segment.get_range(*_include_punctuation(segment, run)), DELETION, source=_SOURCE)
            for run in _merge_runs(segment, segment.find_runs(is_selected))
        ]
    yield from deletions
    if deletions:
        yield from _find_emptied_headings(cv.add_spans(deletions), structure)


def _select_words(segment: Segment, section: str) -> NDArray[np.bool_]:
    """For each word, whether it is in a disclosure. Empty if no token is above a threshold."""
    is_in_details = section in ("top", "personal")
    threshold = segment.tagged.disclosure_threshold
    if section in _PRIVATE_SECTIONS:
        threshold = min(threshold, _PRIVATE_SECTION_THRESHOLD)
    thresholds: dict[SpanLabel, float] = {
        "disclosure": threshold,
        "personal": _PERSONAL_THRESHOLD if is_in_details else _PERSONAL_THRESHOLD_IN_BODY,
    }
    group = compile_pattern(r"(?<!honor )(?<!honors )\b{group_names}\b").search(
        aligned_fold(segment.text)
    )
    if group and len(segment.text.split()) <= _MAX_ENTRY_WORDS:
        return ~segment.is_placeholder
    if not group and all(segment.get_max_score(key) <= value for key, value in thresholds.items()):
        return np.zeros(0, dtype=bool)
    scores = np.max([segment.get_scores(label) / value for label, value in thresholds.items()], 0)
    if is_in_details:
        # A headline: "Personal Trainer".
        scores *= (segment.get_scores("title") < 0.5) | (segment.get_scores("disclosure") > 0.5)
    if group:
        scores[[group.start() <= start < group.end() for start, _ in segment.tagged.words]] = 2
    is_selected = np.zeros(len(scores), dtype=bool)
    for run in segment.find_runs(scores > _EXTENSION_RATIO):
        # A label alone discloses nothing: "Health: ran the clinic".
        is_label = len(run) == 1 and segment.words[run.stop : run.stop + 1] == [":"]
        is_selected[run] = scores[run].max() > 1 and not is_label
    return is_selected


def _is_content_word(segment: Segment, index: int) -> bool:
    word = segment.words[index]
    if segment.is_placeholder[index] or not word[0].isalnum():
        return False
    return (word.isupper() and len(word) > 1) or aligned_fold(word) not in get_words("connectors")


def _select_dates(segment: Segment, structure: Structure) -> NDArray[np.bool_]:
    periods = [
        period.span
        for period in structure.periods
        if period.span[0] <= segment.offsets[-1] and period.span[1] > segment.offsets[0]
    ]
    return np.array(
        [any(first <= start < last for first, last in periods) for start, _ in segment.word_ranges]
    )


def _select_job_words(
    segment: Segment, structure: Structure, job_parts: list[Range]
) -> NDArray[np.bool_]:
    """The words of a job's heading that are never deleted: its title, employer and dates."""
    is_kept = np.zeros(len(segment.words), dtype=bool)
    is_labelled = segment.get_scores("title", "employer") > 0.3
    for first, last in job_parts:
        indices = [i for i, (start, _) in enumerate(segment.word_ranges) if first <= start < last]
        # A remark in lower case may follow: "Clerk at Oakum until my maternity leave".
        while any(is_labelled[indices]) and segment.words[indices[-1]].islower():
            if is_labelled[indices[-1]]:
                break
            indices.pop()
        is_kept[indices] = True
    for run in segment.find_runs(_select_dates(segment, structure))[:1]:
        is_kept[run] = True
    return is_kept


def _has_content(segment: Segment, is_selected: NDArray[np.bool_], structure: Structure) -> bool:
    """Whether the sentence says anything about work without the selected words."""
    is_other = ~is_selected & ~_select_dates(segment, structure)
    indices = [i for i in np.flatnonzero(is_other).tolist() if _is_content_word(segment, i)]
    if re.match(ABBREVIATION, segment.text):
        return True
    if indices and segment.get_scores("title", "skill", *DEGREE_LABELS)[indices].max() < 0.5:
        # A relative's name or a birthplace at the end of the disclosure is part of it.
        is_trailing = indices[0] > np.flatnonzero(is_selected)[0] and len(indices) <= 2
        is_name = is_trailing and segment.words[indices[-1]].istitle()
        is_list = not _CLAUSE_BOUNDARIES.isdisjoint(segment.words[:-1]) and ":" not in segment.words
        if (is_name and is_selected.sum() > 3) or (len(indices) == 1 and not is_list):
            return False
    # A contact line keeps its placeholders.
    return bool(indices) or bool(segment.is_placeholder.any() and segment.words[-1] != ".")


def _extend_to_clauses(segment: Segment, is_selected: NDArray[np.bool_]) -> None:
    """Select the function words that would be left dangling, and short gaps in a clause."""
    words = segment.words
    for gap in segment.find_runs(~is_selected):
        is_enclosed = gap[0] > 0 and gap.stop < len(words) and is_selected[gap[0] - 1]
        if is_enclosed and is_selected[gap.stop] and len(gap) <= _MAX_GAP_WORDS:
            is_selected[gap] = segment.get_scores("title", "skill")[gap].max() < 0.5
    is_boundary = np.array([word in _CLAUSE_BOUNDARIES for word in words]) | segment.is_placeholder
    for clause in segment.find_runs(~is_boundary):
        if not is_selected[clause].any():
            continue
        content = [i for i in clause if not is_selected[i] and _is_content_word(segment, i)]
        if clause[0] and words[clause[0] - 1] == "(" and len(content) == 1:
            content = []
        last_kept = content[-1] if content else clause[0] - 1
        if is_selected[last_kept + 1 : clause.stop].any():
            is_selected[last_kept + 1 : clause.stop] = True
    # A hyphen or an apostrophe does not end a word.
    for match in re.finditer(r"\w+(?:['’-]\w+)+", segment.text):
        inside = [match.start() <= start < match.end() for start, _ in segment.tagged.words]
        is_selected[inside] = is_selected[inside].any()


def _merge_runs(segment: Segment, runs: list[range]) -> list[range]:
    """Join the runs that have only punctuation between them."""
    merged = runs[:1]
    for run in runs[1:]:
        if any(word[0].isalnum() for word in segment.words[merged[-1].stop : run.start]):
            merged.append(run)
        else:
            merged[-1] = range(merged[-1].start, run.stop)
    return merged


def _include_punctuation(segment: Segment, run: range) -> Range:
    """The range of `segment.text` to delete, so that the rest is punctuated correctly."""
    text = segment.text
    start, end = segment.tagged.words[run[0]][0], segment.tagged.words[run[-1]][1]
    end += len(text[end:]) - len(text[end:].lstrip("+%'’\"”"))
    for opening, closing in ("()", "[]"):
        balance = text.count(opening, start, end) - text.count(closing, start, end)
        has_opening, has_closing = text[:start].endswith(opening), text[end:].startswith(closing)
        start -= has_opening and (balance < 0 or has_closing)
        end += has_closing and (balance > 0 or has_opening)
    before, after = text[:start].rstrip(_SEPARATORS), text[end:].lstrip(_SEPARATORS)
    left, right = len(before), len(text) - len(after)
    if not before or before.endswith("("):
        return left, right if any(map(str.isalnum, after)) else len(text)
    if not after or after[0] in ".!?)":
        return left, right
    left_gap, right_gap = text[left:start].strip(), text[end:right].strip()
    is_prose = text.endswith(".") and text.count(",") == 2
    next_word = aligned_fold(after.split()[0])
    is_parenthetical = left_gap == right_gap == "," and (
        next_word in get_words("connectors") or (is_prose and " " not in before)
    )
    if is_parenthetical and text[right - 1] == " ":
        return left, right - 1
    return (left, end) if right_gap and not left_gap else (start, right)


def _find_emptied_headings(cv: CvText, structure: Structure) -> Iterator[Span]:
    """A heading above nothing would show that something was deleted."""
    headings = sorted(structure.headings)
    for index, following in zip(headings, [*headings[1:], len(cv.lines)], strict=False):
        start, end = cv.line_starts[index + 1], cv.line_starts[following]
        labels = {label for other in range(index + 1, following) for label in cv.get_labels(other)}
        if labels == {DELETION} and not any(map(str.isalnum, cv.unmasked[start:end])):
            yield Span(*cv.get_line_range(index), DELETION, source=_SOURCE)

"""Referees, supervisors, co-authors and anyone else whom the CV names."""

import re
from collections.abc import Iterator

from evenhand.inference.labels import DEGREE_LABELS
from evenhand.inference.tagger import Span
from evenhand.pipeline.anonymise.common_words import is_common_word, is_english_job_word
from evenhand.pipeline.anonymise.cv_text import CvText, Range, Segment
from evenhand.pipeline.anonymise.degree_guard import ABBREVIATION, starts_with_degree
from evenhand.pipeline.anonymise.entries import list_job_parts
from evenhand.pipeline.anonymise.identity_words import compile_pattern, get_words
from evenhand.pipeline.anonymise.recognisers.names.tokens import CAPITALISED_PHRASE
from evenhand.pipeline.anonymise.spans import EMAIL, NAME, PHONE
from evenhand.pipeline.anonymise.structure import Structure
from evenhand.text.folding import fold

_SOURCE = "other_names"
# The tagger's scores in a sentence above which a phrase is read again on its own, several words
# are a name, and one word is a name.
_EXPECTED_THRESHOLD = 0.3
_PHRASE_THRESHOLD = 0.8
_WORD_THRESHOLD = 0.97
_MAX_PHRASE_COUNT = 20
_CUE = r"\b(?:(?P<honorific>(?:{honorifics}(?:\. ?| )){1,3})|{person_cues}(?: ?: *| - |\t| ))"
_SURNAME = r"\b[^\W\da-z][^\W\d]{1,20}(?:[-'’][^\W\d]{2,20})?"
_DOTTED_INITIALS = r"(?:[^\W\da-z]\.[ -]?){0,2}[^\W\da-z]\."
_CITED = rf"{_SURNAME},? {_DOTTED_INITIALS}"
_AUTHORS = re.compile(rf"{_CITED}(?:[,;]? (?:[a-z]{{1,3}} |& )?{_CITED})+")
# One author is enough in a sentence that has another name.
_CITED_NAME = re.compile(
    rf"{_CITED}(?! ?[^\W\da-z]\.)|(?<![\w.]){_DOTTED_INITIALS} (?:[a-z]{{2,3}} )?{_SURNAME}"
    rf"|(?<=[,;] ){_SURNAME} [A-Z]{{1,2}}(?=[,.;])"
)
_PREFIX = r"(?:\b{honorifics}(?:\.[ \n]?| )){1,3}(?:{name_particles} ){0,2}$"
_INITIALS = re.compile(r"(?<![\w.])(?:[^\W\da-z]\. ?){1,6}$|\b[OD]['’]$")
_INITIALS_AFTER = re.compile(rf",? {_DOTTED_INITIALS}(?=$|[\s,;:])")
_SUFFIX = r"(?:,? {name_suffixes}\b\.?(?! \w))?(?:\.[a-z](?!\w)){0,3}(?: ?\({honorifics}\.?\))?"


def find_other_names(cv: CvText, structure: Structure, sentences: list[Range]) -> Iterator[Span]:
    for start, end in sentences:
        index = cv.get_line_index(start)
        # What is left of the candidate's contact line is their address.
        is_contact_line = structure.is_in_details(index) and {EMAIL, PHONE} <= cv.get_labels(index)
        if index in structure.headings or (is_contact_line and end - start < 120):
            continue
        segment = cv.get_segment(start, end)
        has_cue = any(
            _is_cue(cv, cue) for cue in compile_pattern(_CUE).finditer(cv.folded, start, end)
        )
        is_entry = structure.sections[index] == "education" or end - start < 60
        if is_entry and not has_cue and starts_with_degree(cv, start, end):
            continue
        is_beside_contacts = any(
            cv.get_labels(other) & {EMAIL, PHONE} for other in cv.list_neighbours(index)
        )
        is_expected = structure.sections[index] == "references" or (
            is_beside_contacts and not structure.is_in_details(index)
        )
        spans = [
            *_find_tagged(segment),
            *_find_phrases(cv, segment, (start, end), is_expected=is_expected),
        ]
        # An employer may be named after a person.
        job_parts = list_job_parts(cv, structure, index) if spans and not has_cue else []
        spans = [s for s in spans if not any(first <= s.start < last for first, last in job_parts)]
        yield from spans
        if structure.sections[index] in ("top", "summary"):
            yield from _find_subject(cv, segment, start)
        has_name = bool(spans) or NAME in cv.get_labels(index)
        for match in (_CITED_NAME if has_name else _AUTHORS).finditer(cv.unmasked, start, end):
            # "Chemistry, B.S., Physics, M.S." has the same form.
            if not re.fullmatch(rf"(?:[\w-]+,? {ABBREVIATION},? ?)+", match[0]):
                yield Span(*match.span(), NAME, source=_SOURCE)


def _find_tagged(segment: Segment) -> Iterator[Span]:
    """The names that the tagger is sure of in their sentence."""
    if segment.get_max_score("name") < _PHRASE_THRESHOLD:
        return
    scores = segment.get_scores("name")
    for run in segment.find_runs((scores > 0.3) & (segment.get_scores(*DEGREE_LABELS) < 0.5)):
        indices = [index for index in run if segment.words[index][0].isalpha()]
        words = [segment.words[index] for index in indices]
        if get_words("honorifics", "document_words").issuperset(map(fold, words)):
            continue
        is_phrase = len(words) > 1 and not all(map(str.islower, words))
        score = float(scores[indices].mean())
        if score > (_PHRASE_THRESHOLD if is_phrase else _WORD_THRESHOLD):
            yield Span(*segment.get_run_range(run), NAME, score, _SOURCE)


def _find_phrases(
    cv: CvText, segment: Segment, bounds: Range, *, is_expected: bool
) -> Iterator[Span]:
    """Capitalised phrases where a name is expected. The tagger also reads each on its own."""
    phrase_pattern = compile_pattern(CAPITALISED_PHRASE)
    cues = compile_pattern(_CUE).finditer(cv.folded, *bounds)
    is_honorific = {cue.end(): bool(cue["honorific"]) for cue in cues if _is_cue(cv, cue)}
    starts = list(is_honorific)
    if is_expected or segment.get_max_score("name") > _EXPECTED_THRESHOLD:
        starts += [match.start() for match in phrase_pattern.finditer(cv.unmasked, *bounds)]
    for start in starts[:_MAX_PHRASE_COUNT]:
        if not (phrase := phrase_pattern.match(cv.unmasked, start, bounds[1])):
            continue
        isolated = cv.get_segment(*phrase.span())
        isolated = isolated.replace_text(isolated.text.title())
        # After an honorific, "Baker" is a title only if the sentence says so.
        # "Sr." is also short for "Senior".
        is_titled = (
            segment.get_mean_score("title", within=phrase.span()) > 0.3
            and is_english_job_word(phrase[0].split()[0])
        ) or bool(
            compile_pattern(r"\b{name_suffixes}\. $").search(cv.folded, max(start - 5, 0), start)
        )
        is_other = isolated.get_scores("title", "school", *DEGREE_LABELS) > 0.5
        is_other &= is_titled or not is_honorific.get(start)
        for run in isolated.find_runs(~is_other)[:1]:
            name = isolated.get_run_range(run)
            score = segment.get_mean_score("name", within=name)
            isolated_score = isolated.get_mean_score("name", within=name)
            work_score = segment.get_mean_score("employer", "school", "skill", within=name)
            if is_honorific.get(start) and run[0] == 0:
                is_short = len(run) <= 2 and not cv.text.startswith(("'", "’"), name[1])
                is_abbreviated = (
                    "." in cv.text[start - 2 : start]
                    and is_short
                    and segment.get_mean_score("school", "skill", within=name) < 0.3
                )
                is_name = is_abbreviated or (max(score, isolated_score) > 0.1 and work_score < 0.8)
            elif start in is_honorific or is_expected:
                is_name = len(run) > 1 and max(score, isolated_score) > 0.5
            else:
                is_name = len(run) > 1 and score > _EXPECTED_THRESHOLD and isolated_score > 0.9
            if is_name:
                yield Span(*name, NAME, max(score, isolated_score), _SOURCE)


def _find_subject(cv: CvText, segment: Segment, start: int) -> Iterator[Span]:
    """A rare word as the subject of a profile in the third person: "Bobbie joined in May."."""
    match = compile_pattern(r"([a-z]{3,}) {person_verbs}\b").match(cv.folded, start)
    if match and cv.language == "en":
        word = cv.text[slice(*match.span(1))]
        is_work = segment.get_mean_score("title", "skill", "employer", within=match.span(1)) > 0.5
        if word.istitle() and not is_work and not is_common_word(word, cv.tagger):
            yield Span(*match.span(1), NAME, source=_SOURCE)


def _is_cue(cv: CvText, cue: re.Match[str]) -> bool:
    """In "MS Access", "DR planning" and "late Friday", the first word is no honorific."""
    text = cv.text[slice(*cue.span())]
    return not cue["honorific"] or not (text.isupper() or text.islower()) or "." in text


def extend_names(cv: CvText) -> Iterator[Span]:
    """Include honorifics, initials and suffixes, which also identify a person or their sex."""
    for span in cv.spans:
        if span.label != NAME:
            continue
        start, end = span.start, span.end
        limit = max(cv.line_starts[cv.get_line_index(start)], start - 40)
        initials = _INITIALS.search(cv.unmasked, limit, start)
        if initials and not re.fullmatch(ABBREVIATION, initials[0].strip()):
            start = initials.start()
        if prefix := compile_pattern(_PREFIX).search(cv.folded, max(limit - 6, 0), start):
            is_degree = cv.text[prefix.start() : start].strip() == "MS"
            start = start if is_degree else prefix.start()
        if suffix := compile_pattern(_SUFFIX).match(cv.folded, end):
            end = suffix.end()
        initials = _INITIALS_AFTER.match(cv.unmasked, end)
        if initials and not re.fullmatch(ABBREVIATION, initials[0].strip(", ")):
            end = initials.end()
        # A signature in square brackets would look like a placeholder.
        if cv.text[start - 1 : start] + cv.text[end : end + 1] in ("[]", "()"):
            start, end = start - 1, end + 1
        yield span._replace(start=start, end=end)

"""Finds the candidate's name from the tagger's scores, the layout and the user names in the CV."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evenhand.inference.labels import SpanLabel
from evenhand.inference.ner import NerModel
from evenhand.pipeline.anonymise.common_words import is_common_word, is_english_job_word
from evenhand.pipeline.anonymise.cv_text import LETTER_SPACED, MASK, CvText, Range
from evenhand.pipeline.anonymise.degree_guard import ABBREVIATION, starts_with_degree
from evenhand.pipeline.anonymise.identity_words import compile_pattern, get_words
from evenhand.pipeline.anonymise.recognisers.fields import Field
from evenhand.pipeline.anonymise.recognisers.names.layout_evidence import (
    FIRST_LINE,
    INITIALS_AND_SURNAME,
    LARGE_SIZE,
    SIGNATURE_OR_MARGIN,
    TOP_LINES,
    LayoutEvidence,
)
from evenhand.pipeline.anonymise.recognisers.names.tokens import (
    CAPITALISED_PHRASE,
    MAX_NAME_WORDS,
    NON_LATIN,
    RARE_WORD_SCORE,
    list_tokens,
    score_tokens,
    select_runs,
)
from evenhand.pipeline.anonymise.recognisers.names.user_names import (
    list_user_names,
    matches_user_name,
)
from evenhand.pipeline.anonymise.structure import Structure
from evenhand.text.folding import words_in

# Evidence is added to the log-odds of the tagger's `name` score. A positive sum is a name.
_PRIOR = -3.0
_LABELLED_IN_DETAILS = 10.0
_INTRODUCED = 8.0
_USER_NAME_MATCH = 4.0
_SINGLE_WORD = -2.0
_MAX_LOG_ODDS = 3.0
_MIN_OTHER_SCORE = _PRIOR - 1.5
_MAX_OTHER_SCORE = 0.6
_MAX_CELL_LENGTH = 200
_MAX_LINE_COUNT = 60
_MAX_NER_LINE_COUNT = 5
_NER_THRESHOLD = 0.6


class NameCandidate(NamedTuple):
    start: int
    end: int
    # Without letter spacing or line breaks.
    text: str
    score: float
    # The part of `score` that comes from the layout.
    evidence: float


def _is_doubtful_word(candidate: NameCandidate) -> bool:
    """Whether `candidate` is one word that only the layout supports. It ranks last."""
    return " " not in candidate.text and candidate.score - candidate.evidence < _MIN_OTHER_SCORE


class NameFinder:
    def __init__(self, cv: CvText, structure: Structure, ner: NerModel) -> None:
        self._cv, self._structure, self._ner = cv, structure, ner
        self._user_names = list_user_names(cv, structure)
        self._layout = LayoutEvidence(cv, structure, self._user_names)
        self._is_latin = len(NON_LATIN.findall(cv.text)) < len(cv.text) / 4

    def find_candidates(self, fields: list[Field]) -> list[NameCandidate]:
        """Every phrase that is probably a name, the most probable as the candidate's first."""
        candidates = list(self._find_labelled(fields))
        line_evidence = sorted(self._layout.weigh_lines(), key=lambda pair: -pair[1])[
            :_MAX_LINE_COUNT
        ]
        for index, evidence in line_evidence:
            cells = self._cv.list_cells(index)
            # Beside contact details in the body, only a name that starts its line may be the own.
            for cell in cells if evidence >= TOP_LINES else cells[:1]:
                candidates += self._find_in_range(self._join_next_line(index, cell), evidence)
        candidates += self._find_introduced()
        if not any(c.score > 0 and " " in c.text and c.evidence >= TOP_LINES for c in candidates):
            candidates += self._find_with_ner(line_evidence[:_MAX_NER_LINE_COUNT])
        accepted = [candidate for candidate in candidates if candidate.score > 0]
        accepted.sort(key=lambda c: (_is_doubtful_word(c), -round(c.score), c.start))
        return accepted[:1] + list(filter(self._is_further_name, accepted[1:]))

    def _is_further_name(self, candidate: NameCandidate) -> bool:
        """The layout alone can mark one name. Any other must also look like a name."""
        if candidate.evidence >= _LABELLED_IN_DETAILS or NON_LATIN.search(candidate.text):
            return True
        cv, index = self._cv, self._cv.get_line_index(candidate.start)
        # After contact details it is a town, and after a degree a subject or a school.
        follows_contacts = MASK in cv.unmasked[cv.line_starts[index] : candidate.start]
        has_subject = starts_with_degree(cv, *cv.get_content_range(index)) and (
            candidate.start > cv.get_content_range(index)[0]
            or any(map(is_english_job_word, words_in(candidate.text)))
        )
        if has_subject or (follows_contacts and self._structure.is_in_details(index)):
            return False
        return candidate.score - candidate.evidence > _MIN_OTHER_SCORE

    def _find_with_ner(self, line_evidence: list[tuple[int, float]]) -> Iterator[NameCandidate]:
        """The first name that the NER model finds at the start of one of these lines."""
        cv = self._cv
        for index, evidence in line_evidence:
            cells = cv.list_cells(index) if evidence >= SIGNATURE_OR_MARGIN else []
            for cell in cells[:1]:
                below = cv.find_adjacent_line(index)
                is_wrapped = below is not None and " " not in cv.lines[index].strip()
                end = cv.get_content_range(below)[1] if below and is_wrapped else cell[1]
                segment = cv.get_segment(cell[0], end)
                tokens = list_tokens(segment)[:4]
                for count in range(len(tokens), 1, -1):
                    start, end = tokens[0].start(), tokens[count - 1].end()
                    text, bounds = segment.text[start:end], segment.get_range(start, end)
                    words = text.replace(",", "").split()
                    is_title = segment.get_mean_score("title", within=bounds) > 0.5
                    if len(words) != count or words[-1].islower() != words[0].islower():
                        continue
                    if is_title and all(map(is_english_job_word, words)):
                        continue
                    parts = (text, words[-1]) if count > 2 or is_wrapped else (text,)
                    if all(self._ner.compute_probability("PER", p) > _NER_THRESHOLD for p in parts):
                        yield NameCandidate(
                            *bounds, text, _PRIOR + _MAX_LOG_ODDS + evidence, evidence
                        )
                        return

    def _find_labelled(self, fields: list[Field]) -> Iterator[NameCandidate]:
        """Adjacent fields, such as a surname and a first name, are parts of one name."""
        cv = self._cv
        found: list[NameCandidate] = []
        for field in fields:
            section = self._structure.sections[cv.get_line_index(field.value[0])]
            if field.kind == "name_labels" and section != "references":
                # Elsewhere "Name:" also labels projects and employers.
                is_in_details = section in ("top", "personal")
                is_signature = len(cv.text) - field.value[1] < 40
                evidence = (
                    _LABELLED_IN_DETAILS
                    if is_in_details
                    else SIGNATURE_OR_MARGIN * (1 + is_signature)
                )
                candidates = self._find_in_range(field.value, evidence)
                found += sorted(candidates, key=lambda candidate: -candidate.score)[:1]
        for candidate in found:
            parts = [
                other.text
                for other in found
                if abs(cv.get_line_index(other.start) - cv.get_line_index(candidate.start)) <= 2
            ]
            yield candidate._replace(text=" ".join(dict.fromkeys(" ".join(parts).split())))

    def _find_introduced(self) -> Iterator[NameCandidate]:
        """The capitalised words after "My name is", or after a closing on the same line."""
        cv = self._cv
        pattern = compile_pattern(
            r"\b(?:({introductions})|{self_references}|{closings},) (?=[a-z])"
        )
        for match in pattern.finditer(cv.folded):
            line = cv.get_line_segment(cv.get_line_index(match.start()))
            phrase = compile_pattern(CAPITALISED_PHRASE).match(cv.unmasked, match.end())
            if phrase and (match[1] or line.get_mean_score("name", within=phrase.span()) > 0.3):
                evidence = _INTRODUCED if match[1] else FIRST_LINE + TOP_LINES
                yield from list(self._find_in_range(phrase.span(), evidence))[:1]

    def _join_next_line(self, index: int, cell: Range) -> Range:
        """Extend `cell` over the first cell of the next line, if a name may be set on both."""
        cv, styles = self._cv, self._cv.document.lines
        below = cv.find_adjacent_line(index)
        if (
            below is None
            or below in self._structure.headings
            or cell != cv.get_content_range(index)
        ):
            return cell
        cells = cv.list_cells(below)
        if not cells or cells[0][0] != cv.get_content_range(below)[0]:
            return cell
        if self._layout.is_page_header(below) and (comma := cv.text.find(",", *cells[0])) > 0:
            cells[0] = (cells[0][0], comma)
        first, second = cv.get_segment(*cell), cv.get_segment(*cells[0])
        if len(first.text.split()) > 3 or not re.fullmatch(r"[^\d:]{1,30}", second.text):
            return cell
        is_large = min(styles[index].size, styles[below].size) >= LARGE_SIZE
        is_same_size = abs(styles[index].size - styles[below].size) < 0.1
        is_partial = (
            " " not in first.text
            or first.text[-3:-1].startswith(" ")
            or (is_large and is_same_size)
        )
        if not is_partial and not (" " not in second.text and second.get_mean_score("name") > 0.4):
            return cell
        joined = cv.get_segment(cell[0], cells[0][1])
        is_one_name = all(
            max(
                joined.get_mean_score("name", within=bounds),
                joined.replace_text(joined.text.title()).get_mean_score("name", within=bounds),
            )
            > 0.3
            for bounds in (cell, cells[0])
        )
        is_confirmed = matches_user_name(joined.text, self._user_names) and matches_user_name(
            second.text, self._user_names
        )
        is_styled = is_large or (joined.text.isupper() and " " not in first.text)
        other_labels: tuple[SpanLabel, ...] = (
            ("title",) if is_styled else ("title", "contact", "place")
        )
        other_score = second.get_mean_score(*other_labels)
        is_other = (
            other_score > 0.7
            and not is_large
            and not (is_styled and self._is_rare(second.text, other_score))
        )
        is_title = first.get_mean_score("title") > 0.7 and not is_large
        # Two lines in the largest type, or of one word each, are one name unless one is a headline.
        has_two_words = " " not in first.text + second.text and self._structure.is_in_details(index)
        is_pair = has_two_words or (is_large and is_same_size and len(joined.text.split()) <= 4)
        # An old page header: "MARLO T." above "QUENNELL, CPA  PAGE 2".
        is_pair |= self._layout.is_page_header(below) and first.get_mean_score("name") > 0.5
        is_pair &= all(
            (score := part.get_mean_score("title")) < 0.5
            or self._is_rare(part.text, score)
            or (cv.language == "en" and not is_english_job_word(part.text.split()[-1]))
            for part in (first, second)
        )
        is_joined = is_confirmed or (not is_other and (is_pair or (is_one_name and not is_title)))
        return (cell[0], cells[0][1]) if is_joined else cell

    def _is_rare(self, word: str, other_score: float) -> bool:
        """In English, a word list overrules the tagger, which takes some names for titles."""
        parts = [part for part in re.findall(r"\w+", word) if len(part) > 1]
        if not parts:
            return False
        if self._cv.language == "en" and not any(map(is_english_job_word, parts)):
            is_known = all(is_common_word(part, self._cv.tagger) for part in parts)
            is_abbreviation = len(word) < 5 or re.match(ABBREVIATION, word)
            return other_score < _MAX_OTHER_SCORE or not (is_known or is_abbreviation)
        return other_score < _MAX_OTHER_SCORE and not is_common_word(word, self._cv.tagger)

    def _find_in_range(self, bounds: Range, evidence: float) -> Iterator[NameCandidate]:
        segment = self._cv.get_segment(bounds[0], min(bounds[1], bounds[0] + _MAX_CELL_LENGTH))
        tokens = list_tokens(segment)
        if not tokens:
            return
        name_scores, other_scores = score_tokens(segment, tokens)
        is_short = len(segment.text.split()) <= MAX_NAME_WORDS and evidence >= TOP_LINES
        # The other words of a document's title: "Ausführlicher Lebenslauf".
        is_title = not get_words("document_words").isdisjoint(words_in(segment.text))
        is_short &= not is_title or name_scores.max() > 0.1 or self._cv.language == "en"
        is_marked = evidence >= SIGNATURE_OR_MARGIN and self._layout.is_page_header(
            self._cv.get_line_index(bounds[1] - 1)
        )
        if evidence >= FIRST_LINE + TOP_LINES or is_marked:
            # Where the name is due, a rare word that is nothing else is part of it.
            is_rare = [
                (segment.text.islower() or not token[0].islower())
                and self._is_rare(token[0], score)
                for token, score in zip(tokens, other_scores, strict=True)
            ]
            # Two rare words are more often a name than a town or a title.
            is_unknown = len(tokens) == len(segment.text.split()) == 2 and not any(
                is_common_word(token[0], self._cv.tagger) for token in tokens
            )
            is_unknown &= self._cv.language == "en" or segment.get_mean_score("title") < 0.5
            is_unknown &= not re.search(rf",|\b{ABBREVIATION}", segment.text)
            is_floored = (np.array(is_rare) | is_unknown) & is_short
            name_scores = np.maximum(name_scores, RARE_WORD_SCORE * is_floored)
            other_scores *= ~is_floored
        for run in select_runs(segment, tokens, name_scores, other_scores, is_short=is_short):
            start, end = tokens[run[0]].start(), tokens[run[-1]].end()
            if segment.text[end - 1] == "." and len(tokens[run[-1]][0].split(".")[-2]) > 2:
                end -= 1
            text = segment.text[start:end]
            if text.count("(") > text.count(")") or text.count('"') % 2 or "“" in text:
                end += segment.text.startswith((")", '"', "”"), end)
            probability = float(np.clip(name_scores[run].mean(), 0.002, 0.999))
            log_odds = min(math.log(probability / (1 - probability)), _MAX_LOG_ODDS)
            is_confirmed = matches_user_name(text, self._user_names)
            if NON_LATIN.search(text) and self._is_latin:
                log_odds = _MAX_LOG_ODDS
            elif LETTER_SPACED.match(self._cv.text, segment.offsets[start]):
                # The tagger reads it badly, since the gaps between its words may be lost.
                log_odds = max(log_odds, -3) if other_scores[run].max() < 0.9 else log_odds
            elif len(run) == 1 and not is_marked:
                log_odds += _SINGLE_WORD
            score = _PRIOR + log_odds + evidence + _USER_NAME_MATCH * is_confirmed
            text = segment.text[start:end]
            yield NameCandidate(*segment.get_range(start, end), text, score, evidence)
        whole = segment.text[tokens[0].start() : tokens[-1].end()]
        is_plain = len(tokens) == len(whole.split()) <= 3 and whole == segment.text
        is_labelled = evidence >= _LABELLED_IN_DETAILS and len(tokens) == len(whole.split()) <= 4
        is_labelled |= evidence >= 2 * SIGNATURE_OR_MARGIN and bool(
            INITIALS_AND_SURNAME.fullmatch(whole)
        )
        has_all_words = all(matches_user_name(token[0], self._user_names) for token in tokens)
        if is_labelled or (
            is_plain and has_all_words and len(tokens) > 1 and name_scores.max() > 0.1
        ):
            bounds = segment.get_range(tokens[0].start(), tokens[-1].end())
            yield NameCandidate(
                *bounds,
                whole,
                evidence
                + _PRIOR
                + _USER_NAME_MATCH
                + _MAX_LOG_ODDS * (evidence >= _LABELLED_IN_DETAILS),
                evidence,
            )

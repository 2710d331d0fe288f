"""How strongly the position and style of a line suggest the candidate's name."""

import re
from collections.abc import Iterator

from evenhand.pipeline.anonymise.cv_text import CvText
from evenhand.pipeline.anonymise.degree_guard import starts_with_degree
from evenhand.pipeline.anonymise.identity_words import compile_pattern, get_words
from evenhand.pipeline.anonymise.recognisers.names.user_names import matches_user_name
from evenhand.pipeline.anonymise.spans import EMAIL, LINK, PHONE
from evenhand.pipeline.anonymise.structure import Structure
from evenhand.text.folding import words_in

# Type this much larger than the body text is a name or a heading.
LARGE_SIZE = 1.25
# The evidence from each feature of a line, in log-odds.
FIRST_LINE = 4.0
_LARGEST_TYPE = 5.0
TOP_LINES = 2.0
SIGNATURE_OR_MARGIN = 3.0
_NEAR_CONTACTS = 1.5
_ABOVE_TITLE = 1.4
_TOP_LINE_COUNT = 4
INITIALS_AND_SURNAME = re.compile(r"(?:[A-Z]\. ?){1,3}[A-Z][a-z]+")
_BRACKETED_CELL = re.compile(r"(?:^|\t|  )[(\[][^()]{5,40}[)\]]\s*$")


class LayoutEvidence:
    def __init__(self, cv: CvText, structure: Structure, user_names: list[str]) -> None:
        self._cv, self._structure, self._user_names = cv, structure, user_names

    def _has_content(self, index: int) -> bool:
        """Whether line `index` has more than a heading, a document title or field labels."""
        cv = self._cv
        ignored = get_words(
            "document_words", "connectors", "phone_labels", "email_labels", "number_words"
        )
        words = words_in(cv.unmasked[slice(*cv.get_line_range(index))])
        is_letter_spaced = len(words) > 3 and max(map(len, words)) < 3
        is_short_name = (
            0 < len(words) <= 2 and cv.lines[index].istitle() and len(cv.lines[index]) < 9
        )
        return index not in self._structure.headings and (
            is_letter_spaced or not ignored.issuperset(words) or (is_short_name and words != ["cv"])
        )

    def is_page_header(self, index: int) -> bool:
        line = self._cv.get_folded_line(index)
        if len(line) > 80 or get_words("document_words").isdisjoint(words_in(line)):
            return False
        # Teachers write "curriculum" and recruiters "resume" in their duties too.
        return (
            sum(word.islower() for word in self._cv.lines[index].split()) < 3
            or line == self._cv.lines[index]
        )

    def _is_signature(self, index: int) -> bool:
        """Whether line `index` follows a closing or a place, or ends the CV like a signature."""
        cv = self._cv
        above = cv.find_adjacent_line(index, -1)
        closing = compile_pattern(r"(?:^\W*|\b(?=\w+ \w)){closings}\W*$")
        if above is not None and closing.search(cv.get_folded_line(above)[-60:]):
            return True
        if cv.find_adjacent_line(index) is not None:
            return False
        is_entry = self._structure.sections[index] == "education" and not cv.get_labels(above)
        # Without an education section, "B.A. Howard" is the degree.
        is_entry |= "education" not in self._structure.sections and starts_with_degree(
            cv, *cv.get_content_range(index)
        )
        has_initials = not is_entry and INITIALS_AND_SURNAME.fullmatch(cv.lines[index].strip())
        return bool(has_initials or _BRACKETED_CELL.search(cv.lines[index]))

    def weigh_lines(self) -> Iterator[tuple[int, float]]:
        """Yield each line whose position suggests the candidate's name, with the evidence."""
        cv, structure, styles = self._cv, self._structure, self._cv.document.lines
        indices = [index for index in range(len(cv.lines)) if self._has_content(index)]
        largest = max(
            (styles[index].size for index in indices if not styles[index].page), default=1
        )
        contact_lines = {
            cv.get_line_index(span.start) for span in cv.spans if span.label in (EMAIL, PHONE, LINK)
        }
        for rank, index in enumerate(indices):
            style, line = styles[index], cv.lines[index]
            is_signed = rank >= len(indices) - 6 and self._is_signature(index)
            is_marginal = style.margin or self.is_page_header(index) or is_signed
            is_large = style.size >= LARGE_SIZE
            if structure.sections[index] == "references" and not (is_marginal or is_large):
                continue
            if compile_pattern(r"\W*{salutations}\b").match(cv.get_folded_line(index)):
                continue
            is_in_details = structure.is_in_details(index)
            is_wrapped = rank + 1 < len(indices) and len(line.split()) <= 2
            evidence = (
                FIRST_LINE * (rank == 0 and is_in_details)
                + _LARGEST_TYPE * (style.size >= max(LARGE_SIZE, largest * 0.95))
                + TOP_LINES * (is_in_details and rank < _TOP_LINE_COUNT)
                + SIGNATURE_OR_MARGIN * (is_marginal + is_signed)
                + SIGNATURE_OR_MARGIN * (is_wrapped and self.is_page_header(indices[rank + 1]))
                + _NEAR_CONTACTS * any(abs(index - other) <= 3 for other in contact_lines)
                + _ABOVE_TITLE * (is_large or is_in_details)
            )
            if index in structure.period_lines and evidence < FIRST_LINE:
                continue
            is_weak = evidence <= TOP_LINES + _NEAR_CONTACTS + _ABOVE_TITLE and not is_marginal
            if is_weak and not is_large and len(line) < 60 and self._is_school(index):
                continue
            if not is_in_details and len(line) < 50 and len(line.split()) in (2, 3, 4):
                is_confirmed = matches_user_name(line, self._user_names)
                is_above_title = bool(contact_lines) and self._is_name_above_title(index)
                evidence += _ABOVE_TITLE * (is_confirmed or is_above_title)
            if evidence:
                yield index, evidence

    def _is_school(self, index: int) -> bool:
        """Whether line `index` is an entry of education, in which a name is a school's."""
        is_entry = self._structure.sections[index] == "education" or (
            not self._structure.is_in_details(index)
            and starts_with_degree(self._cv, *self._cv.get_content_range(index))
        )
        is_confirmed = matches_user_name(self._cv.lines[index], self._user_names)
        return is_entry and not (is_confirmed or self._is_name_above_title(index))

    def _is_name_above_title(self, index: int) -> bool:
        """After a sidebar, the name opens the main column."""
        below = self._cv.find_adjacent_line(index)
        return (
            below is not None
            and self._cv.get_line_segment(index).get_mean_score("name") > 0.5
            and self._cv.get_line_segment(below).get_mean_score("title") > 0.5
        )

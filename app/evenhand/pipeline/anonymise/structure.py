"""The section of each line, the lines with dates, and the sentences of a CV."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import pairwise

from evenhand.inference.labels import SECTIONS
from evenhand.pipeline.anonymise.common_words import is_common_word
from evenhand.pipeline.anonymise.cv_text import DIVIDERS, CvText, Range
from evenhand.pipeline.anonymise.identity_words import compile_pattern, get_words
from evenhand.text.dates import find_periods
from evenhand.text.folding import tokens_in, words_in

_HEADING_THRESHOLD = 0.6
# The first line is more often a name.
_FIRST_HEADING_THRESHOLD = 0.9
_MAX_HEADING_WORDS = 5
# With no heading after it, a section ends after this many lines that are not fields.
_MAX_LINE_COUNTS = {"top": 12, "personal": 16, "references": 30}
# Headings of these kinds also occur inside a job: "Achievements:", "Key projects".
_JOB_SUBHEADINGS = ("other", "projects", "skills", "summary")
# Only selects the century of two-digit years, which no recogniser reads.
_AS_OF = date(2050, 1, 1)
_WRAP_WIDTHS = range(45, 140)
_SENTENCE_BOUNDARY = re.compile(
    r"(?<=[.!?])(?<!\b[^\W_]\.)(?<!\b(?:[A-Z][a-z]|\d\d)\.)(?<!\b[A-Z][a-z]{2}\.)(?<!Prof\.)"
    r"\s+(?=[^\sa-z])"
    r"|(?<=[a-z]{3}\.)(?=[A-Z][a-z]{3})|\s*[•●▪■◦➢]\s*"
)


class Structure:
    def __init__(self, cv: CvText) -> None:
        self.periods = find_periods(cv.text, _AS_OF)
        self.dated_lines: set[int] = set()
        # The lines with a range of dates, as opposed to a single date.
        self.period_lines: set[int] = set()
        for period in self.periods:
            indices = {cv.get_line_index(offset) for offset in (period.span[0], period.span[1] - 1)}
            self.dated_lines |= indices
            self.period_lines |= set() if period.is_single else indices
        # The lines that consist of a heading.
        self.headings: set[int] = set()
        # For each line: "top", one of SECTIONS, or "unknown".
        self.sections = list(self._assign_sections(cv))

    def is_in_details(self, index: int) -> bool:
        """Whether line `index` is at the top of the CV or under a heading of personal details."""
        return self.sections[index] in ("top", "personal") and index not in self.headings

    def _assign_sections(self, cv: CvText) -> Iterator[str]:
        section, line_count, heading_style = "top", 0, None
        for index, line in enumerate(cv.lines):
            # A table may have the heading in its first column, beside the section's first line.
            label, _, rest = line.strip().partition("\t")
            opened = _classify_heading(cv, index, label)
            style = (label.isupper(), label.endswith(":"), round(cv.document.lines[index].size, 1))
            is_subheading = section == "work" and opened in _JOB_SUBHEADINGS
            is_field = section in ("top", "personal") and opened in ("languages", "other") and rest
            if opened and not rest:
                self.headings.add(index)
            if opened and not (is_subheading and style != heading_style) and not is_field:
                section, line_count, heading_style = opened, 0, style
            elif section in _MAX_LINE_COUNTS and label:
                line_count += not re.search(r"[\d@:\t]", line) or len(line) > 120
                is_job = index in self.period_lines and section != "references"
                if line_count > _MAX_LINE_COUNTS[section] or is_job:
                    section = "unknown"
            yield section

    def split_sentences(self, cv: CvText) -> list[Range]:
        """Wrapped lines are joined, and bullets are left out."""
        paragraphs: list[Range] = []
        previous = None
        for index in range(len(cv.lines)):
            start, end = cv.get_content_range(index)
            if start == end:
                continue
            if previous is not None and self._is_continuation(cv, previous, index):
                start = paragraphs.pop()[0]
            paragraphs.append((start, end))
            previous = index
        sentences = []
        for start, end in paragraphs:
            boundaries = [
                match.span() for match in _SENTENCE_BOUNDARY.finditer(cv.text, start, end)
            ]
            bounds = pairwise([(start, start), *boundaries, (end, end)])
            sentences += [(left[1], right[0]) for left, right in bounds if left[1] < right[0]]
        return sentences

    def _is_continuation(self, cv: CvText, previous: int, index: int) -> bool:
        above, line = cv.lines[previous].strip(), cv.lines[index].strip()
        if (
            cv.has_bullet(index)
            or index - previous > 2
            or not self.headings.isdisjoint((previous, index))
        ):
            return False
        if compile_pattern(r"\b{honorifics}\.$").search(above[-10:].lower()):
            return True
        if above.endswith((".", "!", "?", ":")) or re.search(rf"[{DIVIDERS}]", above[2:] + line):
            return False
        if cv.unmasked[cv.get_content_range(index)[0]].islower():
            return " " in above and cv.unmasked[cv.get_content_range(previous)[1] - 1] != "\0"
        last_word = above.rpartition(" ")[2]
        if index - previous > 1 or " " not in above or index in self.period_lines:
            return False
        if last_word.endswith(",") or (
            last_word.islower() and " ".join(tokens_in(last_word)) in get_words("connectors")
        ):
            return True
        # An entry ends with its year, however long it is.
        if previous in self.dated_lines and above.rstrip(")")[-4:].isdigit():
            return False
        # The first word of `line` would not have fitted on the line above it.
        width = max(map(len, cv.lines[max(0, previous - 4) : index + 4]))
        is_full = len(above) + len(line.partition(" ")[0]) >= 0.95 * width
        return is_full and width in _WRAP_WIDTHS and previous not in self.period_lines


def _classify_heading(cv: CvText, index: int, label: str) -> str | None:
    """The section that line `index` opens, if `label`, its first column, is a heading."""
    if not 2 < len(label) <= 70 or re.search(r"[@,.]|\d\d|:.*\w|^[•·●▪◦-]", label):
        return None
    start = cv.get_content_range(index)[0]
    segment = cv.get_segment(
        start, max(start, cv.text.index(label, cv.line_starts[index]) + len(label))
    )
    words = words_in(segment.text)
    if not 0 < len(words) <= _MAX_HEADING_WORDS or get_words("document_words").issuperset(words):
        return None
    probabilities = segment.tagged.line_probabilities
    scores = {section: probabilities[f"heading:{section}"] for section in SECTIONS}
    is_first = not any(map(str.strip, cv.lines[max(0, index - 20) : index]))
    is_rare = not any(is_common_word(word, cv.tagger) for word in segment.text.split())
    if is_first and is_rare and len(words) > 1 and segment.text != segment.text.capitalize():
        return None
    threshold = _FIRST_HEADING_THRESHOLD if is_first else _HEADING_THRESHOLD
    is_heading = sum(scores.values()) > threshold and segment.get_mean_score("name") < 0.5
    return max(scores, key=scores.__getitem__) if is_heading else None

"""The text without its contact lines, personal details, footers and blank lines.

The profile is built from what is left, so no later step can tell whether they were there.
"""

import re
from bisect import bisect_right
from functools import cache, lru_cache

from evenhand.pipeline.anonymise import neutralise
from evenhand.pipeline.profile.vocabulary import load_words
from evenhand.text.dates import is_present_word
from evenhand.text.folding import aligned_fold
from evenhand.text.patterns import build_alternation

SCHOOL_PLACEHOLDER = "[SCHOOL]"
_LINE = re.compile(r"\S[^\n\r\f\v\x85\u2028\u2029]*")
_DATE_FRAGMENT = re.compile(r"\d{4}|\d/\d\d|['’]\d\d|^[-–—~]\s*$")
_MAX_BOILERPLATE_LENGTH = 50


@cache
def compile_template_blanks() -> re.Pattern[str]:
    """Matches unfilled fields of CV builders; the group `employer` matches an employer's."""
    employers, places = (
        "|".join(map(re.escape, sorted(load_words(field))))
        for field in ("blank_employers", "blank_places")
    )
    return re.compile(rf"(?P<employer>{employers})|{places}")


@cache
def _compile_boilerplate() -> re.Pattern[str]:
    page = build_alternation(load_words("page_words"))
    phrases = "|".join(
        re.escape(aligned_fold(phrase)).replace(r"\*", "[^.]{0,40}")
        for phrase in sorted(load_words("boilerplate"))
    )
    return re.compile(
        rf"{page}\.? ?\d*(?: ?(?:[a-z]{{1,3}}|/) ?\d+)?|\(?(?:{phrases})[.:]?\)?"
        r"|\(c\) .{0,60}"
        rf"|[^.]{{1,40}}(?:[-|,] {page} \d\d?| {page} \d\d? [a-z]{{1,3}} \d\d?)"
    )


def is_boilerplate(neutral: str) -> bool:
    """Whether a line is a page number, a document title, a salutation or the like."""
    return bool(_compile_boilerplate().fullmatch(aligned_fold(neutral.replace("©", "(c)"))))


@lru_cache(maxsize=4096)  # most rows recur as a cell or a sentence
def to_neutral(text: str) -> str:
    """The form of `text` that models get."""
    return neutralise(" ".join(compile_template_blanks().sub(" ", text).replace("**", "").split()))


def _is_content(line: str) -> bool:
    if len(line) > _MAX_BOILERPLATE_LENGTH and "[" not in line:
        return True
    if SCHOOL_PLACEHOLDER in line or compile_template_blanks().search(line):
        return True
    if neutral := to_neutral(line):
        return not is_boilerplate(neutral)
    return _DATE_FRAGMENT.search(line) is not None or is_present_word(line)


class Content:
    def __init__(self, text: str, original: str) -> None:
        """`text` is `original`, perhaps with parts replaced by as many spaces."""
        self._original = original
        self._starts: list[int] = []
        self._shifts: list[int] = []
        lines = []
        length = 0
        for line in _LINE.finditer(text):
            if _is_content(content := line[0].rstrip()):
                self._starts.append(length)
                self._shifts.append(line.start() - length)
                lines.append(content)
                length += len(content) + 1
        self.text = "\n".join(lines)

    def to_original_offset(self, offset: int) -> int:
        return offset + self._shifts[bisect_right(self._starts, offset) - 1]

    def quote(self, start: int, end: int) -> str:
        """The part of the original that `self.text[start:end]` stands for."""
        return self._original[self.to_original_offset(start) : self.to_original_offset(end)]

"""Tells a line that merely ran out of room from one that its writer ended."""

import re

from evenhand.pipeline.read.cues import BULLET, YEAR, is_date, is_heading, word_list
from evenhand.pipeline.read.spans import Span

_COMPOUND_PARTS = word_list("compound_parts.txt")
_UNFINISHED = re.compile(
    r"(?:[,&/(]|\w-|\b(?:a|an|and|as|at|by|for|from|in|of|on|or|the|to|using|with|und|et|de|y))$"
)
_OPENS_ITEM = re.compile(r"\d{1,2}[.)] |[A-Z][\w &/-]{1,30}: |\S+@|https?:|www\.")
_LETTERS = re.compile(r"[^\W\d_]+")


class Wraps:
    def __init__(self, cells: list[Span], hyphenated: bool) -> None:
        self._hyphenated = hyphenated
        self._words = set(" ".join(cell.text for cell in cells).lower().split())

    def continues(self, first: Span, above: Span, cell: Span, edge: float) -> bool:
        """Whether `cell` carries on the paragraph that runs from `first` to `above`."""
        size, text = cell.size, cell.text
        if text.startswith(BULLET) or not 0.85 < above.size / size < 1.18:
            return False
        flush = abs(cell.left - first.indent) < 0.8 * size
        centred = abs(cell.left + cell.right - above.left - above.right) < size
        if not (flush or centred or first.left - 3 * size < cell.left < first.indent):
            return False
        first_word = (cell.right - cell.left) * (len(text.partition(" ")[0]) + 1) / len(text)
        room = edge - above.right - first_word
        length = above.right - above.left
        if room > 0.3 * length:
            return False
        if _breaks_address(above.text, text):
            return True
        if _OPENS_ITEM.match(text) and not _UNFINISHED.search(above.text[-12:]):
            return False
        if is_heading(above.text) or (text[0].isupper() and is_heading(text) and not flush):
            return False
        if _UNFINISHED.search(above.text[-12:]) and not is_heading(text):
            return True
        if flush and first.text.startswith(BULLET):
            return text[0].islower() or (room < 0.12 * length and cell.bold <= above.bold)
        if text[0].islower():
            return above.text.count(" ") >= 2 and not re.match(r"\S+\.\w\w", text)
        if room > size or above.bold != cell.bold or is_heading(text) or is_date(text):
            return False
        return _is_running_text(above.text) and not (YEAR.search(text) and len(text) < 70)

    def joined(self, lines: list[str]) -> str:
        parts = [lines[0]]
        for line in lines[1:]:
            above = parts[-1]
            if above.endswith("-") and above[-2:-1].isalnum():
                if self._is_one_word(above, line):
                    parts[-1] = above[:-1]
            elif not (_breaks_address(above, line) or (above[-1] == "/" and above[-2:] != " /")):
                parts.append(" ")
            parts.append(line)
        return "".join(parts)

    def _is_one_word(self, above: str, line: str) -> bool:
        """Whether the hyphen that ends `above` was put there by the typesetter."""
        head, tail = above.rpartition(" ")[2][:-1], _LETTERS.match(line)
        if not (tail and tail[0].islower() and head.isalpha()):
            return False
        if head.lower() + tail[0] in self._words:
            return True
        known = {f"{head.lower()}-", f"-{tail[0]}"} & _COMPOUND_PARTS
        whole = len(head) > 3 and head.lower() in self._words
        return self._hyphenated and not (known or whole or head.isupper())


def _breaks_address(above: str, text: str) -> bool:
    """An e-mail address or a link, cut by a narrow sidebar."""
    last, word = above.rpartition(" ")[2], text.partition(" ")[0]
    if not (word[0].islower() or word[0] in "@."):
        return False
    if word[0] == "@":
        return "." in word and "@" not in last
    if "@" in last[1:]:
        return "@" not in word and not re.search(r"@.*\.(?:com|org|net|edu|(?!co)\w\w)\W?$", last)
    return last.endswith(("/in/", ".com/")) and "." not in word


def _is_running_text(text: str) -> bool:
    words = text.split()
    lower = sum(word[0].islower() for word in words) + 2 * sum(map(text.count, ",·|"))
    return len(words) >= 6 and lower >= 0.45 * len(words) and text[-1] not in ".:!?"

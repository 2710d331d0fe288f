"""Wording that tells what part a piece of text plays in a page's layout."""

import re
from pathlib import Path

BULLET = "• "


def word_list(name: str) -> frozenset[str]:
    lines = (Path(__file__).parent / "data" / name).read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


_TOPICS = word_list("heading_topics.txt")
_HEADING_WORDS = _TOPICS | word_list("heading_qualifiers.txt")
_WORD = re.compile(r"[^\W_]+")

YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|(?<![\d/])\d\d/\d\d(?![\d/])")
_ONGOING = re.compile(r"(?i)\b(?:present|current|now|today|date|heute|présent|actual\w*)\b")
_RANGE_WORD = r"(?:[-–—]|\b(?:to|until|bis|à|a)\b)"
_OPEN_END = re.compile(_RANGE_WORD + r" ?(?:[^\W\d]{3,9}\.?)?$")
_OPEN_START = re.compile(_RANGE_WORD)


def is_heading(text: str) -> bool:
    """A usual section heading, standing alone."""
    if len(text) > 40 or text.startswith(BULLET):
        return False
    words = _WORD.findall(text.lower())
    return _HEADING_WORDS.issuperset(words) and not _TOPICS.isdisjoint(words)


def is_date(text: str) -> bool:
    """A date or a range of dates with little else."""
    if len(text) > 42 or not (YEAR.search(text) or _ONGOING.fullmatch(text.strip("-–— "))):
        return False
    years = len(YEAR.findall(text)) + len(_ONGOING.findall(text))
    return sum(word.isalpha() for word in _WORD.findall(text)) <= 2 * years


def is_broken_range(upper: str, lower: str) -> bool:
    """Whether a narrow cell has wrapped one range of dates onto two lines."""
    if not (is_date(upper) and is_date(lower)):
        return False
    return bool(
        (_OPEN_END.search(upper) and not _ONGOING.search(upper)) or _OPEN_START.match(lower)
    )

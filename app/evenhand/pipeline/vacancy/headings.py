"""Recognises an advert's headings, and what each says of the statements below it."""

from functools import lru_cache
from typing import Literal

from evenhand.pipeline.vacancy.words import phrases, word_set, words_of

Part = Literal["summary", "duties", "requirements", "desirable", "conditions", "other"]

HEADS = ("requirement_heads", "desirable_heads", "duty_heads", "summary_heads", "other_heads")
# In order of precedence: "Preferred skills" is desirable, and "Essential duties" are duties.
_BY_WORD: tuple[tuple[str, Part], ...] = (
    ("desirable_heads", "desirable"),
    ("duty_heads", "duties"),
    ("requirement_heads", "requirements"),
    ("other_heads", "other"),
    ("summary_heads", "summary"),
)
_BY_PHRASE: tuple[Part, ...] = (
    "conditions",
    "desirable",
    "duties",
    "requirements",
    "summary",
    "other",
)
# A longer line is a sentence, even if it ends with a colon.
_MAX_WORDS = 14


@lru_cache(maxsize=4096)
def heading(text: str) -> Part | None:
    """The part of the advert that this line opens, if it is a heading."""
    words = words_of(text)
    if not words or len(words) > _MAX_WORDS:
        return None
    announces = text.endswith((":", "?", "…", "..."))
    asks = words[0] in ("what", "what's", "who", "why") and len(words) <= 8
    label = text.rstrip(":?.…! ")
    only_heading_words = word_set("heading_words", *HEADS).issuperset(words)
    for part in _BY_PHRASE:
        found = phrases(f"{part}_heading").search(label)
        if found and (announces or asks or only_heading_words or _is_most_of(found[0], label)):
            return part
    if not (only_heading_words or announces):
        return None
    if {"required", "essential"} & {*words} and {"preferred", "desirable"} & {*words}:
        return "requirements"
    for heads, part in _BY_WORD:
        # "Bookkeeper requirements:" is a heading; "Experience with one of these:" is not.
        if word_set(heads).intersection(words if only_heading_words else _ends(words)):
            return part
    return None


def _is_most_of(phrase: str, label: str) -> bool:
    """Whether only small words are left, as in "What we offer you" but not "You have Python"."""
    rest = words_of(label.replace(phrase, " "))
    return word_set("heading_words", "filler", "function_words").issuperset(rest)


def _ends(words: list[str]) -> list[str]:
    """The words that name a heading which is not wholly made of known words."""
    sure = {"qualifications", "requirements", "responsibilities", "duties", "benefits"}
    return [*sure.intersection(words), *words[-1:], *({"preferred"} & {words[0]})]

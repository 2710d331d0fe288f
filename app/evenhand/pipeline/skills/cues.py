"""The phrases of context.txt that change what a mention claims, and how far they reach."""

import re
from functools import cache

from evenhand.pipeline.skills.words import Words, word_lists

# A cue reaches across a list ("no experience with A, B or C") of at most this many words.
REACH = 16
SENTENCE_END = re.compile(r"[.!?]\s|[;•\n]")
STOP = re.compile(rf"{SENTENCE_END.pattern}|[|\t]")
NEGATIVES = ("no", "not", "never")


@cache
def cue_pattern(section: str) -> re.Pattern[str]:
    """The section's phrases as one pattern; in them, `_` stands for up to two words."""
    phrases = [
        "".join(r"(?:(?!only|just)\w+ ){0,2}" if part == "_" else _spaced(part) for part in parts)
        for parts in map(str.split, word_lists()[section])
    ]
    return re.compile(rf"(?<![^ ])(?:{'|'.join(sorted(phrases, key=len, reverse=True))})")


def _spaced(text: str) -> str:
    return "".join(re.escape(word) + " " for word in Words(text).plain)

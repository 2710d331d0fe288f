"""Finds the ends of sentences, and the line breaks that are inside one."""

import re
from collections.abc import Iterator

from evenhand.pipeline.profile.vocabulary import load_words

BULLETS = "•●○◦▪■□▫‣⁃∙➢➤►▶▸✓✔❖◆♦★→\uf0a7\uf0b7\uf0d8\uf076\uf0fc"
_BOUNDARY = re.compile(
    rf"(?<=[.!?])(?:\s+(?=\S)|(?<=[a-z]{{3}}\.)(?=[A-Z][a-z]{{3}}))|(?P<bullet>[{BULLETS}])"
)
_LAST_WORD = re.compile(r"(?<![\w,%])(\w+)\.$")
_OPEN_PUNCTUATION = re.compile(r"(?:[,&/(]|[^\W\d_]-)$")


def ends_mid_sentence(line: str) -> bool:
    last_word = line[-20:].rpartition(" ")[2]
    return bool(_OPEN_PUNCTUATION.search(last_word)) or last_word in load_words("function_words")


def _is_abbreviation(word: str) -> bool:
    return not load_words("abbreviations").isdisjoint((word, word[0].lower() + word[1:]))


def ends_in_abbreviation(line: str) -> bool:
    """Capitalised ones, such as "Inc.", end sentences too often to count."""
    last_word = _LAST_WORD.search(line, max(len(line) - 12, 0))
    return bool(last_word and last_word[1].islower() and _is_abbreviation(last_word[1]))


def _is_sentence_end(text: str, boundary: re.Match[str]) -> bool:
    if boundary["bullet"]:
        return True
    following = text[boundary.end()]
    if following.islower():
        return False
    last_word = _LAST_WORD.search(text, max(boundary.start() - 12, 0), boundary.start())
    if not last_word:
        return True
    word = last_word[1]
    if word.isdigit():
        # An ordinal number: "der 3. Klasse".
        previous_word = text[max(last_word.start() - 12, 0) : last_word.start()].split()[-1:]
        return len(word) > 2 or load_words("ordinal_articles").isdisjoint(previous_word)
    is_month = following.isdigit() and len(word) <= 4
    return not (len(word) == 1 or is_month or _is_abbreviation(word))


def split_sentences(text: str) -> Iterator[tuple[int, int]]:
    """The offsets of each sentence or bullet of `text`, without surrounding white space."""
    boundaries = [
        match.span() for match in _BOUNDARY.finditer(text) if _is_sentence_end(text, match)
    ]
    start = 0
    for end, next_start in [*boundaries, (len(text), 0)]:
        if sentence := text[start:end].strip():
            start = text.index(sentence, start)
            yield start, start + len(sentence)
        start = next_start

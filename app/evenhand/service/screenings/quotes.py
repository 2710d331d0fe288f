"""Maps the evidence of an earlier pipeline version onto a CV's current anonymised text.

Stored scores never change. Every quote that is returned is a substring of the current text, so
it cannot show what that text masks.
"""

import re
from difflib import SequenceMatcher
from functools import cached_property

from evenhand.pipeline.match import Match

_WORD = re.compile(r"\S+")
# Placeholders may have more words than the text that they replace.
_MARGIN_WORDS = 4
# A quote is dropped if the current text has less than this share of its words.
_MIN_WORD_SHARE = 0.5


def update_quotes(match: Match, anonymised_text: str | None) -> Match:
    """Return a copy of `match` whose quotes are taken from `anonymised_text`."""
    locator = _QuoteLocator(anonymised_text or "")
    match = match.model_copy(deep=True)
    for result in match.parts + match.requirements:
        quotes = map(locator.find_quote, result.evidence)
        result.evidence = list(dict.fromkeys(filter(None, quotes)))
    return match


def _normalise_word(word: str) -> str:
    return word.strip(".,;:").casefold()


class _QuoteLocator:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _words(self) -> list[re.Match[str]]:
        return list(_WORD.finditer(self._text))

    def find_quote(self, quote: str) -> str | None:
        """Return the span of the text that corresponds to `quote`, if there is one."""
        if quote in self._text:
            return quote
        # Removing a clause changes the case and punctuation of the words next to it.
        quote_words = list(map(_normalise_word, quote.split()))
        text_words = [_normalise_word(word[0]) for word in self._words]
        anchor = SequenceMatcher(None, quote_words, text_words, autojunk=False).find_longest_match()
        start = max(anchor.b - anchor.a - _MARGIN_WORDS, 0)
        window = text_words[start : anchor.b - anchor.a + len(quote_words) + _MARGIN_WORDS]
        *blocks, _ = SequenceMatcher(
            None, quote_words, window, autojunk=False
        ).get_matching_blocks()
        if not blocks or sum(block.size for block in blocks) < _MIN_WORD_SHARE * len(quote_words):
            return None
        first_word = self._words[start + blocks[0].b]
        last_word = self._words[start + blocks[-1].b + blocks[-1].size - 1]
        return self._text[first_word.start() : last_word.end()]

"""Looks up the `profile` topic of all language packs at once, since a CV may mix languages."""

import re
from functools import cache

from evenhand.languages import merge_words
from evenhand.languages.schema import ProfileWords
from evenhand.text.folding import aligned_fold, tokens_in
from evenhand.text.patterns import build_alternation


@cache
def load_words(field: str) -> frozenset[str]:
    """`field` names a field of ProfileWords. The words are as written."""
    return merge_words(ProfileWords, lambda pack: getattr(pack, field))


@cache
def load_tokens(field: str) -> frozenset[str]:
    """The words of `field`, as `tokens_in` spells them."""
    return frozenset(token for word in load_words(field) for token in tokens_in(word))


@cache
def _compile_phrases(field: str) -> re.Pattern[str]:
    return re.compile(rf"\b{build_alternation(load_words(field))}\b".replace(r"\ ", r"[\s-]"))


def find_phrases(field: str, text: str) -> list[tuple[int, int]]:
    """The offsets in `text` of the phrases of `field`, ignoring case and accents."""
    return [match.span() for match in _compile_phrases(field).finditer(aligned_fold(text))]

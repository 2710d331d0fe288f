"""The language packs' `blind` topic, merged over all languages, since a CV may mix them."""

import re
from functools import cache
from operator import attrgetter

from evenhand.languages import merge_words
from evenhand.languages.schema import BlindWords
from evenhand.text.patterns import build_alternation


@cache
def get_alternation(field: str) -> str:
    return build_alternation(merge_words(BlindWords, attrgetter(field)))


@cache
def compile_words(field: str) -> re.Pattern[str]:
    """Matches the whole words of a `BlindWords` field in the output of `aligned_fold`."""
    return re.compile(rf"\b{get_alternation(field)}(?!\w)")

"""The language packs' `identity` topic, merged over all languages, since a CV may mix them."""

import re
from functools import cache
from operator import attrgetter

from evenhand.languages import merge_words
from evenhand.languages.schema import IdentityWords
from evenhand.text.folding import aligned_fold
from evenhand.text.patterns import build_alternation


@cache
def get_words(*fields: str) -> frozenset[str]:
    """The union of these `IdentityWords` fields, in the spelling of `aligned_fold`."""
    return frozenset(
        aligned_fold(word)
        for field in fields
        for word in merge_words(IdentityWords, attrgetter(field))
    )


@cache
def compile_pattern(template: str) -> re.Pattern[str]:
    """Compile a pattern for folded text, in which `{closings}` matches any word of that field."""
    return re.compile(re.sub(r"\{([a-z_]+)\}", lambda match: _get_alternation(match[1]), template))


@cache
def _get_alternation(field: str) -> str:
    return build_alternation(get_words(field))

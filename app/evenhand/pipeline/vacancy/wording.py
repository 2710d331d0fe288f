"""Finds wording that is likely to discriminate, and keeps it away from the score."""

import re
from functools import cache, lru_cache

from evenhand.pipeline.vacancy.advert import WordingWarning
from evenhand.pipeline.vacancy.words import any_phrase, table

# Where wording was removed, with the comma or "and" that tied it to its neighbours.
_GAP = re.compile(r"\0(?:,? and\b|,)|(?:, | and |, and )?\0(?=[.;)]|$)|\0")


@cache
def _unfair() -> list[tuple[re.Pattern[str], str, str]]:
    rules = table("wording")["unfair"]
    return [(any_phrase(rule["phrases"]), rule["ground"], rule["advice"]) for rule in rules]


@cache
def _gendered_titles() -> re.Pattern[str]:
    return any_phrase("\n".join(table("wording")["titles"]))


def _neutral_title(found: re.Match[str]) -> str:
    neutral: str = table("wording")["titles"].get(found[0].lower(), found[0])
    return neutral.title() if found[0][0].isupper() else neutral


def warnings_in(text: str) -> list[WordingWarning]:
    warnings = [
        WordingWarning(text=found[0].strip(), ground=ground, advice=advice)
        for pattern, ground, advice in _unfair()
        for found in pattern.finditer(text)
    ]
    for found in _gendered_titles().finditer(text):
        advice = f'This title suggests one sex. Write "{_neutral_title(found)}" instead.'
        warnings.append(WordingWarning(text=found[0], ground="sex", advice=advice))
    return warnings


@lru_cache(maxsize=64)
def fair(text: str) -> str:
    """The text without anything that `warnings_in` reports."""
    for pattern, _, _ in _unfair():
        text = pattern.sub("\0", text)
    text = _GAP.sub("", text)
    return " ".join(_gendered_titles().sub(_neutral_title, text).split())

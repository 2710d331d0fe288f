"""Finds the states and countries that a text about a licence names."""

import re
from functools import cache

from evenhand.pipeline.vacancy.words import table


@cache
def _places() -> tuple[re.Pattern[str], dict[str, str]]:
    facts = table("jurisdictions")
    short: dict[str, str] = facts["abbreviations"]
    names = [*facts["names"], *short.values()]
    spellings = {**short, **{form: name for name in names for form in (name, name.upper())}}
    plain = sorted(spellings.keys() - set(facts["ambiguous"]), key=len, reverse=True)
    unsure = "|".join(facts["ambiguous"])
    pattern = (
        rf"\b(?:{'|'.join(plain)}|(?:(?<=[Ss]tate of )|(?<=ed in )|(?<=[sc]e in ))(?:{unsure}))\b"
    )
    return re.compile(pattern), spellings


def jurisdictions_in(text: str) -> set[str]:
    pattern, spellings = _places()
    return {spellings[found] for found in pattern.findall(text)}

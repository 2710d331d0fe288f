"""Gives gendered words one form, so that a text reads the same for either sex."""

import re
from functools import cache

from evenhand.languages import LANGUAGE_CODES, load_topic, load_topics
from evenhand.languages.schema import GenderWords
from evenhand.pipeline.anonymise.english_pronouns import (
    has_gendered_pronoun,
    remove_woman_suffix,
    replace_pronouns,
)
from evenhand.pipeline.anonymise.inflection import (
    copy_case,
    load_lexicon,
    replace_feminine_forms,
    replace_feminine_nouns,
)
from evenhand.text.folding import aligned_fold
from evenhand.text.language import detect_language
from evenhand.text.patterns import build_alternation

_INFLECTED_LANGUAGES = tuple(code for code in LANGUAGE_CODES if code != "en")
# A noun with both genders' endings: "Entwickler*in", "ingénieur(e)", "enfermero/a".
_INCLUSIVE_FORM = re.compile(
    r"\b([^\W\d_]{4,})(?:(?:[*:_·]|/-?)([a-zè]{1,5})\b|\(-?([a-zè]{1,5})\))"
)


@cache
def _load_replacements() -> tuple[re.Pattern[str], dict[str, str]]:
    """A pattern for folded text, and the replacement for each of its matches."""
    english = load_topic(GenderWords, "en")
    replacements = {
        aligned_fold(phrase): neutral
        for pack in reversed(load_topics(GenderWords).values())
        for phrase, neutral in pack.replacements.items()
    }
    for phrase, neutral in english.replacements.items():
        plural = re.sub("man$", "men", phrase) if phrase.endswith("man") else f"{phrase}s"
        replacements.setdefault(plural.replace("sss", "sses"), f"{neutral}s")
    pattern = (
        rf"\b{build_alternation(english.single_sex_prefixes)} "
        rf"(?={build_alternation(english.single_sex_groups)}\b)"
        rf"|\b{build_alternation(replacements)}\b"
    )
    return re.compile(pattern), replacements


def _replace_phrases(text: str) -> str:
    pattern, replacements = _load_replacements()
    for match in reversed(list(pattern.finditer(aligned_fold(text)))):
        original = text[match.start() : match.end()]
        neutral = copy_case(original, replacements.get(match[0], ""))
        is_english_title = original.istitle() and match[0] not in _load_foreign_phrases()
        neutral = neutral.title() if is_english_title else neutral
        text = text[: match.start()] + neutral + text[match.end() :]
    return text


@cache
def _load_foreign_phrases() -> frozenset[str]:
    packs = [load_topic(GenderWords, language) for language in _INFLECTED_LANGUAGES]
    phrases = {aligned_fold(phrase) for pack in packs for phrase in pack.replacements}
    return frozenset(phrases - set(load_topic(GenderWords, "en").replacements))


def _remove_inclusive_ending(match: re.Match[str]) -> str:
    noun, ending = match[1].lower(), match[2] or match[3]
    for lexicon in map(load_lexicon, _INFLECTED_LANGUAGES):
        forms = (noun[: len(noun) - length] + ending for length in range(5))
        if any(lexicon.find_masculine(form, True) == noun for form in forms):
            return match[1]
    return match[0]


def ungender(text: str, language: str | None = None, *, is_title: bool = False) -> str:
    """Nouns for people are replaced in every language, since a CV may mix them.

    Pronouns, adjectives and ambiguous nouns need `language`. Without it, English pronouns are
    replaced unless `text` is in another language. `is_title` says that `text` is one job title.
    """
    text = _replace_phrases(remove_woman_suffix(text))
    text = _INCLUSIVE_FORM.sub(_remove_inclusive_ending, text)
    if language in _INFLECTED_LANGUAGES:
        text = replace_feminine_forms(text, language, is_title=is_title)
    for other in _INFLECTED_LANGUAGES:
        text = text if other == language else replace_feminine_nouns(text, other)
    if language is None and has_gendered_pronoun(text):
        # "He" and "her" are other words in Spanish and German.
        language = None if detect_language(text) in _INFLECTED_LANGUAGES else "en"
    return "\n".join(map(replace_pronouns, text.split("\n"))) if language == "en" else text

"""Finds the skills that a CV's passages name, in English and in each passage's own languages."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from evenhand.languages import LANGUAGE_CODES
from evenhand.pipeline.passage import Passage
from evenhand.pipeline.skills.aliases import Hit
from evenhand.pipeline.skills.finder import Finder
from evenhand.pipeline.skills.phrases import load_context
from evenhand.pipeline.skills.repository import Repository
from evenhand.pipeline.skills.translations import TranslationIndex
from evenhand.pipeline.skills.words import Words
from evenhand.text.folding import fold
from evenhand.text.language import detect_language

LISTING_SECTIONS = ("skills", "languages", "certificates")
# Language detection is reliable for a passage with this many lower-case words.
_MIN_PROSE_WORDS = 6
_TRANSLATED_LANGUAGES = frozenset(LANGUAGE_CODES) - {"en"}


class ParsedPassage(NamedTuple):
    passage: Passage
    words: Words
    # The languages other than English whose names and cues apply.
    languages: list[str]
    hits: list[Hit]


class MultilingualFinder:
    def __init__(self, repository: Repository, finder: Finder) -> None:
        self._finder = finder
        # Built on first use, so an English CV loads no language pack.
        self._load_index = cache(partial(TranslationIndex, repository))

    def parse_passages(self, passages: Sequence[Passage]) -> list[ParsedPassage]:
        words = [Words(passage.neutral) for passage in passages]
        return [
            *map(
                self._parse_passage,
                passages,
                words,
                _detect_languages(passages, words),
                strict=True,
            )
        ]

    def _parse_passage(self, passage: Passage, words: Words, languages: list[str]) -> ParsedPassage:
        among_skills = passage.section in LISTING_SECTIONS
        false_friends: set[str] = set()
        for context in map(load_context, languages):
            false_friends |= context.false_friends
            # Lets the English context rules read "mit Excel und Word".
            words.plain = [
                context.connectives.get(fold(raw), plain) if raw.islower() else plain
                for raw, plain in zip(words.raw, words.plain, strict=True)
            ]
        hits = [
            hit
            for hit in self._finder.find(words, among_skills=among_skills)
            if not (languages and _is_false_friend(words, hit, false_friends))
        ]
        for language in languages:
            translated = self._load_index(language).find_hits(words, among_skills=among_skills)
            hits = _merge_hits(hits, translated)
        return ParsedPassage(passage, words, languages, hits)


def _detect_languages(passages: Sequence[Passage], words: list[Words]) -> list[list[str]]:
    """Prose has its own language. A shorter passage may be in any language of the CV."""
    prose_languages = {
        index: detect_language(passage.neutral)
        for index, passage in enumerate(passages)
        if sum(map(str.islower, words[index].raw)) >= _MIN_PROSE_WORDS
    }
    main_language = detect_language("\n".join(passage.neutral for passage in passages))
    cv_languages = {main_language, *prose_languages.values()}
    results = []
    for index, passage in enumerate(passages):
        if prose_languages.get(index) == "en" and passage.kind == "text":
            languages = set()
        elif index in prose_languages:
            languages = {main_language, prose_languages[index]}
        else:
            languages = cv_languages
        results.append(sorted(languages & _TRANSLATED_LANGUAGES))
    return results


def _is_false_friend(words: Words, hit: Hit, false_friends: set[str]) -> bool:
    """Accents also distinguish a word from a starter label: "Ełk" is not ELK."""
    word = words.raw[hit.start]
    is_single_word = hit.end - hit.start == 1 and hit.alias.skill.source == "starter"
    return is_single_word and (word in false_friends or not word.isascii())


def _merge_hits(hits: list[Hit], translated: list[Hit]) -> list[Hit]:
    added = [new for new in translated if not any(_is_inside(new, old) for old in hits)]
    kept = [old for old in hits if not any(_replaces(new, old) for new in added)]
    return sorted(kept + added, key=lambda hit: hit.start)


def _replaces(translated: Hit, hit: Hit) -> bool:
    """Italian "Informatica" is no product, but a product inside a longer name stays."""
    skill = hit.alias.skill
    is_product = skill.kind == "tool" and not hit.alias.ambiguous
    is_same_span = (translated.start, translated.end) == (hit.start, hit.end)
    return skill.source == "starter" and (
        is_same_span or (_is_inside(hit, translated) and not is_product)
    )


def _is_inside(inner: Hit, outer: Hit) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and inner[:2] != outer[:2]

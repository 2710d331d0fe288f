"""Finds the starter skills by their names in a language other than English."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from babel import Locale
from Stemmer import Stemmer

from evenhand.languages import load_topic
from evenhand.languages.schema import SkillNames, SpokenLanguageWords
from evenhand.pipeline.skills.aliases import Alias, Hit
from evenhand.pipeline.skills.phrases import load_context
from evenhand.pipeline.skills.repository import Repository
from evenhand.pipeline.skills.types import Skill
from evenhand.pipeline.skills.words import Words
from evenhand.text.folding import fold

ITEM_ONLY_PREFIX = "?"
OCCUPATION_PREFIX = "@"
_MAX_SPAN_WORDS = 9
# A spoken language's cue, or an `own_role` cue, is at most this many words away.
_CUE_DISTANCE = 4
_MIN_INFLECTED_LENGTH = 5


class _Name(NamedTuple):
    skill: Skill
    words: Words
    prefix: str


@lru_cache(maxsize=50_000)
def _stem_word(word: str, language: str) -> str:
    # A Stemmer is not thread-safe, and is cheap to create without its cache.
    return fold(Stemmer(language, 0).stemWord(word.lower()))


def _list_names(repository: Repository, language: str) -> Iterator[tuple[Skill, str]]:
    """Names are keyed by preferred label, so an edited skill keeps them and a deleted one not."""
    for label, names in load_topic(SkillNames, language).names.items():
        if skill := repository.get(label):
            yield from ((skill, name) for name in names)
    english, local = Locale("en").languages, Locale(language).languages
    inflections = load_topic(SpokenLanguageWords, language).inflections
    for code, name in local.items():
        skill = repository.get(english.get(code, ""))
        if skill and skill.kind == "language":
            yield skill, name
            yield from (
                (skill, name.removesuffix(a) + b) for a, b in inflections if name.endswith(a)
            )


class TranslationIndex:
    def __init__(self, repository: Repository, language: str) -> None:
        self._language = language
        self._context = load_context(language)
        # Keys have no separators, so "IT-Sicherheit" equals "IT Sicherheit".
        self._by_spelling: dict[str, _Name] = {}
        self._by_stems: dict[tuple[str, ...], _Name] = {}
        for skill, label in _list_names(repository, language):
            text = label.lstrip(ITEM_ONLY_PREFIX + OCCUPATION_PREFIX)
            name = _Name(skill, Words(text), label.removesuffix(text))
            folded = [*map(fold, name.words.raw)]
            for suffix in ("", *self._context.compound_suffixes):
                self._by_spelling.setdefault("".join(folded) + suffix, name)
            # The stemmers depend on accents, which some CVs omit.
            for words in (name.words.raw, folded):
                self._by_stems.setdefault(self._stem_content_words(words), name)

    def find_hits(self, words: Words, *, among_skills: bool) -> list[Hit]:
        """Return the longest name at each index, in order, except those inside an earlier hit."""
        folded = [*map(fold, words.raw)]
        hits: list[Hit] = []
        for start in range(len(words)):
            match = self._match_longest(words, folded, start)
            if match is None or (hits and match[1] <= hits[-1].end):
                continue
            name, end = match
            if self._fits_context(name, words, folded, range(start, end), among_skills):
                hits.append(Hit(start, end, Alias(name.skill, name.words, False), True))
        return hits

    def _stem_content_words(self, words: list[str]) -> tuple[str, ...]:
        """A function word counts as content at either end of `words`: "permis B", "test A"."""
        return tuple(
            _stem_word(word, self._language)
            for index, word in enumerate(words)
            if index in (0, len(words) - 1) or fold(word) not in self._context.function_words
        )

    def _match_longest(
        self, words: Words, folded: list[str], start: int
    ) -> tuple[_Name, int] | None:
        longest = None
        is_phrase = True
        for end in range(start + 1, min(start + _MAX_SPAN_WORDS, len(words)) + 1):
            is_phrase = is_phrase and (end == start + 1 or words.joined(end - 1))
            name = self._by_spelling.get("".join(folded[start:end]))
            if name and not (is_phrase or name.words.gaps[1:-1] == words.gaps[start + 1 : end]):
                name = None
            # Two short words can spell a third by chance.
            if name and end - start > len(name.words) and min(map(len, folded[start:end])) < 4:
                name = None
            if name is None and is_phrase:
                name = self._by_stems.get(self._stem_content_words(words.raw[start:end]))
                if name and end == start + 1 and not _is_inflection(folded[start], name):
                    name = None
                name = name or self._match_compound(words.raw[start:end])
            if name and _has_same_acronyms(name, words.raw[start:end]):
                longest = name, end
        return longest

    def _match_compound(self, words: list[str]) -> _Name | None:
        """Match "head of modifier" to the compound noun, in languages that form them."""
        if len(words) < 3 or not self._context.compound_joiners:
            return None
        head, *between, modifier = map(fold, words)
        if not self._context.function_words.issuperset(between):
            return None
        # The modifier may have a plural or genitive ending of up to two letters.
        keys = (
            form + joiner + head
            for form in (modifier, modifier[:-1], modifier[:-2])
            for joiner in ("", *self._context.compound_joiners)
        )
        return next(filter(None, map(self._by_spelling.get, keys)), None)

    def _fits_context(
        self, name: _Name, words: Words, folded: list[str], span: range, among_skills: bool
    ) -> bool:
        preceding = folded[max(span.start - _CUE_DISTANCE, 0) : span.start]
        context = self._context
        if (
            " ".join(words.raw[span.start : span.stop]).lower() in context.false_friends
            and len(span) > 1
        ):
            return False
        if name.skill.kind == "language":
            # "Spanisch (fließend)"
            if not words.joined(span.start) and not context.level_words.isdisjoint(
                folded[span.stop : span.stop + 1]
            ):
                return True
            nearby = preceding + folded[span.stop : span.stop + _CUE_DISTANCE]
            if not context.language_cues.isdisjoint(nearby):
                return True
        if name.prefix == OCCUPATION_PREFIX:
            return not words.joined(span.start) or any(context.own_role.find_ranges(preceding))
        if name.prefix == ITEM_ONLY_PREFIX or name.skill.kind == "language":
            return among_skills and all(
                not words.joined(boundary)
                or folded[neighbour] in context.conjunctions
                or folded[neighbour] in context.level_words
                for boundary, neighbour in ((span.start, span.start - 1), (span.stop, span.stop))
            )
        return True


def _is_inflection(word: str, name: _Name) -> bool:
    """A single word may differ only in its ending: "programa" has the stem of "programación"."""
    label = fold(name.words.raw[0])
    is_long_enough = len(label) >= _MIN_INFLECTED_LENGTH
    max_length = len(label) + (2 if word.startswith(label) else 1)
    return is_long_enough and word.startswith(label[:-1]) and len(word) <= max_length


def _has_same_acronyms(name: _Name, words: list[str]) -> bool:
    """A name that is an acronym needs its capitals: "PIT" is a tax and "pit" is not."""
    return len(name.words) > 1 or not name.words.raw[0].isupper() or words[0].isupper()

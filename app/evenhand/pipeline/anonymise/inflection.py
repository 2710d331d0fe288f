"""Replaces feminine word forms with the generic masculine, in languages with grammatical gender.

A noun for a person is replaced wherever it stands. Adjectives, participles and nouns with a second
meaning are replaced only where their neighbours show that they describe a person. Those rules start
from masculine words too, so that both sexes' versions of a text end up the same.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache

from evenhand.languages import load_topic
from evenhand.languages.schema import Endings, GenderWords, OccupationWords

# The shortest noun that is recognised as the last part of a compound.
MIN_HEAD_LENGTH = 4
_MIN_STEM_LENGTH = 2
_MAX_PRECEDING_WORDS = 5
WORD = re.compile(r"[^\W\d_]+")
_SENTENCE_BOUNDARY = re.compile(r"[\n\t|•·:;!?(\]]|\.\s|\s[-–—/]\s")
_ADJACENT_GAPS = (" ", "-", "'", "’")


def derive_feminine_forms(masculine: str, endings: Endings) -> Iterator[str]:
    """Every form that `endings` allow. Most are not words, and so never match."""
    for feminine_ending, masculine_ending in endings:
        if masculine.endswith(masculine_ending):
            yield masculine.removesuffix(masculine_ending) + feminine_ending


def copy_case(model: str, text: str) -> str:
    if model.isupper() and len(model) > 1:
        return text.upper()
    return text[:1].upper() + text[1:] if model[0].isupper() else text


def _replace_ending(word: str, endings: Endings, min_stem_length: int = 0) -> str | None:
    """The longest of `endings` that fits decides."""
    matches = [pair for pair in endings if word.endswith(pair[0])]
    if not matches:
        return None
    old, new = max(matches, key=lambda pair: len(pair[0]))
    return word.removesuffix(old) + new if len(word) - len(old) >= min_stem_length else None


class Lexicon:
    """One language's gendered words, in lower case."""

    def __init__(self, language: str) -> None:
        self.pack = pack = load_topic(GenderWords, language)
        occupations = load_topic(OccupationWords, language)
        self._masculine_nouns = {*occupations.nouns.split(), *pack.nouns}
        self._ambiguous_nouns = {*occupations.ambiguous.split(), *pack.ambiguous_nouns}
        self.foreign_nouns = set(occupations.foreign.split())
        self._noun_endings = sorted(pack.noun_endings, key=lambda pair: -len(pair[0]))
        self.find_masculine = lru_cache(maxsize=16384)(self._find_masculine)

    @cached_property
    def adjectives(self) -> dict[str, str]:
        """Both genders' forms, each with the masculine one."""
        endings = self.pack.adjective_endings + self.pack.noun_endings
        return {
            form: adjective
            for adjective in self.pack.adjectives
            for form in (*derive_feminine_forms(adjective, endings), adjective)
        }

    def _list_heads(self, word: str) -> list[str]:
        """`word`, and the endings of it that may be the head of a compound."""
        last_start = len(word) - MIN_HEAD_LENGTH if self.pack.has_compounds else 0
        return [word, *(word[start:] for start in range(3, last_start + 1))]

    def is_person_noun(self, masculine: str) -> bool:
        return masculine in self.pack.epicene_nouns or not self._masculine_nouns.isdisjoint(
            self._list_heads(masculine)
        )

    def _find_masculine(self, word: str, allows_ambiguous: bool) -> str | None:
        """None unless `word` is a feminine noun for a person, or a feminine verb form."""
        pack = self.pack
        if word in pack.invariant_words or word in self._masculine_nouns:
            return None
        for old, new in self._noun_endings:
            if word.endswith(old):
                masculine = word.removesuffix(old) + new
                is_known = not self._masculine_nouns.isdisjoint(self._list_heads(masculine))
                if is_known and (allows_ambiguous or word not in self._ambiguous_nouns):
                    return masculine
        nominative = _replace_ending(word, pack.case_endings)
        if nominative and (noun := self.find_masculine(nominative, allows_ambiguous)):
            return _replace_ending(noun, pack.declensions)
        if replaced := _replace_ending(word, pack.productive_endings + pack.verb_endings, 2):
            return replaced
        return _replace_ending(word, pack.ambiguous_endings) if allows_ambiguous else None


load_lexicon = cache(Lexicon)


class _Rewriter:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self._text, self._lexicon, self._pack = text, lexicon, lexicon.pack
        self._matches = list(WORD.finditer(text))
        self._original = [match[0].lower() for match in self._matches]
        self._words = list(self._original)
        ends = [0, *(match.end() for match in self._matches)]
        starts = [*(match.start() for match in self._matches), len(text)]
        # The text before each word, and after the last one.
        self._gaps = [text[end:start] for end, start in zip(ends, starts, strict=True)]

    def _is_joined(self, index: int) -> bool:
        """Whether word `index` directly follows another."""
        return 0 < index < len(self._words) and self._gaps[index] in _ADJACENT_GAPS

    def _is_sentence_start(self, index: int) -> bool:
        gap = self._gaps[index]
        is_wrapped = gap == "\n" and self._matches[index][0].islower()
        return index == 0 or (not is_wrapped and _SENTENCE_BOUNDARY.search(gap) is not None)

    def _follows_cue(self, index: int) -> bool:
        """A determiner may stand between the cue and word `index`."""
        determiners = self._pack.determiners
        if self._is_joined(index) and self._words[index - 1] in (
            *determiners,
            *determiners.values(),
        ):
            if self._words[index - 1] in self._pack.cues:
                return True
            index -= 1
        return self._is_joined(index) and any(
            self._gaps[index - 1].join(self._words[max(index - length, 0) : index])
            in self._pack.cues
            for length in (1, 2)
        )

    def _follows_copula(self, index: int) -> bool:
        if self._words[index] in (*self._pack.invariant_words, *self._pack.adverbs):
            return False
        while self._is_joined(index) and self._words[index - 1] in self._pack.adverbs:
            index -= 1
        return self._is_joined(index) and self._words[index - 1] in self._pack.copulas

    def _ends_phrase(self, index: int) -> bool:
        """Whether no noun follows word `index`, which it could agree with."""
        if not self._is_joined(index + 1):
            return True
        following = self._words[index + 1]
        return (
            following in self._pack.function_words
            or following in self._lexicon.adjectives
            or self._matches[index + 1][0].istitle()
        )

    def replace_nouns(self, *, is_language_known: bool, is_title: bool) -> None:
        lexicon, epicene_nouns = self._lexicon, self._pack.epicene_nouns
        is_about_person = False
        for index, word in enumerate(self._original):
            is_start = self._is_sentence_start(index)
            is_about_person &= not is_start
            is_cued = is_language_known and (self._follows_cue(index) or (is_title and is_start))
            # Without following adjectives, no subject is ambiguous, only a plural: "Angestellte".
            is_alone = is_language_known and is_start and self._ends_phrase(index)
            allows_ambiguous = is_cued or (
                (is_title or is_alone) and not self._pack.adjective_endings
            )
            masculine = lexicon.find_masculine(word, allows_ambiguous)
            if not is_language_known and word in lexicon.foreign_nouns:
                masculine = None
            is_person = masculine is not None
            if is_language_known and not is_person:
                is_leading = is_start or is_cued
                is_apposition = self._gaps[index] == ", " and self._is_joined(index + 1)
                if word in lexicon.adjectives and (is_leading or is_about_person or is_apposition):
                    if is_cued or self._ends_phrase(index):
                        masculine, is_person = lexicon.adjectives[word], True
                elif is_leading or is_title or (is_about_person and word in epicene_nouns):
                    is_person = lexicon.is_person_noun(word)
                if not is_person and self._follows_copula(index):
                    masculine = _replace_ending(word, self._pack.adjective_endings, 2)
                    masculine_endings = tuple(new for _, new in self._pack.adjective_endings)
                    is_person = masculine is not None or word.endswith(masculine_endings)
                is_about_person |= is_cued and word in self._pack.function_words
            if is_person:
                self._words[index] = masculine or word
                is_about_person = True
                self._replace_following(index)
                if masculine not in (None, word):
                    self._replace_preceding(index)

    def _replace_following(self, index: int) -> None:
        pack, lexicon = self._pack, self._lexicon
        while pack.adjective_endings and self._is_joined(index := index + 1):
            word = self._words[index]
            if word in pack.function_words or word in pack.invariant_words:
                return
            if lexicon.is_person_noun(word):
                continue
            masculine = (
                lexicon.adjectives.get(word)
                or lexicon.find_masculine(word, True)
                or _replace_ending(word, pack.adjective_endings, _MIN_STEM_LENGTH)
            )
            self._words[index] = masculine or word
            if not (masculine or word.endswith(tuple(new for _, new in pack.adjective_endings))):
                return

    def _replace_preceding(self, noun_index: int) -> None:
        pack = self._pack
        for index in range(noun_index - 1, max(noun_index - _MAX_PRECEDING_WORDS, 0) - 1, -1):
            word, gap = self._words[index], self._gaps[index + 1]
            if gap not in (*_ADJACENT_GAPS, ", ", "- "):
                return
            if word in pack.determiners and gap == " ":
                self._words[index] = pack.determiners[word]
                if self._words[index] in pack.declining_determiners:
                    noun = self._words[noun_index]
                    self._words[noun_index] = _replace_ending(noun, pack.declensions) or noun
                return
            if word in pack.cues or word in pack.invariant_words or not pack.preceding_endings:
                return
            if gap == ", " and not (pack.has_compounds or word in self._lexicon.adjectives):
                return
            # German capitalises nouns, and some have an adjective's ending.
            is_noun = self._matches[index][0].istitle() and not self._is_sentence_start(index)
            if not (is_noun and pack.has_compounds and gap != " "):
                masculine = _replace_ending(word, pack.preceding_endings, 1)
                self._words[index] = masculine or word
            if word in pack.function_words and self._words[index + 1] == self._original[index + 1]:
                return

    def replace_third_person(self) -> None:
        pack, words = self._pack, self._words
        subjects = (*pack.pronouns, *pack.pronouns.values())
        verb_indexes = [
            index + 1
            for index, match in enumerate(self._matches[:-1])
            if (match[0] == "NAME" and self._gaps[index + 1] == "] ")
            or (words[index] in subjects and self._is_sentence_start(index))
            if self._matches[index + 1][0].islower()
            and not words[index + 1].endswith(pack.plural_verb_endings)
        ]
        for index in verb_indexes:
            words[index - 1] = pack.pronouns.get(words[index - 1], words[index - 1])
        for index, word in enumerate(words):
            if verb_indexes and word in pack.possessives:
                words[index] = pack.possessives[word]
            is_verb = index in verb_indexes or self._is_sentence_start(index)
            if is_verb or (verb_indexes and words[index - 1] in pack.function_words):
                words[index] = _replace_ending(word, pack.third_person_endings, 3) or words[index]

    def render(self) -> str:
        words: Iterable[str] = (
            match[0] if word == original else _copy_stem(match[0], word)
            for match, original, word in zip(
                self._matches, self._original, self._words, strict=True
            )
        )
        return "".join(map("".join, zip(self._gaps, [*words, ""], strict=True)))


def _copy_stem(original: str, word: str) -> str:
    """`word` with the capitals of `original`, also inside it: "DevOpsIngenieur"."""
    if original.isupper():
        return word.upper()
    return "".join(
        letter.upper() if original[index : index + 1].isupper() else letter
        for index, letter in enumerate(word)
    )


def replace_feminine_nouns(text: str, language: str) -> str:
    """Applies only the rules that are safe if `text` turns out to be in another language."""
    lexicon = load_lexicon(language)
    if not any(lexicon.find_masculine(word, False) for word in WORD.findall(text.lower())):
        return text
    rewriter = _Rewriter(text, lexicon)
    rewriter.replace_nouns(is_language_known=False, is_title=False)
    return rewriter.render()


def replace_feminine_forms(text: str, language: str, *, is_title: bool = False) -> str:
    """`is_title` says that all of `text` is a job title."""
    rewriter = _Rewriter(text, load_lexicon(language))
    rewriter.replace_nouns(is_language_known=True, is_title=is_title)
    rewriter.replace_third_person()
    return rewriter.render()

"""Finds the names and aliases of skills in a text, however they are spelt or inflected."""

from collections.abc import Container, Iterable, Iterator
from functools import cache, lru_cache, partial
from typing import NamedTuple

import ahocorasick

from evenhand.pipeline.skills.types import Skill
from evenhand.pipeline.skills.verbs import acts_as_verb, ends_noun_phrase, past_other_verbs
from evenhand.pipeline.skills.words import (
    Words,
    ambiguous_labels,
    is_ordinary,
    singular,
    stem,
    stem_set,
    unqualified,
    word_lists,
    word_set,
)

# Words allowed between a verb and its object: "reconciled [all 40 customer] accounts".
MAX_MODIFIERS = 3


class Alias(NamedTuple):
    skill: Skill
    words: Words
    ambiguous: bool


class Hit(NamedTuple):
    """Words `start` up to `end` spell the alias, or (when not `exact`) another form of it."""

    start: int
    end: int
    alias: Alias
    exact: bool


class _Opening(NamedTuple):
    """What can start with a certain word."""

    false_friends: list[list[str]]
    spelling: bool
    form: bool
    verb: bool


class AliasIndex:
    def __init__(self, skills: Iterable[Skill]) -> None:
        # Keys have no spaces, so "Power BI", "Power-BI" and "PowerBI" are one.
        self._spellings = ahocorasick.Automaton()
        # By stems. The first words of a longer name lead to None.
        self._forms: dict[str, Alias | None] = {}
        self._objects: dict[str, dict[str, Alias]] = {}
        # Not a method: a worker never frees a cycle of references that it made while starting.
        opening_of = partial(_opening_of, self._spellings, self._forms, self._objects)
        self._opening = lru_cache(maxsize=50_000)(opening_of)
        names = []
        for skill in skills:
            guarded = ambiguous_labels(skill)
            for label in skill.labels:
                alias = Alias(skill, Words(unqualified(label)), label in guarded)
                if label == skill.name:
                    names.append(alias)
                else:
                    self._add(alias)
        # The last one added wins a contested key: a preferred label before another's alias.
        for alias in names:
            self._add(alias)

    def _add(self, alias: Alias) -> None:
        plain = alias.words.plain
        self._spellings.add_word("".join(plain), alias)
        if len(plain) < 2 or alias.ambiguous or alias.skill.kind not in ("skill", "transversal"):
            return
        articles = word_set("articles")
        stems = [stem(word) for word in plain if word not in articles]
        # One word has no safe forms: "marketing" is not "market", nor "accounting" "accounts".
        if len(stems) < 2 or max(map(len, plain)) < 4:
            return
        for length in range(1, len(stems)):
            self._forms.setdefault(" ".join(stems[:length]))
        self._forms[" ".join(stems)] = alias
        if stems[-1] in stem_set("actions") and plain[-1] not in word_set("things"):
            verb, thing = stems[-1], " ".join(stems[:-1])
        elif _is_imperative(alias):
            verb, thing = stems[0], " ".join(stems[1:])
        else:
            return
        if thing not in stem_set("vague objects"):
            self._objects.setdefault(verb, {})[thing] = alias

    def find(self, words: Words) -> list[Hit]:
        """In order, leaving out what lies within a longer name or a known false friend."""
        hits: list[Hit] = []
        reach = 0
        stems = [*map(stem, words.plain)]
        for start, opening in enumerate(map(self._opening, words.plain)):
            if opening is None:
                continue
            for phrase in opening.false_friends:
                if _is_phrase(words, start, phrase):
                    reach = max(reach, start + len(phrase))
            best = self._spelt(words, start) if opening.spelling else None
            form = self._inflected(words, stems, start) if opening.form else None
            if form and not (best and best.end >= form.end):
                best = form
            if best and best.end > reach:
                hits.append(best)
                reach = best.end
            if opening.verb and start + 1 >= reach:
                hits += self._as_verb(words, stems, start)
        return hits

    def named(self, plain: list[str]) -> Alias | None:
        """The label that is just these words, the last possibly as a plural."""
        start, trie = "".join(plain[:-1]), self._spellings
        alias = trie.get(start + plain[-1], None) or trie.get(start + singular(plain[-1]), None)
        return alias if alias and len(alias.words) == len(plain) and not alias.ambiguous else None

    def _spelt(self, words: Words, start: int) -> Hit | None:
        """The longest label that the words from `start` spell, the last possibly as a plural."""
        key, trie, plain, longest = "", self._spellings, words.plain, None
        for index in range(start, len(plain)):
            word = plain[index]
            alias = trie.get(key + word, None)
            if alias is None and word.endswith("s"):
                alias = trie.get(key + singular(word), None)
            if alias and _is_spelling(words, start, index + 1, alias):
                longest = Hit(start, index + 1, alias, True)
            key += word
            if not trie.match(key):
                break
        return longest

    def _inflected(self, words: Words, stems: list[str], start: int) -> Hit | None:
        key, articles, longest = stems[start], word_set("articles"), None
        for index in range(start + 1, len(stems)):
            if words.plain[index] in articles:
                continue
            key = f"{key} {stems[index]}"
            if key not in self._forms or not _one(words, start, index + 1):
                break
            if (alias := self._forms[key]) and _is_form(words, start, index + 1, alias):
                longest = Hit(start, index + 1, alias, False)
        return longest

    def _as_verb(self, words: Words, stems: list[str], verb: int) -> Iterator[Hit]:
        """Reads "reconciled accounts" or "reconciling of accounts" as account reconciliation."""
        first = verb + 1 + (words.after(verb + 1) == "of")
        if first == verb + 1 and not acts_as_verb(words, verb):
            return
        first = past_other_verbs(words, verb) if first == verb + 1 else first
        objects = self._objects[stems[verb]]
        for start in range(first, first + MAX_MODIFIERS + 1):
            if not words.joined(start):
                return
            for end in range(min(start + 3, len(stems)), start, -1):
                alias = objects.get(" ".join(stems[start:end]))
                if alias and _one(words, start, end) and ends_noun_phrase(words, end):
                    # In "managed accounts payable" the object is a longer name.
                    longer = self._spelt(words, end - 1)
                    if longer is None or longer.end <= end:
                        yield Hit(verb, end, alias, False)
                    return
            word = words.plain[start]
            if word in word_set("function words") and word not in word_set("articles"):
                return


def _opening_of(
    spellings: ahocorasick.Automaton, forms: Container[str], verbs: Container[str], word: str
) -> _Opening | None:
    opening = _Opening(
        _false_friends().get(word, []),
        spelling=spellings.match(word) or spellings.match(singular(word)),
        form=stem(word) in forms,
        verb=stem(word) in verbs,
    )
    return opening if any(opening) else None


@cache
def _false_friends() -> dict[str, list[list[str]]]:
    """Phrases such as "vitamin C", in the singular, by their first word."""
    phrases: dict[str, list[list[str]]] = {}
    for phrase in word_lists()["not skills"]:
        plain = Words(phrase).plain
        phrases.setdefault(plain[0], []).append([*map(singular, plain)])
    return phrases


def _is_phrase(words: Words, start: int, phrase: list[str]) -> bool:
    end = start + len(phrase)
    same = [*map(singular, words.plain[start:end])] == phrase
    return same and _one(words, start, end) and not _is_product(words, start, end)


def _is_product(words: Words, start: int, end: int) -> bool:
    """ "Used Excel in forecasts" and "moved it to Excel" hold a false friend's words by chance."""
    if "excel" not in words.plain[start:end]:
        return False
    at, before = words.plain.index("excel", start), words.before(start)
    if at == start and before in word_set("tool cues"):
        return True
    running = at == start or words.raw[start - 1].islower()
    small = all(words.raw[index].islower() for index in range(start, end) if index != at)
    return words.raw[at] == "Excel" and before not in ("", "i", "to") and running and small


def _one(words: Words, start: int, end: int) -> bool:
    return end - start < 2 or all(map(words.joined, range(start + 1, end)))


def _is_spelling(words: Words, start: int, end: int, alias: Alias) -> bool:
    """Whether letters that add up to the alias are really written as it."""
    label, plain, raw = alias.words, words.plain[start:end], words.raw[start:end]
    if not _one(words, start, end) and _one(label, 0, len(label)):
        return False
    letters = "".join(label.plain)
    if len(letters) <= 3 and _is_part_of_code(words, start, end, versioned=len(letters) == 3):
        return False
    if "".join(plain) != letters and len(letters) <= 4 and label.raw[-1].isupper():
        # "APIs" is a plural; "CMS" is not one of "CM".
        return raw[-1][:-1].isupper() and raw[-1][-1] == "s"
    if len(plain) > len(label):
        # "Power Point" and "R.N.", but not "in design" or "red is".
        if all(word[0].isupper() for word in raw):
            return len(letters) > 2 or words.gaps[start + 1] != " "
        if alias.ambiguous:
            return False
        return all(len(word) > 2 and word not in word_set("function words") for word in plain)
    if len(plain) < len(label) and alias.skill.ambiguous is None and is_ordinary(letters):
        # An imported "use RS" is not "users".
        return False
    if len(plain) < len(label) and len(letters) <= 5:
        # "A/P" may lose its slash, but not its capitals as well.
        return raw[0].isupper() or not any(map(str.isupper, label.raw)) or len(letters) > 3
    return True


def _is_form(words: Words, start: int, end: int, alias: Alias) -> bool:
    """Only the last word may change: "project manager" is a form of project management, but
    "managed accounts" is not one of management accounts, nor "media related" of media relations."""
    same_start = singular(words.plain[start]) == singular(alias.words.plain[0])
    return (same_start or _is_imperative(alias)) and not words.plain[end - 1].endswith("ed")


def _is_imperative(alias: Alias) -> bool:
    """ESCO's way of naming: "manage budgets"."""
    return alias.skill.name[0].islower() and alias.words.plain[0] in word_set("actions")


def _is_part_of_code(words: Words, start: int, end: int, *, versioned: bool) -> bool:
    """The codes "C1" and "5ML" hold no skill, but "CSS3" is a version of one."""
    if start > 0 and not words.gaps[start] and words.plain[start - 1].isdigit():
        return True
    return end < len(words) and not words.gaps[end] and words.plain[end].isdigit() and not versioned

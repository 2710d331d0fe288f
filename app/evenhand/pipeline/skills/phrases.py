"""A language pack's skill cues, and the state that they give to a range of words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from evenhand.languages import load_topic
from evenhand.languages.schema import SkillContextWords, SpokenLanguageWords
from evenhand.pipeline.skills.cues import REACH, STOP
from evenhand.pipeline.skills.types import State
from evenhand.pipeline.skills.words import Words
from evenhand.text.folding import fold, tokens_in

# Words allowed between a skill and a trailing cue: "Führerschein Klasse B (abgelaufen)".
_MAX_DETAIL_WORDS = 3


class PhraseSet:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._by_first_word = defaultdict(list)
        for tokens in sorted(map(tokens_in, phrases), key=len, reverse=True):
            self._by_first_word[tokens[0]].append(tokens)

    def find_ranges(self, tokens: list[str]) -> Iterator[range]:
        """Yield the longest phrase that starts at each index of the folded `tokens`."""
        for start, token in enumerate(tokens):
            for phrase in self._by_first_word.get(token, ()):
                if tokens[start : start + len(phrase)] == phrase:
                    yield range(start, start + len(phrase))
                    break


class LanguageContext:
    """`SkillContextWords`, folded and indexed."""

    def __init__(self, language: str) -> None:
        pack = load_topic(SkillContextWords, language)
        spoken = load_topic(SpokenLanguageWords, language)
        levels = [phrase for phrases in spoken.fluency.values() for phrase in phrases]
        self.function_words = frozenset(map(fold, pack.function_words))
        self.connectives = {fold(word): english for word, english in pack.connectives.items()}
        self.conjunctions = {
            w for w, english in self.connectives.items() if english in ("and", "or")
        }
        self.false_friends = frozenset(pack.false_friends)
        self.compound_suffixes = pack.compound_suffixes
        self.compound_joiners = pack.compound_joiners
        self.qualifiers = PhraseSet([*pack.qualifiers, *levels])
        self.level_words = frozenset(map(fold, [*pack.qualifiers, *levels]))
        self.language_cues = frozenset(map(fold, spoken.cues))
        self.own_role = PhraseSet(pack.own_role)
        self.expiry = PhraseSet(pack.expiry)
        self._negators = PhraseSet(pack.negators)
        self._experience_nouns = frozenset(map(fold, pack.experience_nouns))
        self._clause_breaks = PhraseSet(pack.clause_breaks)
        self._leading: dict[State, PhraseSet] = {
            "negated": PhraseSet(pack.denials),
            "in_progress": PhraseSet(pack.wishes),
        }
        self._trailing: dict[State, PhraseSet] = {
            "negated": PhraseSet([*pack.trailing_denials, *pack.expiry]),
            "in_progress": PhraseSet(pack.trailing_wishes),
        }

    def has_cue(self, words: list[str]) -> bool:
        """Whether `words` contain a leading cue, or consist of a trailing one."""
        tokens = [*map(fold, words)]
        return any(self._find_leading_cues(tokens)) or any(
            range(len(tokens)) in cues.find_ranges(tokens) for cues in self._trailing.values()
        )

    def get_state(self, words: Words, start: int, end: int) -> State:
        """Return the state of the skill at word indexes `start` to `end`."""
        trailing_state = self._get_trailing_state(words, end)
        return trailing_state or self._get_leading_state(words, start) or "held"

    def is_expired(self, words: Words, start: int, end: int) -> bool:
        nearby = words.raw[max(start - 1, 0) : end + _MAX_DETAIL_WORDS + 3]
        return any(self.expiry.find_ranges([*map(fold, nearby)]))

    def _find_leading_cues(self, tokens: list[str]) -> Iterator[tuple[State, range]]:
        for cue in self._negators.find_ranges(tokens):
            following = tokens[cue.stop : cue.stop + _MAX_DETAIL_WORDS + 1]
            if not self._experience_nouns.isdisjoint(following):
                yield "negated", cue
        for state, cues in self._leading.items():
            yield from ((state, cue) for cue in cues.find_ranges(tokens))

    def _get_leading_state(self, words: Words, start: int) -> State | None:
        first = start
        while first > max(start - REACH, 0) and not STOP.search(words.gaps[first]):
            first -= 1
        tokens = [*map(fold, words.raw[first:start])]
        adjacent_cues = [*self.expiry.find_ranges(tokens), *self._negators.find_ranges(tokens)]
        if words.joined(start) and any(cue.stop == len(tokens) for cue in adjacent_cues):
            return "negated"
        clause_start = max((cue.stop for cue in self._clause_breaks.find_ranges(tokens)), default=0)
        # The experience noun may follow the skill: "keine SAP- oder Excel-Kenntnisse".
        following = [*map(fold, words.raw[start : start + _MAX_DETAIL_WORDS])]
        for state, cue in self._find_leading_cues(tokens + following):
            gaps = words.gaps[first + cue.stop : start + 1]
            # A cue that closes a bracket or a list item belongs to the preceding skill.
            if (
                gaps
                and cue.start >= clause_start
                and "," not in gaps[0]
                and ")" not in "".join(gaps)
            ):
                return state
        return None

    def _get_trailing_state(self, words: Words, end: int) -> State | None:
        tokens = [*map(fold, words.raw[end : end + REACH])]
        for state, cues in self._trailing.items():
            for cue in cues.find_ranges(tokens):
                gaps = words.gaps[end : end + cue.start + 1]
                is_same_item = not any("," in gap or STOP.search(gap) for gap in gaps)
                following = words.after(end + cue.stop)
                ends_item = not following or following.isdigit() or self._is_expiry(tokens, cue)
                if cue.start <= _MAX_DETAIL_WORDS and is_same_item and ends_item:
                    return state
        return None

    def _is_expiry(self, tokens: list[str], cue: range) -> bool:
        return any(self.expiry.find_ranges(tokens[cue.start : cue.stop]))


@cache
def load_context(language: str) -> LanguageContext:
    return LanguageContext(language)

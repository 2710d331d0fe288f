"""Finds the languages that a candidate speaks, and how well."""

import re
from functools import cache
from typing import NamedTuple

from babel import Locale

from evenhand.languages import load_topics
from evenhand.languages.schema import SpokenLanguageWords
from evenhand.pipeline.passage import Passage
from evenhand.pipeline.profile.schema import Language
from evenhand.pipeline.profile.vocabulary import load_tokens
from evenhand.text.folding import tokens_in

_CLAUSE_SEPARATOR = re.compile(r"[,;|•·]")
_MAX_TERM_TOKENS = 3
# Beside the two-letter codes.
_INCLUDED_CODES = {"ase", "ceb", "fil", "gsw", "hmn", "yue"}
# Their names are common words in a supported language: "corso", "cree", "marshall".
_EXCLUDED_CODES = {"co", "cr", "ie", "io", "kg", "mh", "na", "pi", "to"}


class _Vocabulary(NamedTuple):
    """The keys are tokens, joined by spaces."""

    english_names: dict[str, str]
    fluency_levels: dict[str, str]
    cues: frozenset[str]


@cache
def _load_vocabulary() -> _Vocabulary:
    names: dict[str, str] = {}
    extra_names: dict[str, str] = {}
    levels: dict[str, str] = {}
    cues: set[str] = set()
    english = Locale("en").languages
    codes = {code for code in map(str, english) if len(code) == 2} - _EXCLUDED_CODES
    for language, pack in load_topics(SpokenLanguageWords).items():
        translations = Locale(language).languages
        for code in sorted((codes | _INCLUDED_CODES).intersection(translations)):
            name = translations[code]
            forms = [name.removesuffix(a) + b for a, b in pack.inflections if name.endswith(a)]
            names |= dict.fromkeys([name, *forms], english[code])
        extra_names |= pack.extra_names
        levels |= {word: str(level) for level, words in pack.fluency.items() for word in words}
        cues.update(token for cue in pack.cues for token in tokens_in(cue))
    return _Vocabulary(
        {" ".join(tokens_in(name)): value for name, value in (names | extra_names).items()},
        {" ".join(tokens_in(word)): level for word, level in levels.items()},
        frozenset(cues),
    )


def _parse_clause(tokens: list[str]) -> tuple[list[tuple[str, str]], bool]:
    """("name" or "level", value) for each term, and whether the clause has nothing else."""
    vocabulary = _load_vocabulary()
    terms, is_bare, index = [], True, 0
    while index < len(tokens):
        for length in range(_MAX_TERM_TOKENS, 0, -1):
            term = " ".join(tokens[index : index + length])
            if name := vocabulary.english_names.get(term):
                terms.append(("name", name))
                break
            if level := vocabulary.fluency_levels.get(term):
                terms.append(("level", level))
                break
        else:
            is_bare &= tokens[index] in load_tokens("function_words")
        index += length
    return terms, is_bare


def find_languages(passages: list[Passage]) -> list[Language]:
    """A native speaker is reported as fluent, since "native" shows origin."""
    cues = _load_vocabulary().cues
    fluencies: dict[str, str | None] = {}
    for passage in passages:
        is_listed = passage.section == "languages"
        has_cue = not cues.isdisjoint(tokens_in(passage.neutral))
        if not (is_listed or has_cue or passage.section == "skills"):
            continue
        # The names that a following level describes, and the level that describes following names.
        pending_names: list[str] = []
        leading_level = None
        for clause in _CLAUSE_SEPARATOR.split(passage.neutral):
            tokens = tokens_in(clause)
            terms, is_bare = _parse_clause(tokens)
            # "English literature" and "the German market" name no language.
            if not (is_listed or is_bare or cues.intersection(tokens)):
                leading_level = None
                continue
            kinds = [kind for kind, _ in terms]
            is_level_first = "name" in kinds and kinds[0] == "level"
            if "name" in kinds:
                pending_names = []
                leading_level = None if "level" in kinds else leading_level
            for kind, value in terms:
                if kind == "name":
                    fluencies[value] = fluencies.get(value) or leading_level
                    pending_names.append(value)
                elif is_level_first:
                    leading_level = value
                else:
                    fluencies |= {name: fluencies[name] or value for name in pending_names}
    return [
        Language.model_validate({"language": name, "fluency": fluency})
        for name, fluency in fluencies.items()
    ]

"""Reads what education a requirement asks for."""

import re
from collections.abc import Sequence
from functools import lru_cache

from evenhand.pipeline.profile import EDUCATION_LEVELS, EducationLevel
from evenhand.pipeline.vacancy.words import phrases, table, tidy, words_of

_OR_EXPERIENCE = re.compile(
    r"\bor\b.{0,50}\b(?:experience|combination)\b|\bin lieu of\b|\bsubstitut"
    r"|qualified by experience|\b(?:experience|years),? or (?:an? )?(?:\S+ )?degree",
    re.I,
)
# "A degree in finance or a related field and 3 years of experience" asks for both.
_BOTH = re.compile(r"\b(?:and|with|plus|field|discipline)\b(?!.*\bor\b)|[,;] \d", re.I)
_AND_YEARS = re.compile(r"\b(?:and|with|plus) (?:\S+ ){1,4}years?\b.*\bor an? \S+ degree", re.I)
_SUBJECTS = re.compile(r"\b(?:in|of(?= (?!science|arts))) (?!lieu)(.*)", re.I)
_SUBJECTS_END = re.compile(
    r"[.;:()\d]|\b(?:with|from|plus|required|preferred|preferably|is|experience|at least"
    r"|and (?:an?|at|min\w+|one|two|three|four|five)|or (?:an? )?equivalent)\b",
    re.I,
)


@lru_cache(maxsize=64)  # several steps ask about each statement
def education_asked(text: str) -> tuple[EducationLevel | None, Sequence[str], bool]:
    """The lowest level named, the subjects accepted, and whether experience will do instead."""
    named = {level: phrases(level).search(text) for level in EDUCATION_LEVELS}
    levels = [level for level in EDUCATION_LEVELS if named[level]]
    # A bare "degree" is a bachelor's.
    first = named[levels[0]] if levels else phrases("degree").search(text)
    if first is None:
        return None, [], False
    level = levels[0] if levels else "bachelor"
    instead = _OR_EXPERIENCE.search(re.sub(r"(?:education|training),? and", "", text))
    # In "a BSc and 7 years of experience, or a PhD" the experience is not instead of the BSc.
    or_experience = bool(instead and not _BOTH.search(instead[0]) and not _AND_YEARS.search(text))
    names = phrases(level).findall(text)
    subjects = _subjects(text[first.start() :]) or implied_subjects(" ".join(names))
    return level, [] if level == "secondary" else subjects, or_experience


def implied_subjects(text: str) -> list[str]:
    """A BSN is in nursing, and a law degree in law."""
    words = set(words_of(text.replace(".", "")))
    subjects: dict[str, str] = table("words")["degree_subjects"]
    return [name for name, degrees in subjects.items() if words & {name, *degrees.split()}]


def _subjects(text: str) -> list[str]:
    text = re.sub(r"\([^()]*\)|\b(?:[A-Z]\.){2,}|Ph\.D\.?", " ", text)
    found = _SUBJECTS.search(_SUBJECTS_END.split(text)[0])
    if not found:
        return []
    pieces = re.split(r",|/|\bor\b|\bsuch as\b", found[1])
    subjects = [tidy(phrases("vague_field").sub(" ", piece)) for piece in pieces]
    return [subject for subject in subjects if subject and not phrases("degree").search(subject)]

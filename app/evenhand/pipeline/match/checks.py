"""Checks one side of a requirement against a CV: a name, a meaning, years or a degree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evenhand.pipeline.embed import Vectors
from evenhand.pipeline.match.claims import Claims
from evenhand.pipeline.match.dossier import tokens
from evenhand.pipeline.match.result import Met
from evenhand.pipeline.profile import EDUCATION_LEVELS, EducationLevel
from evenhand.pipeline.profile.education import is_unfinished
from evenhand.pipeline.vacancy.education import implied_subjects

# Cosine similarities between a requirement and a passage.
_UNRELATED = 0.30
_RELATED = 0.45
_SAME = 0.57
# A title this similar to the advert's is the same job.
SAME_JOB = 0.65
# A skill inferred from a description is less sure than one that is named.
_INFERRED = 0.85
HALF = 0.5
# The names of different certificates are much alike.
_SAME_CERTIFICATE = 0.8
_RELATED_STUDY = (0.35, 0.49)
_DEGREE_WORDS = frozenset(
    {"bachelor", "bachelors", "master", "masters", "associate", "degree", "of", "science", "arts"}
    | {"s", "b", "m", "a", "bs", "ba", "bsc", "ms", "ma", "msc"}
)
_CERTIFIED = frozenset(
    {"certified", "certification", "certifications", "certificate"}
    | {"licence", "license", "licensed", "licensure"}
)


class Finding(NamedTuple):
    met: Met
    # From 0 to 1.
    credit: float
    passages: Sequence[int] = ()

    def merit(self) -> tuple[bool, float, bool]:
        """Which of several ways to meet a requirement to report."""
        return self.met == "yes", self.credit, self.met != "no"


NOT_STATED = Finding("not_stated", 0.0)


def ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)


def by_name(cv: Claims, names: frozenset[str]) -> Finding:
    mentions = cv.mentions(names)
    if not mentions:
        return NOT_STATED
    # Each claim's worth, negated so that the best comes first.
    claimed = sorted(
        (-cv.worth[passage] * (1 if named else _INFERRED), passage)
        for passage, state, named in mentions
        if state == "held"
    )
    if claimed:
        return Finding("yes", -claimed[0][0], [passage for _, passage in claimed])
    return Finding("no", 0, [passage for passage, _, _ in mentions])


def by_meaning(
    cv: Claims, similarity: Vectors, stems: frozenset[str], literal: frozenset[str]
) -> Finding:
    """`stems` are those of the requirement's words.

    `literal` holds the words of a short requirement, which a long list may name in passing.
    """
    if literal:
        one = min(literal)
        named = [
            index
            for index, words in enumerate(cv.words)
            if one in words
            and literal.issubset(words)
            and cv.gist[index]
            and not cv.disclaims(index, stems)
        ]
        if named:
            named.sort(key=lambda index: -cv.worth[index])
            return Finding("yes", cv.worth[named[0]], named)
    while similarity[nearest := int(similarity.argmax())] >= _RELATED:
        credits = (np.minimum(similarity, _SAME) - _UNRELATED) * cv.gist * (similarity >= _RELATED)
        best = int(credits.argmax())
        disclaimed = [index for index in {best, nearest} if cv.disclaims(index, stems)]
        if not disclaimed:
            credit = min(float(credits[best]) / (_SAME - _UNRELATED), 1)
            met: Met = "yes" if similarity[nearest] >= _SAME else "partly"
            return Finding(met, credit, [best, nearest])
        similarity = similarity.copy()
        similarity[disclaimed] = 0
    return NOT_STATED


def names_certificate(words: list[str]) -> bool:
    return not _CERTIFIED.isdisjoint(words)


def certificate(cv: Claims, skills: list[frozenset[str]], similarity: Vectors) -> Finding:
    """For a certificate that the repository does not know: using AWS is not being certified."""
    listed = [
        index
        for index, section in enumerate(cv.sections)
        if (section == "certificates" or names_certificate(cv.words[index]))
        and cv.gist[index]
        and not is_unfinished(cv.neutral[index])
        and (section == "certificates" or names_certificate(tokens(cv.claimed(index))))
    ]
    if not listed:
        return NOT_STATED
    named = [i for names in skills for i in cv.passages_with(names, "held") if i in listed]
    best = max(listed, key=lambda index: float(similarity[index]))
    if named or similarity[best] >= _SAME_CERTIFICATE:
        return Finding("yes", 1, named or [best])
    return Finding("partly", HALF, [best]) if similarity[best] >= _SAME else NOT_STATED


def language(cv: Claims, names: frozenset[str], fluent: bool) -> Finding:
    """Native and fluent speakers are treated alike."""
    found = by_name(cv, names)
    if found.met != "yes":
        return found
    short = ("basic", "intermediate") if fluent else ("basic",)
    levels = [each.fluency for each in cv.dossier.languages if each.language in names]
    if levels and all(level in short for level in levels):
        return Finding("partly", HALF, found.passages)
    return Finding("yes", 1, found.passages)


def education(
    cv: Claims, level: EducationLevel, subjects: list[str], in_field: Vectors | None
) -> Finding:
    """`in_field` is each passage's similarity to the nearest accepted subject."""
    needed = EDUCATION_LEVELS.index(level)
    enough: list[int] = []
    short: list[int] = []
    gap = len(EDUCATION_LEVELS)
    for rank, lines in cv.dossier.degrees:
        if passages := [index for index in lines if index not in cv.echoed]:
            (enough if rank >= needed else short).extend(passages)
            gap = min(gap, needed - rank)
    if not enough:
        return Finding("no", HALF / 2 if gap == 1 and needed else 0, short) if short else NOT_STATED
    if in_field is None:
        return Finding("yes", 1, enough)
    # The subject often stands on the line below the degree.
    below = [i + 1 for i in enough if i + 1 < len(cv.words) and i + 1 not in short]
    nearby = enough + [i for i in below if cv.sections[i] == "education"]
    accepted = [set(tokens(subject)) - {"and"} for subject in subjects]
    for index in nearby:
        implied = " ".join(implied_subjects(cv.neutral[index]))
        named = {*cv.words[index], *implied.split()}
        if any(words <= named for words in accepted):
            return Finding("yes", 1, [index, enough[0]] if index not in enough else [index])
    # A bare "Bachelor of Science" is close to every science, and names none.
    nearby = [i for i in nearby if not _DEGREE_WORDS.issuperset(cv.words[i])]
    if not nearby:
        return Finding("partly", HALF, enough)
    best = max(nearby, key=lambda index: float(in_field[index]))
    fit = ramp(float(in_field[best]), *_RELATED_STUDY)
    return Finding("yes" if fit >= HALF else "partly", HALF + HALF * fit, [best, enough[0]])

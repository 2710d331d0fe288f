"""Applicants as columns, the form in which a million of them are counted quickly."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np
from numpy.typing import NDArray

from evenhand.audit.categories import ALWAYS_SHOWN, ATTRIBUTES, CATEGORIES, DECLINED, UNRECOGNISED
from evenhand.audit.report import Measure, StageName
from evenhand.audit.statistics import Counts, Floats

Mask = NDArray[np.bool_]

# Codes below zero are the unknowns. Where an intersection has two, the lower code counts.
UNKNOWN_CODES: dict[str | None, int] = {UNRECOGNISED: -3, DECLINED: -2, None: -1}
# Every pair of groups is compared, and more than this is free text, not a set of categories.
MAX_CATEGORIES = 50


def coded[Value: Hashable](values: Sequence[Value], code: Callable[[Value], int]) -> Counts:
    """Apply `code` once to each distinct value, in order of appearance."""
    codes = {value: code(value) for value in dict.fromkeys(values)}
    return np.fromiter(map(codes.__getitem__, values), np.int64, len(values))


def encode_values[Value: Hashable](values: Sequence[Value]) -> tuple[list[Value], Counts]:
    """Return the distinct values, and each value's index among them."""
    indexes = {value: index for index, value in enumerate(dict.fromkeys(values))}
    return list(indexes), np.fromiter(map(indexes.__getitem__, values), np.int64, len(values))


@dataclass(frozen=True)
class Grouping:
    """Each applicant's place in `groups`, or one of UNKNOWN_CODES."""

    by: list[str]
    groups: list[list[str]]
    codes: Counts

    @classmethod
    def of(cls, attribute: str, answers: Sequence[str | None]) -> Grouping:
        given = {answer for answer in set(answers) if answer and answer not in UNKNOWN_CODES}
        shown = given | set(ALWAYS_SHOWN.get(attribute, ()))
        usual = [name for name in CATEGORIES.get(attribute, ()) if name in shown]
        others = sorted(shown - set(usual), key=lambda name: (not name.startswith("Under"), name))
        places = {name: place for place, name in enumerate(usual + others)}
        codes = coded(answers, lambda a: places[a] if a in places else UNKNOWN_CODES[a or None])
        return cls([attribute], [[name] for name in places], codes)

    def crossed(self, other: Grouping) -> Grouping:
        lowest = np.minimum(self.codes, other.codes)
        codes = np.where(lowest < 0, lowest, self.codes * len(other.groups) + other.codes)
        groups = [first + second for first, second in product(self.groups, other.groups)]
        return Grouping(self.by + other.by, groups, codes)

    def count(self, who: Mask) -> Counts:
        return np.bincount(self.codes[who & (self.codes >= 0)], minlength=len(self.groups))


@dataclass(frozen=True)
class Stage:
    """Who has a result at one step of hiring, and the result: a score, or whether selected."""

    name: StageName
    counted: Mask
    results: Mask | Floats
    apart: dict[str, Mask] = field(default_factory=dict)
    domain: str | None = None
    hiring_stage: str | None = None

    @property
    def measure(self) -> Measure:
        return "scoring" if self.name == "score" else "selection"


@dataclass(frozen=True)
class Cohort:
    answers: dict[str, Sequence[str | None]]  # normalised, for each attribute
    vacancies: Sequence[str]
    stages: list[Stage]
    steps: dict[str, Mask]  # of the funnel, after applying

    def groupings(self) -> tuple[list[Grouping], list[str]]:
        """The ways to split applicants, and a note on each attribute that gives none."""
        found, notes = {}, []
        usual = [name for name in ATTRIBUTES if name in self.answers]
        for name in usual + sorted(self.answers.keys() - set(usual)):
            if len(set(self.answers[name]) - UNKNOWN_CODES.keys()) > MAX_CATEGORIES:
                notes.append(f"{name!r} is not audited: it has over {MAX_CATEGORIES} categories.")
            else:
                found[name] = Grouping.of(name, self.answers[name])
        groupings = list(found.values())
        if "sex" in found and "race" in found:
            groupings.insert(2, found["sex"].crossed(found["race"]))
        return groupings, notes

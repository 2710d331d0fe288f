"""Stratified splits that never part a person's CVs, or the copies of one CV."""

import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.neighbors import NearestNeighbors

from evenhand.errors import UserError
from evenhand.pipeline.embed import Vectors
from evenhand.training.compare.cases import Case
from evenhand.training.compare.plan import FOLDS

Numbers = NDArray[np.int64]
# Two CVs are versions of one if they share this much of their pairs of words.
OVERLAP = 0.6
NEIGHBOURS = 10
TOO_ALIKE = (
    "The CVs are so alike that near-copies could not be kept on one side of a split; only exact "
    "copies were. The figures flatter every model."
)


def people(cases: Sequence[Case], vectors: Vectors) -> tuple[list[str], list[str]]:
    """Whose each case is, and notes. `vectors` only proposes which cases to compare."""
    same = DisjointSet(range(len(cases)))
    first: dict[tuple[str, str], int] = {}
    for number, case in enumerate(cases):
        same.merge(number, first.setdefault(("text", case.text), number))
        if case.person:
            same.merge(number, first.setdefault(("person", case.person), number))
    exact = [str(same[number]) for number in range(len(cases))]
    if not _enough(cases, exact):
        raise UserError(
            f"A comparison needs two domains with {FOLDS} different, readable CVs each. "
            "Copies, and the CVs of one person, count as one."
        )
    search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(cases) - 1)).fit(vectors)
    # Between unit vectors, 0.45 is a cosine of 0.9.
    for number, (distances, others) in enumerate(zip(*search.kneighbors(), strict=True)):
        near = [other for other in others[distances < 0.45] if not same.connected(number, other)]
        own = _pairs(cases[number]) if near else set()
        for other in near:
            theirs = _pairs(cases[other])
            if len(own & theirs) > OVERLAP * len(own | theirs):
                same.merge(number, other)
    found = [str(same[number]) for number in range(len(cases))]
    whose, notes = (found, []) if _enough(cases, found) else (exact, [TOO_ALIKE])
    if joined := len(cases) - len(set(whose)):
        notes.append(f"Further CVs of one person, or copies, kept with the first: {joined:,}.")
    return whose, notes


def _pairs(case: Case) -> set[tuple[str, str]]:
    return set(zip(case.words, case.words[1:], strict=False))


def _enough(cases: Sequence[Case], whose: Sequence[str]) -> bool:
    distinct = {person: case.example.labels[0] for case, person in zip(cases, whose, strict=True)}
    return sum(count >= FOLDS for count in Counter(distinct.values()).values()) >= 2


def split(cases: Sequence[Case], count: int, folds: int = FOLDS) -> list[tuple[Numbers, Numbers]]:
    """Training and test rows. Each run of `folds` splits tests every case once."""
    labels, whose = [case.example.labels[0] for case in cases], [case.person for case in cases]
    splits: list[tuple[Numbers, Numbers]] = []
    with warnings.catch_warnings(action="ignore"):  # of domains with fewer CVs than folds
        for seed in range(-(-count // folds)):
            splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
            splits += splitter.split(labels, labels, whose)
    return splits[:count]

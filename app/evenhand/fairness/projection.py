"""Finds the directions of an embedding that tell groups apart."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness.measures import shuffled_within

Floats = NDArray[np.float32]

SHUFFLES = 99


def paired_directions(versions: Floats, count: int) -> Floats:
    """Where versions of one text differ most. `versions` is texts x groups x dimensions."""
    differences = versions - versions.mean(axis=1, keepdims=True)
    directions: Floats = np.linalg.svd(
        differences.reshape(-1, versions.shape[-1]), full_matrices=False
    ).Vh[:count]
    return directions


def declared_directions(
    vectors: Floats, groups: NDArray[np.int64], classes: NDArray[np.int64]
) -> Floats:
    """How each declared group's mean differs from the rest; a group of -1 is undeclared.

    Compared within each class: otherwise, where most nurses are women, nursing would be removed.
    A difference no larger than chance is left alone, since removing it would only blur the jobs.
    """
    known = (groups >= 0) & vectors.any(axis=1)
    vectors, groups, classes = vectors[known], groups[known], classes[known]
    members = (groups[:, None] == np.unique(groups)).astype(np.float32)
    for label in np.unique(classes):
        members[classes == label] -= members[classes == label].mean(axis=0)
    random = np.random.default_rng(0)
    by_chance = [
        np.linalg.norm(members[shuffled_within(classes, random)].T @ vectors, axis=1)
        for _ in range(SHUFFLES)
    ]
    directions: Floats = members.T @ vectors
    clear: Floats = directions[np.linalg.norm(directions, axis=1) > np.max(by_chance, axis=0)]
    return clear


def orthonormal(directions: Sequence[Floats]) -> Floats:
    """One basis for all these directions, without those that repeat others or have no length."""
    stacked = np.concatenate(directions)
    lengths = np.linalg.norm(stacked, axis=1)
    kept = lengths > 1e-6
    _, strengths, basis = np.linalg.svd(stacked[kept] / lengths[kept, None], full_matrices=False)
    independent: Floats = basis[strengths > 1e-3].astype(np.float32)
    return independent

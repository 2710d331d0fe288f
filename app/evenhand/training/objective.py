"""What training minimises: the error, the gap between groups, and what an adversary can tell.

Scores are rows x heads x domains, and `weights` rows x heads: a head gives none to its own fold.
Each term returns its value and its gradient with respect to the scores.
"""

import numpy as np
from numpy.typing import NDArray

from evenhand.pipeline.classify.model import SLOPE, sigmoid
from evenhand.pipeline.embed import Vectors

Term = tuple[float, Vectors]
# Rounds off the corner of the gap at zero, for the optimiser's sake.
_SMOOTHING = 0.002
# Keeps the adversary from resting on differences too small to matter.
_ADVERSARY_RIDGE = 0.01


def error(scores: Vectors, truth: NDArray[np.bool_], weights: Vectors) -> Term:
    """The squared hinge loss."""
    signs = np.where(truth, np.float32(1), np.float32(-1))[:, None]
    short = np.maximum(1 - signs * scores, 0)
    weighted = weights[:, :, None] * short
    return float((weighted * short).sum(dtype=np.float64)), -2 * signs * weighted


def soft_gap(
    scores: Vectors, truth: NDArray[np.bool_], weights: Vectors, groups: NDArray[np.int64]
) -> Term:
    """The equalised-odds gap with probabilities for decisions, so that it has a gradient.

    It is taken domain by domain: groups that merely differ in their domains have no gap.
    """
    members = (np.unique(groups)[:, None] == groups).astype(np.float32)
    probabilities = sigmoid(SLOPE * scores)
    value, gradient = 0.0, np.zeros_like(scores)
    for side in (truth, ~truth):
        shares = _shares(weights[:, :, None] * side[:, None], axes=(0, 2))
        sizes = np.tensordot(members, shares, 1)
        sums = np.tensordot(members, shares * probabilities, 1)
        parts = _shares(sizes, axes=(0,))
        excess = sums - parts * sums.sum(axis=0)
        lengths = np.sqrt(excess**2 + _SMOOTHING**2)
        value += 2 * float((lengths - _SMOOTHING).sum())
        pull = 2 * excess / lengths
        gradient += shares * (pull - (pull * parts).sum(axis=0))[members.argmax(axis=0)]
    return value, gradient * SLOPE * probabilities * (1 - probabilities)


def adversary(
    scores: Vectors, truth: NDArray[np.bool_], weights: Vectors, groups: NDArray[np.int64]
) -> Term:
    """How much of the group the best linear guess explains; it is fitted afresh at every step.

    It sees the true domains too, so only what the scores add to them is trained away.
    """
    members = (groups[:, None] == np.unique(groups)).astype(np.float32)
    value, gradient = 0.0, np.zeros_like(scores)
    for head, shares in enumerate(_shares(weights, axes=(0,)).T):
        seen = np.concatenate([scores[:, head], truth], axis=1)
        seen = seen - shares @ seen
        wanted = members - shares @ members
        ridge = _ADVERSARY_RIDGE * np.eye(seen.shape[1], dtype=np.float32)
        guess = np.linalg.solve((seen.T * shares) @ seen + ridge, (seen.T * shares) @ wanted)
        missed = wanted - seen @ guess
        explained = (shares @ (wanted**2 - missed**2)).sum()
        value += float(explained - _ADVERSARY_RIDGE * (guess**2).sum())
        gradient[:, head] = 2 * shares[:, None] * (missed @ guess[: truth.shape[1]].T)
    return value, gradient


def _shares(weights: Vectors, axes: tuple[int, ...]) -> Vectors:
    shares: Vectors = weights / np.maximum(weights.sum(axis=axes, keepdims=True), 1e-12)
    return shares

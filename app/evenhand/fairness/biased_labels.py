"""Finds labels that a biased history gave one group against what its rows say."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.stats import fisher_exact
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict

from evenhand.fairness.measures import MIN_CASES, SIGNIFICANCE

# Not zero, so that no group loses a class altogether.
DOUBTED = 0.02
# How far a suspect label must lead all others, in a classifier's score from 0 to 1, to be kept.
CLEAR_LEAD = 0.3
RIDGE = 3.0

Mask = NDArray[np.bool_]
Codes = NDArray[np.int64]


def label_trust(
    features: NDArray[np.float32], classes: Codes, attributes: Iterable[Codes]
) -> NDArray[np.float64]:
    """A weight for each row: 1, or DOUBTED. A group of -1 is undeclared, and never doubted.

    A label is suspect in a group that gets it against the content significantly more often than
    another does. There it is kept only where a classifier that saw no suspect row confirms it.
    """
    trust = np.ones(len(classes))
    guess = _scores(features, classes, trust).argmax(axis=1)
    suspect = np.zeros(len(classes), dtype=bool)
    for groups in attributes:
        if (found := _suspects(classes, guess, groups)).any():
            suspect |= found
            # Otherwise the second classifier would learn that this group never has that label.
            means = np.array([features[groups == each].mean(axis=0) for each in np.unique(groups)])
            features = features - means[np.unique(groups, return_inverse=True)[1]]
    trust[suspect] = DOUBTED
    # The second time, it also learns from the suspect rows that the first confirmed.
    for _ in range(2 * suspect.any()):
        scores = _scores(features, classes, trust)
        own = np.eye(scores.shape[1], dtype=bool)[classes]
        lead = scores[own] - np.where(own, -np.inf, scores).max(axis=1)
        trust = np.where(suspect & (lead < CLEAR_LEAD), DOUBTED, 1)
    return trust


def _scores(
    features: NDArray[np.float32], classes: Codes, weights: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Rows x classes, each row by a classifier that has not seen it."""
    targets, folds = np.eye(classes.max() + 1)[classes], KFold(5, shuffle=True, random_state=0)
    scores: NDArray[np.float64] = cross_val_predict(
        Ridge(RIDGE), features, targets, cv=folds, params={"sample_weight": weights}
    )
    return scores


def _suspects(classes: Codes, guess: Codes, groups: Codes) -> Mask:
    members = [groups == each for each in np.unique(groups[groups >= 0])]
    level = SIGNIFICANCE / len(np.unique(classes)) / max(len(members), 1)
    suspect = np.zeros(len(classes), dtype=bool)
    for label in np.unique(classes):
        given, against = classes == label, (classes == label) & (guess != label)
        large = [rows for rows in members if (rows & given).sum() >= MIN_CASES]
        if len(large) < 2:
            continue
        best = min(large, key=lambda rows: against[rows & given].mean())
        for rows in large:
            # Either test alone would take a group's larger or smaller share of a class for bias.
            if all(
                _more_often(against, rows & among, best & among) < level
                for among in (given, guess != label)
            ):
                suspect |= rows & given
    return suspect


def _more_often(event: Mask, rows: Mask, others: Mask) -> float:
    table = [[(event & side).sum(), (~event & side).sum()] for side in (rows, others)]
    return float(fisher_exact(table, alternative="greater").pvalue)

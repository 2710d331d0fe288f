"""Weights under which no class is drowned and no group predicts a class."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

# No row counts for more than this many, so a handful of rows cannot steer the model.
MAX_WEIGHT = 5.0


def class_weights(classes: NDArray[np.int64]) -> NDArray[np.float64]:
    """Lifts the classes that have under half of an even share, halfway there on a log scale.

    Making all classes equal lets the smaller ones fire too often, which costs accuracy.
    """
    counts = np.bincount(classes)
    floor = counts[counts > 0].mean() / 2
    return _capped(np.sqrt(np.maximum(floor / counts[classes], 1)))


def group_weights(
    classes: NDArray[np.int64], attributes: Iterable[NDArray[np.int64]], trust: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Kamiran and Calders' reweighing, one attribute after another; a group of -1 is undeclared."""
    weights = trust.copy()
    for groups in attributes:
        known = groups >= 0
        cell = (groups[known], classes[known])
        seen = np.zeros((groups.max() + 1, classes.max() + 1))
        np.add.at(seen, cell, weights[known])
        expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / seen.sum()
        weights[known] *= expected[cell] / seen[cell]
    return _capped(weights)


def _capped(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    capped = np.minimum(weights / weights.mean(), MAX_WEIGHT)
    scaled: NDArray[np.float64] = capped / capped.mean()
    return scaled

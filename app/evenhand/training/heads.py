"""Fits all the linear heads of a model at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from evenhand.pipeline.embed import Vectors
from evenhand.training import objective

# The pull towards the starting weights, in CVs' worth of error.
PULL = 0.6
ADVERSARY_WEIGHT = 1.0
STEPS = 80
# Fitting ends sooner once a step gains less than this share of the loss.
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Table:
    """Training rows as arrays."""

    # Rows x (the projected views, and a one); and, sparse, rows x terms.
    dense: Vectors
    terms: Any
    truth: NDArray[np.bool_]
    # Rows x heads.
    weights: Vectors
    # For each attribute, every row's group or -1.
    groups: list[NDArray[np.int64]]

    def scores(self, heads: Vectors) -> Vectors:
        """Rows x heads x domains."""
        flat, width = heads.reshape(len(heads), -1), self.dense.shape[1]
        total: Vectors = self.dense @ flat[:width] + self.terms @ flat[width:]
        return total.reshape(-1, *heads.shape[1:])


def fit_heads(table: Table, start: Vectors, *, gap_weight: float, adversary: bool) -> Vectors:
    """Features x heads x domains, like `start`."""
    # The penalties are weighed against the mean error, and the errors here are summed.
    total = float(table.weights.sum(axis=0).mean())
    terms = [(gap_weight, objective.soft_gap), (ADVERSARY_WEIGHT * adversary, objective.adversary)]
    penalties = [
        (total * weight, term, np.flatnonzero(groups >= 0), groups[groups >= 0])
        for weight, term in terms
        for groups in table.groups
        if weight and (groups >= 0).any()
    ]

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = table.scores(start + flat.astype(np.float32).reshape(start.shape))
        value, gradient = objective.error(scores, table.truth, table.weights)
        for weight, term, rows, groups in penalties:
            more, slope = term(scores[rows], table.truth[rows], table.weights[rows], groups)
            value += weight * more
            gradient[rows] += weight * slope
        gradient = gradient.reshape(len(gradient), -1)
        back = np.concatenate([table.dense.T @ gradient, table.terms.T @ gradient])
        return value + PULL * float(flat @ flat), back.ravel() + 2 * PULL * flat

    options = {"maxiter": STEPS, "maxcor": 5, "ftol": TOLERANCE}
    change = minimize(loss, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options).x
    heads: Vectors = start + change.astype(np.float32).reshape(start.shape)
    return heads

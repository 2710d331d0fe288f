"""Calibration and thresholds, the same for everyone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from fairlearn.postprocessing import ThresholdOptimizer
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from evenhand.fairness.measures import comparable, odds_gap

DEFAULT = 0.5
# Nearest to the default first, so that ties keep to it.
CANDIDATES = sorted(np.linspace(0.3, 0.7, 9).round(2).tolist(), key=lambda t: abs(t - DEFAULT))
# What a smaller gap may cost.
F1_TOLERANCE = 0.01


@dataclass(frozen=True)
class Choice:
    threshold: float
    # Equalised-odds gaps at the default and at the threshold; None when groups are too small.
    gap_before: float | None
    gap_after: float | None


def calibrate(
    logits: NDArray[np.float32], truth: NDArray[np.bool_], weights: NDArray[np.float64]
) -> tuple[float, float]:
    """One rising line for all classes (Platt scaling), so that no order changes."""
    each = weights.repeat(truth.shape[1])
    line = LogisticRegression().fit(logits.reshape(-1, 1), truth.ravel(), each)
    slope = float(line.coef_[0, 0])
    return (slope, float(line.intercept_[0])) if slope > 0 else (1.0, 0.0)


def choose_threshold(
    probabilities: NDArray[np.floating],
    truth: NDArray[np.bool_],
    attributes: Sequence[NDArray[np.int64]],
) -> Choice:
    """The threshold with the smallest gap, of those about as accurate as the default."""

    def f1(threshold: float) -> float:
        predicted = probabilities >= threshold
        return float(2 * (predicted & truth).sum() / max(int(predicted.sum() + truth.sum()), 1))

    def gap(threshold: float) -> float | None:
        return odds_gap(truth, probabilities >= threshold, attributes)

    allowed = (t for t in CANDIDATES if f1(t) >= f1(DEFAULT) - F1_TOLERANCE)
    best = min(allowed, key=lambda threshold: gap(threshold) or 0)
    return Choice(best, gap(DEFAULT), gap(best))


def gaps_with_group_thresholds(
    probabilities: NDArray[np.floating],
    truth: NDArray[np.bool_],
    predicted: NDArray[np.bool_],
    groups: NDArray[np.int64],
) -> tuple[float, float] | None:
    """The gap over all CVs x domains as predicted, and under fairlearn's thresholds by group.

    A comparison for reports, fitted and measured on the same rows. No threshold leaves here.
    """
    groups = groups.repeat(truth.shape[1])
    rows = comparable(truth.ravel(), groups)
    if not rows.any():
        return None
    scores, labels, groups = probabilities.reshape(-1, 1)[rows], truth.ravel()[rows], groups[rows]
    optimiser = ThresholdOptimizer(
        estimator=LogisticRegression(), constraints="equalized_odds", predict_method="predict_proba"
    )
    optimiser.fit(scores.astype(np.float64), labels.astype(int), sensitive_features=groups)
    by_group = optimiser.predict(scores, sensitive_features=groups, random_state=0).astype(bool)
    return (
        odds_gap(labels, predicted.ravel()[rows], [groups]) or 0,
        odds_gap(labels, by_group, [groups]) or 0,
    )

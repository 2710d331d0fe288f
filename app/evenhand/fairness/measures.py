"""Gaps between groups. A group of -1 is undeclared, and is left out."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from numpy.typing import NDArray

# With fewer positives or negatives than this, a group's rates are noise.
MIN_CASES = 20
SIGNIFICANCE = 0.05
SHUFFLES = 999


def comparable(truth: NDArray[np.bool_], groups: NDArray[np.int64]) -> NDArray[np.bool_]:
    """The rows of those groups that are large enough to compare; none, unless two are."""
    large = [
        group
        for group in np.unique(groups[groups >= 0])
        if min(truth[groups == group].sum(), (~truth[groups == group]).sum()) >= MIN_CASES
    ]
    return np.isin(groups, large if len(large) > 1 else [])


def compute_group_metrics(
    truth: NDArray[np.bool_], predicted: NDArray[np.bool_], groups: NDArray[np.int64]
) -> dict[int, dict[str, float | None]]:
    """Return fairlearn's rates and accuracy for each group code; None where a rate is undefined.

    MetricFrame gets one weighted row per confusion-matrix cell, so the row count does not slow it.
    """
    # Slow to import, and most commands never need them.
    from fairlearn import metrics
    from sklearn.metrics import accuracy_score

    counts = np.bincount(4 * groups + 2 * truth + predicted)
    cells = np.flatnonzero(counts)
    functions = {
        "selection_rate": metrics.selection_rate,
        "true_positive_rate": partial(metrics.true_positive_rate, pos_label=1),
        "false_positive_rate": partial(metrics.false_positive_rate, pos_label=1),
        "accuracy": accuracy_score,
    }
    frame = metrics.MetricFrame(
        metrics=functions,
        y_true=cells // 2 % 2,
        y_pred=cells % 2,
        sensitive_features=(cells // 4).tolist(),
        sample_params={name: {"sample_weight": counts[cells]} for name in functions},
    )
    results: dict[int, dict[str, float | None]] = frame.by_group.to_dict("index")
    # fairlearn returns 0 where a rate's denominator is 0.
    for name, denominator in (("true_positive_rate", truth), ("false_positive_rate", ~truth)):
        for group in results.keys() - set(np.unique(groups[denominator]).tolist()):
            results[group][name] = None
    return results


def odds_gap(
    truth: NDArray[np.bool_], predicted: NDArray[np.bool_], attributes: Iterable[NDArray[np.int64]]
) -> float | None:
    """The widest equalised-odds gap over these attributes; None when none can be measured."""
    # What fairlearn's equalized_odds_difference gives, at a thousandth of its time.
    gaps = [
        _spread(predicted[side], groups[side])
        for groups in attributes
        if (rows := comparable(truth, groups)).any()
        for side in (rows & truth, rows & ~truth)
    ]
    return max(gaps, default=None)


def true_positive_gap(
    found: NDArray[np.bool_], classes: NDArray[np.int64], groups: NDArray[np.int64]
) -> tuple[float, bool] | None:
    """The widest gap in how often groups' rows were `found`, and whether it is significant.

    Rows are compared within their class, so groups that only differ in their classes have no gap.
    """
    sizes = np.bincount(groups + 1)
    rows = (groups >= 0) & (sizes[groups + 1] >= MIN_CASES)
    found, classes, groups = found[rows], classes[rows], groups[rows]
    if len(np.unique(groups)) < 2:
        return None
    excess = found - (np.bincount(classes, found) / np.bincount(classes).clip(1))[classes]
    gap = _spread(excess, groups)
    random = np.random.default_rng(0)
    by_chance = sum(
        _spread(excess, groups[shuffled_within(classes, random)]) >= gap - 1e-9
        for _ in range(SHUFFLES)
    )
    return gap, (by_chance + 1) / (SHUFFLES + 1) < SIGNIFICANCE


def shuffled_within(classes: NDArray[np.int64], random: np.random.Generator) -> NDArray[np.int64]:
    """An order of the rows in which each takes the place of another of its class."""
    order = np.empty(len(classes), dtype=np.int64)
    order[np.argsort(classes, kind="stable")] = np.argsort(classes + random.random(len(classes)))
    return order


def _spread(values: NDArray[np.bool_ | np.float64], groups: NDArray[np.int64]) -> float:
    sizes = np.bincount(groups)
    return float(np.ptp(np.bincount(groups, values)[sizes > 0] / sizes[sizes > 0]))

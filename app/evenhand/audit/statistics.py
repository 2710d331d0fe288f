"""The tests and intervals behind a finding. They need only counts, whatever the number of rows."""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Counts = NDArray[np.int64]

Z_95 = NormalDist().inv_cdf(0.975)


@lru_cache(maxsize=2**16)
def fisher(hits: int, size: int, other_hits: int, other_size: int) -> float:
    """Fisher's exact two-sided p-value: scipy's result, quick enough for every pair of groups."""
    all_hits, total = hits + other_hits, size + other_size
    mean = size * all_hits / total
    # Further from the mean than this, probabilities underflow to zero.
    reach = 40 * math.sqrt(mean * (1 - all_hits / total) * other_size / total) + 300
    low = max(0, all_hits - other_size, int(mean - reach))
    high = min(size, all_hits, int(mean + reach))
    if not low <= hits <= high:
        return 0.0
    k = np.arange(low, high, dtype=np.float64)
    steps = np.log((size - k) * (all_hits - k) / ((k + 1) * (other_size - all_hits + k + 1)))
    logs = np.concatenate(([0.0], np.cumsum(steps)))
    weights = np.exp(logs - logs.max())
    return min(1.0, float(weights[logs <= logs[hits - low] + 1e-9].sum() / weights.sum()))


def lower_limits(rates: Floats, sizes: Floats) -> Floats:
    """[..., i, j] is the lower 95% limit of rate i over rate j; the upper is 1 / [..., j, i].

    This is the MOVER interval built on Wilson's. Unlike the usual log interval it exists at rates
    of 0, and does not shrink to a point at rates of 1.
    """
    shrink = 1 + Z_95**2 / sizes
    centre = (rates + Z_95**2 / (2 * sizes)) / shrink
    half = Z_95 * np.sqrt(rates * (1 - rates) / sizes + Z_95**2 / (4 * sizes**2)) / shrink
    low, high = np.where(rates > 0, centre - half, 0), centre + half
    top = (low * (2 * rates - low))[..., :, None]
    bottom = (high * (2 * rates - high))[..., None, :]
    product = rates[..., :, None] * rates[..., None, :]
    divisor = product + np.sqrt(np.maximum(product**2 - top * bottom, 0))
    limits: Floats = np.divide(top, divisor, out=np.zeros_like(divisor), where=divisor > 0)
    return limits


def z_below(rates: Floats, sizes: Floats) -> Floats:
    """[..., i, j] is how far rate i lies below rate j, with Yates's correction.

    It stands in for Fisher's test when projecting counts that are not whole.
    """
    n, m = sizes[..., :, None], sizes[..., None, :]
    p, q = rates[..., :, None], rates[..., None, :]
    pooled, spread = (n * p + m * q) / (n + m), 1 / n + 1 / m
    error = np.sqrt(np.maximum(pooled * (1 - pooled) * spread, 1e-300))
    return np.asarray((q - p - spread / 2) / error)


def mantel_haenszel(
    hits: Counts, sizes: Counts, other_hits: Counts, other_sizes: Counts
) -> tuple[float | None, float | None]:
    """The common rate ratio over strata, and the Cochran-Mantel-Haenszel p-value.

    The p-value has a continuity correction, as strata are often small.
    """
    shared = (sizes > 0) & (other_sizes > 0)
    a, n, c, m = (x[shared].astype(np.float64) for x in (hits, sizes, other_hits, other_sizes))
    total, all_hits = n + m, a + c
    divisor = float((c * n / total).sum())
    ratio = float((a * m / total).sum()) / divisor if divisor else None
    variance = float((n * m * all_hits * (total - all_hits) / (total**2 * (total - 1))).sum())
    if not variance:
        return ratio, None
    distance = max(abs(float((a - n * all_hits / total).sum())) - 0.5, 0)
    return ratio, math.erfc(distance / math.sqrt(2 * variance))

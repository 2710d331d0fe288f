import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, fisher_exact
from statsmodels.stats.contingency_tables import StratifiedTable

from evenhand.audit.statistics import fisher, lower_limits, mantel_haenszel

counts = st.integers(1, 400).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


def scipy_fisher(hits, size, other_hits, other_size):
    return fisher_exact([[hits, size - hits], [other_hits, other_size - other_hits]]).pvalue


@given(counts, counts)
def test_fisher_agrees_with_scipy(first, second):
    assert fisher(*first, *second) == pytest.approx(scipy_fisher(*first, *second), rel=1e-6)


@pytest.mark.parametrize(
    "cells", [(150_000, 500_000, 150_900, 500_000), (9, 10, 30, 10**6), (0, 10**5, 10**5, 10**5)]
)
def test_fisher_on_large_tables(cells):
    assert fisher(*cells) == pytest.approx(scipy_fisher(*cells), rel=1e-5, abs=1e-300)


@pytest.mark.parametrize(
    ("p", "n", "q", "m"), [(0.1, 30, 0.3, 60), (0.45, 76, 0.54, 92), (0.9, 40, 0.95, 200)]
)
def test_the_interval_holds_the_true_ratio_about_95_times_in_100(p, n, q, m):
    a, c = np.meshgrid(np.arange(n + 1), np.arange(m + 1))
    limits = lower_limits(np.stack([a / n, c / m], -1), np.array([n, m], dtype=float))
    holds = (limits[..., 0, 1] <= p / q) & (limits[..., 1, 0] <= q / p)
    assert 0.935 < (binom.pmf(a, n, p) * binom.pmf(c, m, q))[holds].sum() < 0.975


def test_mantel_haenszel_agrees_with_statsmodels():
    a, n, c, m = np.array([[5, 30, 2, 1], [20, 90, 9, 3], [12, 41, 1, 0], [25, 80, 4, 0]])
    strata = StratifiedTable([[[a[i], n[i] - a[i]], [c[i], m[i] - c[i]]] for i in range(3)])
    expected = strata.riskratio_pooled, strata.test_null_odds(correction=True).pvalue
    assert mantel_haenszel(a, n, c, m) == pytest.approx(expected)


def test_groups_that_share_no_stratum_are_not_compared():
    assert mantel_haenszel(*np.array([[1, 0], [5, 0], [0, 2], [0, 5]])) == (None, None)

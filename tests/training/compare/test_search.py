import numpy as np
import pytest

from evenhand.training.compare.search import random_search, war_strategy

# Away from the middle, to which War Strategy Optimisation is drawn whatever the function.
MINIMUM = np.array([0.15, 0.8, 0.65, 0.3])


def bowl(point):
    return float(((point - MINIMUM) ** 2).sum())


def test_war_strategy_finds_a_known_minimum_that_random_search_does_not():
    misses = {
        search: [np.abs(search(bowl, 4, 1500, seed) - MINIMUM).max() for seed in range(5)]
        for search in (war_strategy, random_search)
    }
    assert max(misses[war_strategy]) < 0.02 < min(misses[random_search])


@pytest.mark.parametrize("search", [war_strategy, random_search])
@pytest.mark.parametrize("trials", [1, 3, 4, 7, 24])
def test_a_search_spends_its_budget_exactly_and_returns_its_best(search, trials):
    tried = []
    found = search(lambda point: tried.append(point.copy()) or bowl(point), 4, trials)
    assert len(tried) == trials
    assert 0 <= np.min(tried) <= np.max(tried) <= 1
    assert bowl(found) == min(map(bowl, tried))

"""Two ways to minimise a function over the unit cube, with the same number of trials."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Point = NDArray[np.float64]
Loss = Callable[[Point], float]


def random_search(loss: Loss, dimensions: int, trials: int, seed: int = 0) -> Point:
    return min(np.random.default_rng(seed).random((trials, dimensions)), key=loss)


def war_strategy(loss: Loss, dimensions: int, trials: int, seed: int = 0) -> Point:
    """War Strategy Optimisation (Ayyarao and others, 2022)."""
    random = np.random.default_rng(seed)
    size = min(trials, max(3, math.isqrt(trials)))
    rounds = math.ceil((trials - size) / (size + 1))
    # The moves pull towards the origin, so that is put in the middle of the cube.
    army = random.random((size, dimensions)) * 2 - 1
    losses = np.array([loss((soldier + 1) / 2) for soldier in army])
    weights, ranks = np.full(size, 2.0), np.zeros(size)
    for trial in range(trials - size):
        turn = trial % (size + 1)
        if turn == size:
            worst = np.argsort(losses, kind="stable")[-1]
            army[worst], weights[worst], ranks[worst] = random.random(dimensions) * 2 - 1, 2, 0
            losses[worst] = loss((army[worst] + 1) / 2)
            continue
        king, commander = army[np.argsort(losses, kind="stable")[:2]]
        own, weight, (rho, u) = army[turn], weights[turn], random.random((2, dimensions))
        if random.random() < 0.5:
            step = 2 * rho * (commander - king) + u * (weight * king - own)
        else:
            step = 2 * rho * (king - random.choice(army)) + u * weight * (commander - own)
        tried = np.clip(own + step, -1, 1)
        if (value := loss((tried + 1) / 2)) < losses[turn]:
            army[turn], losses[turn] = tried, value
            ranks[turn] += 1
            weights[turn] *= (1 - ranks[turn] / rounds) ** 2
    return np.asarray((army[losses.argmin()] + 1) / 2)

"""How high a job title stands."""

from functools import lru_cache

from evenhand.pipeline.vacancy.words import phrases

MANAGER = 3
_ORDINARY = 2
# The first that a title names is its rank: an assistant manager is a manager.
_RANKS = {"trainee": 0, "director": 4, "manager": MANAGER, "assistant": 1}


@lru_cache(maxsize=4096)
def rank_of(title: str) -> int:
    named = (rank for name, rank in _RANKS.items() if phrases(f"{name}_rank").search(title))
    return next(named, _ORDINARY)

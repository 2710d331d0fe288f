"""CPU time as a model would spend it alone, although models share their preparation."""

import time
from collections.abc import Callable
from functools import lru_cache

_saved = 0.0


def cpu_seconds() -> float:
    return time.process_time() + _saved


def charge(seconds: float) -> None:
    """Count work that a cache spared."""
    global _saved
    _saved += seconds


def shared[**P, T](size: int | None) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Like `lru_cache`, but a hit costs on the clock what the first call did."""

    def decorate(compute: Callable[P, T]) -> Callable[P, T]:
        @lru_cache(size)
        def timed(*args: P.args, **kwargs: P.kwargs) -> tuple[T, float]:
            start = cpu_seconds()
            return compute(*args, **kwargs), cpu_seconds() - start

        def call(*args: P.args, **kwargs: P.kwargs) -> T:
            start = cpu_seconds()
            value, cost = timed(*args, **kwargs)  # type: ignore[arg-type]
            charge(max(0, cost - (cpu_seconds() - start)))
            return value

        return call

    return decorate

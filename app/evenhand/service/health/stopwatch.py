"""Times the stages of a worker's jobs."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from evenhand.service.health.tables import StageTime

_NEW = insert(StageTime)
_ADD = _NEW.on_conflict_do_update(
    index_elements=[StageTime.stage],
    set_={
        "count": StageTime.count + _NEW.excluded["count"],
        "seconds": StageTime.seconds + _NEW.excluded.seconds,
    },
)


class Stopwatch:
    def __init__(self) -> None:
        self._times: dict[str, list[float]] = {}
        self._lock = threading.Lock()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        with self._lock:
            self._times.setdefault(name, []).append(time.perf_counter() - start)

    def save(self, session: Session) -> None:
        """Adds what was timed since the last call to the totals."""
        with self._lock:
            times, self._times = self._times, {}
        # In one order, since every worker writes the same few rows.
        rows = [{"stage": n, "count": len(t), "seconds": sum(t)} for n, t in sorted(times.items())]
        if rows:
            session.connection().execute(_ADD, rows)

"""What the benchmarks of the running service share."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from evenhand.training.public_data import rows
from tests.server import Server


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, metavar="DATA")
    return parser


def texts(data: Path) -> list[str]:
    return [row["text"] for row in rows(data / "livecareer/cvs.jsonl.gz")]


def adverts(data: Path) -> list[dict[str, str]]:
    found = rows(data / "relevance/vacancies.jsonl.gz")
    return [{"title": each["title"], "description": each["text"]} for each in found]


@contextmanager
def serving(**settings: Any) -> Iterator[Server]:
    """`evenhand serve` on a new database, with no rate limit to measure by mistake."""
    with (
        TemporaryDirectory() as folder,
        Server(Path(folder), requests_per_minute=10**9, **settings) as server,
    ):
        yield server


def drain(server: Server) -> None:
    waiting = "SELECT 1 FROM procrastinate_jobs WHERE queue_name = 'screening'"
    waiting += " AND status IN ('todo', 'doing') LIMIT 1"
    with server.database() as database:
        while database.execute(waiting).fetchone():
            time.sleep(0.05)


def seconds(action: Callable[..., object], *given: Any, **named: Any) -> float:
    start = time.perf_counter()
    action(*given, **named)
    return time.perf_counter() - start


def spread(times: list[float]) -> str:
    median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    return f"median {median * 1000:.0f} ms, p95 {p95 * 1000:.0f} ms"


def megabytes(server: Server) -> int:
    """Of all its processes, Postgres included, with shared pages counted once."""
    total = 0
    for process in [psutil.Process(server.process.pid), *server.descendants()]:
        try:
            total += process.memory_full_info().pss
        except psutil.Error:
            continue
    return total // 2**20

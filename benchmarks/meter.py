"""Measures the time and memory of jobs that other processes do."""

import statistics
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import httpx
import psutil

SAMPLE_SECONDS = 0.2
REPEATS = 3


@dataclass(frozen=True)
class Cost:
    size: str
    seconds: float
    # None for a job that is too short to sample.
    megabytes: int | None = None


class Meter:
    """Says each figure on stderr as it comes, with its CPU time, for a busy machine."""

    def __init__(self) -> None:
        self.costs: dict[str, Cost] = {}

    @contextmanager
    def job(self, name: str, size: str) -> Iterator[None]:
        done, (cpu, memory) = threading.Event(), _usage()
        peaks = [memory]

        def sample() -> None:
            while not done.wait(SAMPLE_SECONDS):
                peaks.append(_usage()[1])

        threading.Thread(target=sample, daemon=True).start()
        start = time.perf_counter()
        yield
        seconds = time.perf_counter() - start
        done.set()
        cpu_after, last = _usage()
        added = (max(*peaks, last) - memory) // 2**20
        self.costs[name] = Cost(size, seconds, added)
        _say(f"{seconds:7.3f} s {cpu_after - cpu:6.2f} s of CPU {added:4} MB  {name}, {size}")

    def slowest(self, name: str, size: str, answers: dict[str, list[httpx.Response]]) -> None:
        """Of several requests, each taken at the median of its answers."""
        times = {
            request: statistics.median(each.elapsed.total_seconds() for each in repeats)
            for request, repeats in answers.items()
        }
        for request, seconds in times.items():
            _say(f"{seconds:7.3f} s  {request}")
        self.costs[name.format(len(times))] = Cost(size, max(times.values()))


def table(usual: Meter, large: Meter) -> str:
    lines = [
        "| Job | Usual size | Time | At ten times the size | Ratio | Memory added, MB |",
        "|---|---|---|---|---|---|",
    ]
    for name, one in usual.costs.items():
        ten = large.costs[name]
        memory = "" if one.megabytes is None else f"{one.megabytes}, {ten.megabytes}"
        times = f"{_time(one.seconds)} | {_time(ten.seconds)} | {ten.seconds / one.seconds:.1f}"
        lines.append(f"| {name} | {one.size} | {times} | {memory} |")
    return "\n".join(lines)


def _usage() -> tuple[float, int]:
    """The CPU seconds of all descendants, and the memory of all but Postgres."""
    me = psutil.Process()
    cpu, memory = sum(me.cpu_times()[2:4]), 0
    for process in me.children(recursive=True):
        with suppress(psutil.Error), process.oneshot():
            cpu += sum(process.cpu_times()[:4])
            memory += 0 if "postgres" in process.name() else process.memory_info().rss
    return cpu, memory


def _time(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)

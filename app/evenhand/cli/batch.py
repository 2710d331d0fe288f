"""Screens files in order, on every core when there are enough of them."""

import multiprocessing
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from evenhand.errors import UserError
from evenhand.pipeline.analysis import Reading
from evenhand.pipeline.model_cache import needed, prepare
from evenhand.pipeline.read import MAX_BYTES
from evenhand.pipeline.result import Result, present
from evenhand.pipeline.run import Assessor, Intake
from evenhand.pipeline.summary import Summariser, SummaryUnavailable
from evenhand.pipeline.vacancy import parse_advert
from evenhand.settings import Settings
from evenhand.text.decoding import decode_text

# Starting a process costs about as much as screening this many files.
FILES_PER_PROCESS = 6


@dataclass(frozen=True)
class Batch:
    settings: Settings
    # Its title and its text.
    advert: tuple[str, str] | None
    as_of: date
    summaries: bool


def read_advert(path: Path) -> tuple[str, str]:
    text = (decode_text(path.read_bytes()) or "").strip()
    if not text:
        raise UserError(f"{path} must be the advert as plain text, its first line the title.")
    title, _, description = "\n".join(text.splitlines()).partition("\n")
    return title.strip(), description.strip() or title.strip()


class Screener:
    def __init__(self, batch: Batch, *, busy: bool = False) -> None:
        """`busy` says that other processes are using the other cores."""
        self._busy = busy
        self._as_of = batch.as_of
        self._intake = Intake(batch.settings)
        self._assessor = assessor = Assessor.shipped(batch.settings)
        self._summariser = None
        if batch.summaries:
            self._summariser = Summariser(batch.settings, assessor.linker, 1 if busy else None)
        self._matcher = None
        if batch.advert:
            self._matcher = assessor.matcher(parse_advert(*batch.advert, assessor.linker))

    def screen(self, file: str) -> Result:
        try:
            with Path(file).open("rb") as stream:
                # One byte over is enough for the reader to refuse it.
                data = stream.read(MAX_BYTES + 1)
        except OSError as error:
            return present(Reading(reason="unreadable_file", detail=error.strerror), None)
        try:
            return self._screen(data)
        except Exception:
            # A fault that one file triggers must not cost the others their results.
            return present(Reading.failed(), None)

    def _screen(self, data: bytes) -> Result:
        received = self._intake.receive(data, self._as_of)
        if received.profile is None:
            return present(received.reading, None)
        vectors = self._assessor.embed(received.profile, busy=self._busy)
        analysis = self._assessor.analyse(received.profile, vectors)
        cv = (analysis.profile, vectors, analysis.skills)
        match = self._matcher.match(*cv) if self._matcher else None
        try:
            summary = self._summariser.summarise(*cv) if self._summariser else None
        except SummaryUnavailable as error:
            print(f"{error} The summaries are extracts from here on.", file=sys.stderr)
            summary = self._summariser = None
        return present(received.reading, analysis, match, summary)


def screen_files(batch: Batch, files: list[str]) -> Iterator[Result]:
    prepare(needed(batch.settings, summaries=batch.summaries), batch.settings)
    processes = min(batch.settings.workers, len(files) // FILES_PER_PROCESS)
    if processes < 2:
        yield from map(Screener(batch).screen, files)
        return
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _ignore_ctrl_c)
    try:
        yield from pool.map(_screen_in_pool, [batch] * len(files), files)
    finally:
        pool.shutdown(cancel_futures=True)


_screener: Screener | None = None


def _screen_in_pool(batch: Batch, file: str) -> Result:
    global _screener
    _screener = _screener or Screener(batch, busy=True)
    return _screener.screen(file)


def _ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)

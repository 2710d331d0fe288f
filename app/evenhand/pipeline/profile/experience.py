"""Adds up time in work."""

from collections.abc import Iterable

from evenhand.pipeline.profile.schema import Job
from evenhand.text.dates import PartialDate


def years_in(jobs: Iterable[Job]) -> float | None:
    """Years that these jobs cover, each month counted once; None when none has a length."""
    timed = [job for job in jobs if job.months is not None]
    if not timed:
        return None
    starts = {job.start_date for job in timed}
    total = 0
    spans = []
    for job in timed:
        months = job.months or 0
        if job.start_date is None:
            total += months
            continue
        # "2018-2020" and then "2021-2023" is how people write an unbroken career.
        if job.end_date and job.end_date.isdigit() and str(int(job.end_date) + 1) in starts:
            months += 6 if job.end_date == job.start_date else 12
        start = PartialDate(*map(int, job.start_date.split("-"))).index
        spans.append((start, start + months))
    reached = 0
    for start, end in sorted(spans):
        total += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return round(total / 12, 1)

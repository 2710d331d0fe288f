"""The state of the whole deployment, read from Postgres, for /metrics and `evenhand doctor`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from prometheus_client.core import GaugeMetricFamily, Metric, SummaryMetricFamily
from sqlalchemy import select, text
from sqlalchemy.orm import Session

from evenhand.service.health.tables import StageTime
from evenhand.service.queue import QUEUES, screening_workers


class Backlog(NamedTuple):
    jobs: int = 0
    oldest_seconds: float = 0
    failed: int = 0


def backlogs(session: Session) -> dict[str, Backlog]:
    """Jobs that are scheduled for later are not waiting yet."""
    query = text(
        "SELECT queue_name, count(*) FILTER (WHERE status <> 'failed'),"
        " coalesce(extract(epoch FROM now() - min(due) FILTER (WHERE status <> 'failed')), 0),"
        " count(*) FILTER (WHERE status = 'failed')"
        " FROM (SELECT queue_name, status, greatest(at, scheduled_at) AS due"
        "  FROM procrastinate_jobs job JOIN procrastinate_events ON job_id = job.id"
        "  WHERE type = 'deferred' AND status IN ('todo', 'doing', 'failed')) AS jobs"
        " WHERE due <= now() GROUP BY queue_name"
    )
    rows = session.execute(query)
    found = {name: Backlog(jobs, float(age), failed) for name, jobs, age, failed in rows}
    return dict.fromkeys(QUEUES, Backlog()) | found


@dataclass
class Collector:
    session: Session

    def collect(self) -> Iterator[Metric]:
        workers = screening_workers(self.session)
        yield GaugeMetricFamily("evenhand_screening_workers", "Ready to screen a CV.", workers)
        gauges = [
            GaugeMetricFamily("evenhand_queue_jobs", "Waiting or running.", labels=["queue"]),
            GaugeMetricFamily("evenhand_queue_age_seconds", "Of the oldest.", labels=["queue"]),
            GaugeMetricFamily("evenhand_queue_failed_jobs", "Given up on.", labels=["queue"]),
        ]
        for queue, backlog in backlogs(self.session).items():
            for gauge, value in zip(gauges, backlog, strict=True):
                gauge.add_metric([queue], value)
        yield from gauges
        stages = SummaryMetricFamily("evenhand_stage_seconds", "Time per CV.", labels=["stage"])
        for each in self.session.scalars(select(StageTime)):
            stages.add_metric([each.stage], each.count, each.seconds)
        yield stages

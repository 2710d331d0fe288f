"""How long to wait after a failed delivery."""

import random
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime

import httpx

from evenhand.service.database.base import now

HOUR = 3600
# Seconds after each failed attempt: about three days in all.
RETRY_DELAYS = (5, 60, 300, 1800, 2 * HOUR, 5 * HOUR, 10 * HOUR, 24 * HOUR, 24 * HOUR)
MAX_ATTEMPTS = len(RETRY_DELAYS) + 1
# Each delay grows by a random fraction up to this, so that retries do not arrive in bursts.
JITTER = 0.2
OVERLOAD_STATUSES = (429, 502, 503, 504)
MAX_DEFAULT_THROTTLE_SECONDS = 60
MAX_RETRY_AFTER_SECONDS = 24 * HOUR


@dataclass(frozen=True)
class Backoff:
    # Until this event's next attempt.
    retry_seconds: float
    # Until the next request to this webhook, for any event.
    throttle_seconds: float


def compute_backoff(attempt: int, response: httpx.Response | None) -> Backoff:
    """`attempt` is the number of the attempt that failed, from 1."""
    delay = RETRY_DELAYS[min(attempt, len(RETRY_DELAYS)) - 1]
    throttle_seconds = parse_retry_after(response.headers.get("retry-after", "")) if response else 0
    if not throttle_seconds and response and response.status_code in OVERLOAD_STATUSES:
        throttle_seconds = min(delay, MAX_DEFAULT_THROTTLE_SECONDS)
    return Backoff(max(delay, throttle_seconds) * random.uniform(1, 1 + JITTER), throttle_seconds)


def parse_retry_after(value: str) -> float:
    """The seconds to wait, from a number or an HTTP date. 0 if `value` is neither."""
    try:
        if value.replace(".", "", 1).isdecimal():
            seconds = float(value)
        else:
            retry_at = parsedate_to_datetime(value)
            seconds = (retry_at.replace(tzinfo=retry_at.tzinfo or UTC) - now()).total_seconds()
    except ValueError, OverflowError:
        return 0
    return min(max(seconds, 0), MAX_RETRY_AFTER_SECONDS)

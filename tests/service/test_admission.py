import asyncio
import re

import pytest
from fastapi import HTTPException

from evenhand.service import admission
from evenhand.service.admission import ROUTE_CLASSES, Permit
from evenhand.service.app import create_app


def test_the_patterns_match_the_heavy_routes():
    paths = create_app(None).openapi()["paths"]
    match_counts = [
        sum(
            bool(re.fullmatch(route_class.pattern, f"{method.upper()} {path}"))
            for path, methods in paths.items()
            for method in methods
        )
        for route_class in ROUTE_CLASSES
    ]
    assert match_counts == [1, 5, 1, 6, 6]


def test_a_request_that_waits_too_long_gets_503_and_takes_no_permit(monkeypatch):
    monkeypatch.setattr(admission, "QUEUE_TIMEOUT_SECONDS", 0.05)

    async def queue_behind_another_request():
        semaphore, receive = asyncio.Semaphore(1), asyncio.Event().wait
        running, queued = Permit(semaphore), Permit(semaphore)
        await running.acquire(receive)
        with pytest.raises(HTTPException) as refusal:
            await queued.acquire(receive)
        assert (refusal.value.status_code, refusal.value.headers) == (503, {"Retry-After": "10"})
        queued.release()
        assert semaphore.locked()
        running.release()
        await queued.acquire(receive)

    asyncio.run(queue_behind_another_request())

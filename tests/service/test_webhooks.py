import re
import socket
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import get_args

import httpx
import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from evenhand.service.events.types import EventType
from evenhand.service.webhooks import targets
from evenhand.service.webhooks.backoff import compute_backoff, parse_retry_after
from evenhand.service.webhooks.targets import Unreachable, permitted, post
from tests import samples
from tests.server import LISTED_ADDRESS
from tests.waiting import eventually


@contextmanager
def receiver(address=LISTED_ADDRESS, answers=(), location="", retry_after=""):
    """Answers with these statuses, then with 200. Gives its URL and what it has received."""
    received, statuses = [], list(answers)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            received.append((body, dict(self.headers)))
            self.send_response(statuses.pop(0) if statuses else 200)
            self.send_header("Location", location)
            self.send_header("Retry-After", retry_after)
            self.send_header("Set-Cookie", "session=theirs")
            self.end_headers()

    with ThreadingHTTPServer((address, 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield f"http://{address}:{listener.server_port}/hook", received
        listener.shutdown()


@contextmanager
def webhook(api, url, *types):
    hook = api.post("/webhooks", json={"url": url, "types": types}).raise_for_status().json()
    yield hook, f"/webhooks/{hook['id']}/deliveries"
    api.delete(f"/webhooks/{hook['id']}").raise_for_status()


def test_an_event_is_signed_retried_logged_and_can_be_sent_again(api):
    with receiver(answers=[500]) as (url, got), webhook(api, url, "cv.received") as (hook, log):
        cv = api.upload(samples.CLERK, filename="Thimbleby.txt")
        eventually(lambda: api.items(log, status="delivered"))
        attempts = api.items(log)
        assert [(each["attempt"], each["detail"]) for each in attempts] == [
            (1, "Answered 500."),
            (2, "Answered 200."),
        ]
        api.post(log, json={"event_id": attempts[0]["event_id"]}).raise_for_status()
        eventually(lambda: len(got) == 3)

        assert len({headers["webhook-id"] for _, headers in got}) == 1
        for body, headers in got:
            assert Webhook(hook["secret"]).verify(body, headers)["data"]["cv_id"] == cv["id"]
            assert b"himbleby" not in body
        with pytest.raises(WebhookVerificationError):
            Webhook(hook["secret"]).verify(body + b" ", headers)
        assert hook["secret"] not in api.get("/webhooks").text


def test_a_backlog_arrives_once_and_in_order_through_one_job(api, server):
    with receiver() as (url, got), webhook(api, url, "hold.lifted") as (hook, log):
        with server.database() as database:
            database.execute(
                "SELECT pg_advisory_xact_lock(hashtextextended('events', 0));"
                "INSERT INTO events (type, created_at, data)"
                " SELECT unnest(ARRAY['hold.placed', 'hold.lifted']), now(), '{}'"
                " FROM generate_series(1, 30)"
            )
            eventually(lambda: got)
            jobs = "SELECT 1 FROM procrastinate_jobs WHERE lock = %s"
            assert len(database.execute(jobs, [f"webhook {hook['id']}"]).fetchall()) <= 1
        eventually(lambda: len(api.items(log, status="delivered")) == 30)

        wanted = api.items("/events", type="hold.lifted")[-30:]
        assert [headers["webhook-id"] for _, headers in got] == [f"evt_{e['id']}" for e in wanted]


def test_an_unlisted_address_is_reached_neither_by_name_nor_by_redirect(api, server):
    with receiver("127.0.0.1") as (unlisted, reached):
        for host in ("127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"):
            refused = api.post("/webhooks", json={"url": unlisted.replace("127.0.0.1", host)})
            assert "EVENHAND_WEBHOOK_NETWORKS" in refused.json()["detail"]

        with (
            receiver(answers=[307], location=unlisted) as (url, _),
            webhook(api, url, "vacancy.created") as (hook, log),
        ):
            api.vacancy()
            [first] = eventually(lambda: api.items(log, status="failed"))
            assert first["detail"] == "Answered 307."
            # As if its name had come to mean another address since it was registered.
            with server.database() as database:
                moved = unlisted.replace("127.0.0.1", "localhost")
                database.execute("UPDATE webhooks SET url = %s WHERE id = %s", [moved, hook["id"]])
            api.post(log, json={"event_id": first["event_id"]})
            eventually(lambda: any("private" in (e["detail"] or "") for e in api.items(log)))
        assert reached == []


@pytest.mark.parametrize(
    "network",
    ["10.0.0.0/8", "172.16.0.0/12", "100.64.0.0/10", "224.0.0.0/4", "fc00::/7", "fe80::/10"],
)
def test_ranges_that_are_not_public_need_listing(network):
    address = ip_network(network)[9]
    assert not permitted(address, [])
    assert permitted(address, [ip_network(network)])


@pytest.mark.parametrize("wrapped", ["::ffff:10.0.0.9", "2002:a00:9::", "64:ff9b::10.0.0.9"])
def test_a_private_address_is_private_inside_an_ipv6_one(wrapped):
    assert not permitted(ip_address(wrapped), [])


def test_a_misspelt_type_is_refused_rather_than_never_sent(api):
    with receiver() as (url, _):
        assert api.post("/webhooks", json={"url": url, "types": ["cv.screend"]}).status_code == 422
    assert api.get("/events", params={"type": "cv.screend"}).status_code == 422


def test_the_manual_lists_every_type():
    manual = (Path(__file__).parents[2] / "docs" / "webhooks.md").read_text()
    listed = re.findall(r"`(\w+\.\w+)`", "".join(re.findall(r"(?m)^\|.*", manual)))
    assert sorted(listed) == sorted(get_args(EventType))


def test_one_receivers_cookie_never_reaches_another_at_its_address():
    with receiver() as (first, _), receiver() as (second, got):
        for url in (first, second):
            assert post(url, "{}", {}, [ip_network(LISTED_ADDRESS)]).status_code == 200
    assert "Cookie" not in got[0][1]


def get_webhook(api, hook):
    return next(item for item in api.items("/webhooks") if item["id"] == hook["id"])


def test_410_disables_a_webhook_and_enabling_it_sends_the_missed_events(api):
    with (
        receiver(answers=[410]) as (url, requests),
        webhook(api, url, "vacancy.created") as (hook, log),
        receiver() as (control_url, control_requests),
        webhook(api, control_url, "vacancy.created"),
    ):
        api.vacancy()
        eventually(lambda: get_webhook(api, hook)["disabled_at"])
        for count in (2, 3):
            api.vacancy()
            eventually(lambda count=count: len(control_requests) == count)
        assert len(requests) == 1
        assert api.items("/events", type="webhook.disabled")[-1]["data"] == {"id": hook["id"]}
        assert api.post(log, json={"event_id": api.items(log)[0]["event_id"]}).status_code == 409

        assert api.post(f"/webhooks/{hook['id']}/enable").json()["disabled_at"] is None
        eventually(lambda: len(api.items(log, status="delivered")) == 3)


def test_retry_after_delays_the_retry_and_every_other_event(api):
    with (
        receiver(answers=[429], retry_after="600") as (url, requests),
        webhook(api, url, "vacancy.created") as (hook, log),
        receiver() as (control_url, control_requests),
        webhook(api, control_url, "vacancy.created"),
    ):
        api.vacancy()
        eventually(lambda: get_webhook(api, hook)["throttled_until"])
        for count in (2, 3):
            api.vacancy()
            eventually(lambda count=count: len(control_requests) == count)
        assert len(requests) == 1
        failed_at, retry_at = (datetime.fromisoformat(item["due_at"]) for item in api.items(log))
        assert retry_at - failed_at >= timedelta(seconds=600)


@pytest.mark.parametrize(
    ("value", "expected"),
    [("120", 120), ("1.5", 1.5), ("9" * 400, 86400), ("Fri, 01 Jan 2021 00:00:00 GMT", 0)]
    + [(invalid, 0) for invalid in ("", "-5", "soon", "nan", "²", "Fri, 99 Jan 2021 00:00:00 GMT")],
)
def test_retry_after_is_parsed_and_capped(value, expected):
    assert parse_retry_after(value) == expected


def test_retry_after_may_be_a_date():
    date = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert parse_retry_after(date) == pytest.approx(3600, abs=60)


def test_retries_have_jitter_and_only_overload_throttles():
    delays = {compute_backoff(2, None).retry_seconds for _ in range(20)}
    assert len(delays) == 20
    assert 60 <= min(delays) <= max(delays) <= 72
    statuses = (400, 429, 500, 502, 503, 504)
    throttles = [compute_backoff(1, httpx.Response(status)).throttle_seconds for status in statuses]
    assert throttles == [0, 5, 0, 5, 5, 5]


def test_trickled_headers_time_out(monkeypatch):
    monkeypatch.setattr(targets, "TIMEOUT_SECONDS", 0.5)

    def trickle_headers():
        with listener.accept()[0] as connection, suppress(OSError):
            connection.sendall(b"HTTP/1.1 200 OK\r\n")
            for _ in range(200):
                connection.sendall(b"X-Padding: 1\r\n")
                time.sleep(0.05)
            connection.sendall(b"\r\n")

    with socket.create_server((LISTED_ADDRESS, 0)) as listener:
        threading.Thread(target=trickle_headers, daemon=True).start()
        url = f"http://{LISTED_ADDRESS}:{listener.getsockname()[1]}"
        with pytest.raises(Unreachable, match="No answer within"):
            post(url, "{}", {}, [ip_network(LISTED_ADDRESS)])


def test_both_secrets_verify_until_the_overlap_ends(api, server):
    with receiver() as (url, requests), webhook(api, url, "vacancy.created") as (hook, _):
        path = f"/webhooks/{hook['id']}/rotate-secret"

        def find_valid_secrets(*secrets):
            requests.clear()
            api.vacancy()
            [(body, headers)] = eventually(lambda: requests)
            valid_secrets = []
            for secret in secrets:
                with suppress(WebhookVerificationError):
                    Webhook(secret).verify(body, headers)
                    valid_secrets.append(secret)
            return valid_secrets

        idempotency_key = {"Idempotency-Key": hook["id"]}
        first, second = hook["secret"], api.post(path, headers=idempotency_key).json()["secret"]
        assert api.post(path, headers=idempotency_key).status_code == 410
        assert find_valid_secrets(first, second) == [first, second]
        with server.database() as database:
            database.execute("UPDATE webhooks SET previous_secret_expires_at = now()")
        assert find_valid_secrets(first, second) == [second]
        third = api.post(path, json={"overlap_hours": 0}).json()["secret"]
        assert find_valid_secrets(second, third) == [third]

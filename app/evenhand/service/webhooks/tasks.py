"""Follows the event log for each webhook, and delivers what it finds.

The table of deliveries is the queue, and one job at a time works through a webhook's. So a
receiver that hangs holds up no other, and a large import adds nothing to the queue of CVs.
"""

import time
from datetime import timedelta
from http import HTTPStatus
from uuid import UUID

from procrastinate import JobContext
from sqlalchemy import ColumnElement, func, insert, literal, select, text, update
from sqlalchemy.orm import Session

from evenhand.service.database.base import now
from evenhand.service.events.service import record
from evenhand.service.events.tables import Event
from evenhand.service.queue import ERRANDS, enqueue, runtime_of, task
from evenhand.service.runtime import Runtime
from evenhand.service.webhooks.backoff import MAX_ATTEMPTS, compute_backoff
from evenhand.service.webhooks.signing import build_signed_request
from evenhand.service.webhooks.tables import Delivery, Webhook
from evenhand.service.webhooks.targets import Unreachable, post

# A job ends after this long, so that other errands get a turn and its worker can stop.
TURN_SECONDS = 10

_HAS_JOB = text("""
    SELECT 1 FROM procrastinate_jobs
    WHERE queue_name = :queue AND lock = :lock AND status IN ('todo', 'doing')
""").bindparams(queue=ERRANDS)


def dispatch(runtime: Runtime) -> None:
    """Turns new events into deliveries, and starts a job for each webhook that has some due."""
    with runtime.transaction() as session:
        due = select(Delivery.id).where(Delivery.webhook_id == Webhook.id, _due()).exists()
        hooks = select(Webhook, due).where((Webhook.last_event_id < Event.latest()) | due)
        hooks = hooks.where(_is_accepting())
        locked = hooks.with_for_update(key_share=True, skip_locked=True, of=Webhook)
        for hook, was_due in session.execute(locked).all():
            lock = f"webhook {hook.id}"
            if (_catch_up(session, hook) or was_due) and not session.scalar(
                _HAS_JOB, {"lock": lock}
            ):
                enqueue(session, deliver, lock=lock, webhook_id=str(hook.id))


def _due() -> ColumnElement[bool]:
    return (Delivery.status == "pending") & (Delivery.due_at <= now())


def _is_accepting() -> ColumnElement[bool]:
    is_unthrottled = Webhook.throttled_until.is_(None) | (Webhook.throttled_until <= now())
    return Webhook.disabled_at.is_(None) & is_unthrottled


def _catch_up(session: Session, hook: Webhook) -> bool:
    """Whether any of the new events is one that it wants."""
    latest = session.scalars(select(Event.latest())).one()
    unseen = select(literal(hook.id), Event.id, literal(1), literal(now())).order_by(Event.id)
    unseen = unseen.where(Event.id > hook.last_event_id, Event.id <= latest)
    if hook.types:
        unseen = unseen.where(Event.type.in_(hook.types))
    added = insert(Delivery).from_select(["webhook_id", "event_id", "attempt", "due_at"], unseen)
    hook.last_event_id = latest
    return bool(
        session.scalar(select(func.count()).select_from(added.returning(Delivery.id).cte()))
    )


def schedule(
    session: Session, webhook_id: UUID, event_id: int, attempt: int = 1, delay_seconds: float = 0
) -> Delivery:
    due_at = now() + timedelta(seconds=delay_seconds)
    delivery = Delivery(webhook_id=webhook_id, event_id=event_id, attempt=attempt, due_at=due_at)
    session.add(delivery)
    session.flush()
    return delivery


@task("deliver", ERRANDS)
def deliver(context: JobContext, webhook_id: str) -> None:
    runtime, end_of_turn = runtime_of(context), time.monotonic() + TURN_SECONDS
    oldest = select(Delivery, Webhook, Event).select_from(Delivery).join(Webhook).join(Event)
    oldest = oldest.where(Delivery.webhook_id == UUID(webhook_id))
    oldest = oldest.order_by(Delivery.due_at, Delivery.id).limit(1)
    while time.monotonic() < end_of_turn:
        with runtime.transaction() as session:
            found = session.execute(oldest.where(_due(), _is_accepting())).first()
        if found is None:
            return
        _attempt(runtime, *found)


def _attempt(runtime: Runtime, delivery: Delivery, hook: Webhook, event: Event) -> None:
    body, headers = build_signed_request(hook, event)
    try:
        response = post(hook.url, body, headers, runtime.settings.webhook_networks)
        detail = f"Answered {response.status_code}."
    except Unreachable as error:
        response, detail = None, str(error)
    status = "delivered" if response and response.is_success else "failed"
    with runtime.transaction() as session:
        # Before the delivery's row, in the order of a deletion of the webhook.
        locked_hook = session.get(Webhook, hook.id, with_for_update={"key_share": True})
        settle = update(Delivery).filter_by(id=delivery.id, status="pending")
        settled = session.scalar(settle.values(status=status, detail=detail).returning(Delivery.id))
        if not (locked_hook and settled) or status == "delivered":
            return
        backoff = compute_backoff(delivery.attempt, response)
        if delivery.attempt < MAX_ATTEMPTS:
            schedule(session, hook.id, event.id, delivery.attempt + 1, backoff.retry_seconds)
        if response and response.status_code == HTTPStatus.GONE:
            locked_hook.disabled_at = now()
            record(session, "webhook.disabled", id=hook.id)
        elif backoff.throttle_seconds:
            locked_hook.throttled_until = now() + timedelta(seconds=backoff.throttle_seconds)

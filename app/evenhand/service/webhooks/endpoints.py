from datetime import timedelta
from uuid import UUID

import httpx
from fastapi import APIRouter
from sqlalchemy import select

from evenhand.service.database.base import now
from evenhand.service.dependencies import AppRuntime
from evenhand.service.events.service import record
from evenhand.service.events.tables import Event
from evenhand.service.keys.access import Admin
from evenhand.service.paging import Page, PagingParameters
from evenhand.service.problems import Problem, find
from evenhand.service.webhooks.schemas import (
    DeliveryRead,
    DeliveryStatus,
    Resend,
    SecretRotation,
    WebhookCreate,
    WebhookCreated,
    WebhookRead,
)
from evenhand.service.webhooks.signing import generate_secret
from evenhand.service.webhooks.tables import Delivery, Webhook
from evenhand.service.webhooks.targets import Unreachable, resolve
from evenhand.service.webhooks.tasks import schedule

router = APIRouter(tags=["Webhooks"])


@router.post("/webhooks", status_code=201, summary="Have events sent to a URL")
def add_webhook(runtime: AppRuntime, key: Admin, body: WebhookCreate) -> WebhookCreated:
    """From now on. Each holds ids only, and is signed as Standard Webhooks specifies.

    Put your own address in place of the example's.
    """
    try:
        resolve(httpx.URL(str(body.url)), runtime.settings.webhook_networks)
    except (Unreachable, httpx.InvalidURL) as error:
        raise Problem(422, str(error)) from None
    secret = generate_secret()
    with runtime.transaction() as session:
        hook = Webhook(
            url=str(body.url), secret=secret, types=body.types, last_event_id=Event.latest()
        )
        session.add(hook)
        session.flush()
        record(session, "webhook.created", key_id=key.id, id=hook.id)
        return WebhookCreated.model_validate(hook)


@router.get("/webhooks", summary="List webhooks")
def list_webhooks(runtime: AppRuntime, _: Admin, paging: PagingParameters) -> Page[WebhookRead]:
    with runtime.transaction() as session:
        order = (Webhook.created_at, Webhook.id)
        return paging.page(session, select(Webhook), WebhookRead.model_validate, *order)


@router.delete("/webhooks/{id}", status_code=204, summary="Stop a webhook")
def delete_webhook(runtime: AppRuntime, key: Admin, id: UUID) -> None:
    with runtime.transaction() as session:
        session.delete(find(session, Webhook, id, with_for_update=True))
        record(session, "webhook.deleted", key_id=key.id, id=id)


@router.post("/webhooks/{id}/enable", summary="Enable a webhook that answered 410")
def enable_webhook(runtime: AppRuntime, key: Admin, id: UUID) -> WebhookRead:
    """The events that it missed are sent now. This also ends any throttling."""
    with runtime.transaction() as session:
        hook = find(session, Webhook, id, with_for_update={"key_share": True})
        if hook.disabled_at:
            record(session, "webhook.enabled", key_id=key.id, id=id)
        hook.disabled_at = hook.throttled_until = None
        return WebhookRead.model_validate(hook)


@router.post("/webhooks/{id}/rotate-secret", summary="Replace a webhook's secret")
def rotate_webhook_secret(
    runtime: AppRuntime, key: Admin, id: UUID, body: SecretRotation | None = None
) -> WebhookCreated:
    """During the overlap each request has two signatures, so either secret verifies it."""
    overlap = timedelta(hours=(body or SecretRotation()).overlap_hours)
    with runtime.transaction() as session:
        hook = find(session, Webhook, id, with_for_update={"key_share": True})
        hook.previous_secret = hook.secret if overlap else None
        hook.previous_secret_expires_at = now() + overlap if overlap else None
        hook.secret = generate_secret()
        record(session, "webhook.secret_rotated", key_id=key.id, id=id)
        return WebhookCreated.model_validate(hook)


@router.get("/webhooks/{id}/deliveries", summary="Read a webhook's delivery log")
def list_deliveries(
    runtime: AppRuntime,
    _: Admin,
    id: UUID,
    paging: PagingParameters,
    status: DeliveryStatus | None = None,
) -> Page[DeliveryRead]:
    """One item for each attempt, oldest first."""
    query = select(Delivery).filter_by(webhook_id=id)
    if status:
        query = query.filter_by(status=status)
    with runtime.transaction() as session:
        find(session, Webhook, id)
        return paging.page(session, query, DeliveryRead.model_validate, Delivery.id)


@router.post("/webhooks/{id}/deliveries", status_code=202, summary="Send an event again")
def replay_event(runtime: AppRuntime, _: Admin, id: UUID, body: Resend) -> DeliveryRead:
    with runtime.transaction() as session:
        hook = find(session, Webhook, id, with_for_update={"read": True, "key_share": True})
        if hook.disabled_at:
            raise Problem(409, "This webhook is disabled. Call `POST /webhooks/{id}/enable` first.")
        event = find(session, Event, body.event_id)
        return DeliveryRead.model_validate(schedule(session, hook.id, event.id))

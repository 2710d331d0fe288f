"""Secrets and signatures, as Standard Webhooks specifies."""

import base64
import hmac
import secrets

from pydantic_core import to_json

from evenhand.service.database.base import now
from evenhand.service.events.tables import Event
from evenhand.service.webhooks.tables import Webhook

SECRET_PREFIX = "whsec_"


def generate_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def build_signed_request(hook: Webhook, event: Event) -> tuple[str, dict[str, str]]:
    """The body and the headers, with a signature for each secret that is valid."""
    data = {"event_id": event.id, "candidate_id": event.candidate_id, **event.data}
    body = to_json({"type": event.type, "timestamp": event.created_at, "data": data}).decode()
    # The same for every attempt, so that receivers can drop repeats.
    message_id, timestamp = f"evt_{event.id}", str(int(now().timestamp()))
    valid_secrets, expires_at = [hook.secret], hook.previous_secret_expires_at
    if hook.previous_secret and expires_at and now() < expires_at:
        valid_secrets.append(hook.previous_secret)
    message = f"{message_id}.{timestamp}.{body}"
    return body, {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(_sign_message(secret, message) for secret in valid_secrets),
    }


def _sign_message(secret: str, message: str) -> str:
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    return f"v1,{base64.b64encode(hmac.digest(key, message.encode(), 'sha256')).decode()}"

"""Trades a key for a cookie, and the cookie for the key again."""

import hashlib
import secrets
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from evenhand.service.database.base import now
from evenhand.service.keys.service import authenticate, valid_keys
from evenhand.service.keys.tables import Key
from evenhand.service.pages.tables import SignIn

COOKIE = "evenhand"
LIFETIME = timedelta(hours=12)
Notice = dict[str, Any]


@dataclass(frozen=True)
class Stay:
    key: Key
    notice: Notice | None
    cookie: str = field(repr=False)
    secret: str = field(repr=False)

    @property
    def csrf(self) -> str:
        return _derived(self.cookie, "csrf").hex()


def begin(session: Session, secret: str) -> str | None:
    """The cookie's value, if the key is valid."""
    key = authenticate(session, secret)
    if key is None:
        return None
    session.execute(delete(SignIn).where(SignIn.expires_at < now()))
    cookie = secrets.token_urlsafe(32)
    session.add(
        SignIn(
            cookie_digest=_derived(cookie, "row"),
            key_id=key.id,
            masked_key=_masked(secret.encode(), cookie),
            expires_at=now() + LIFETIME,
        )
    )
    return cookie


def resume(session: Session, cookie: str) -> Stay | None:
    row = session.get(SignIn, _derived(cookie, "row"))
    if row is None or row.expires_at < now():
        return None
    key = session.scalar(valid_keys().where(Key.id == row.key_id))
    if key is None:
        return None
    return Stay(key, row.notice, cookie, _masked(row.masked_key, cookie).decode())


def set_notice(session: Session, cookie: str, notice: Notice | None) -> None:
    row = update(SignIn).filter_by(cookie_digest=_derived(cookie, "row"))
    session.execute(row.values(notice=notice))


def end(session: Session, cookie: str) -> None:
    session.execute(delete(SignIn).filter_by(cookie_digest=_derived(cookie, "row")))


def _derived(cookie: str, purpose: str, length: int = 32) -> bytes:
    return hashlib.shake_256(f"{purpose} {cookie}".encode()).digest(length)


def _masked(data: bytes, cookie: str) -> bytes:
    """Its own inverse. Each cookie is random and masks one key, so no pad is used twice."""
    return bytes(a ^ b for a, b in zip(data, _derived(cookie, "pad", len(data)), strict=True))

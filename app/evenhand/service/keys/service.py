import hashlib
import secrets
from datetime import datetime
from uuid import UUID

from sqlalchemy import Select, bindparam, func, or_, select
from sqlalchemy.orm import Session

from evenhand.roles import Role
from evenhand.service.events.service import record
from evenhand.service.keys.tables import Key


def _digest(secret: str) -> bytes:
    # A key has 256 random bits, so a fast hash is enough.
    return hashlib.sha256(secret.encode()).digest()


def create_key(
    session: Session,
    role: Role,
    name: str,
    expires_at: datetime | None = None,
    created_by: UUID | None = None,
) -> tuple[Key, str]:
    """The secret is returned once, and cannot be recovered."""
    secret = f"eh_{secrets.token_urlsafe(32)}"
    key = Key(name=name, role=role, digest=_digest(secret), expires_at=expires_at)
    session.add(key)
    session.flush()
    record(session, "key.created", key_id=created_by, id=key.id, role=role)
    return key, secret


def valid_keys() -> Select[Key]:
    unexpired = or_(Key.expires_at.is_(None), Key.expires_at > func.now())
    return select(Key).where(Key.revoked_at.is_(None), unexpired)


_BY_DIGEST = valid_keys().where(Key.digest == bindparam("digest"))


def authenticate(session: Session, secret: str) -> Key | None:
    return session.scalar(_BY_DIGEST, {"digest": _digest(secret)})

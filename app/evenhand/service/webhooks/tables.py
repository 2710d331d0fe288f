from datetime import datetime
from uuid import UUID

from sqlalchemy import BigInteger, ForeignKey, Identity, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from evenhand.service.database.base import Base, Created, Id
from evenhand.service.events.tables import Event


class Webhook(Base):
    __tablename__ = "webhooks"

    id: Mapped[Id]
    url: Mapped[str]
    secret: Mapped[str]
    # Empty for every type.
    types: Mapped[list[str]]
    # Events up to this one have their deliveries.
    last_event_id: Mapped[int] = mapped_column(BigInteger)
    created_at: Mapped[Created]
    # Set when the receiver answers 410. Its events are kept until it is enabled again.
    disabled_at: Mapped[datetime | None]
    # No request is sent before this time, because the receiver is overloaded.
    throttled_until: Mapped[datetime | None]
    # After a rotation, requests carry this secret's signature too, until it expires.
    previous_secret: Mapped[str | None]
    previous_secret_expires_at: Mapped[datetime | None]


class Delivery(Base):
    """One attempt to send one event."""

    __tablename__ = "deliveries"
    __table_args__ = (
        Index(None, "webhook_id", "id"),
        Index(None, "webhook_id", "due_at", "id", postgresql_where=text("status = 'pending'")),
    )

    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    webhook_id: Mapped[UUID] = mapped_column(ForeignKey("webhooks.id", ondelete="CASCADE"))
    event_id: Mapped[int] = mapped_column(ForeignKey(Event.id))
    attempt: Mapped[int]
    status: Mapped[str] = mapped_column(default="pending")
    detail: Mapped[str | None]
    due_at: Mapped[datetime]

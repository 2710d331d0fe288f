from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from evenhand.service.database.base import Base
from evenhand.service.keys.tables import Key


class SignIn(Base):
    """One browser's stay. Neither this row nor the cookie gives the key without the other."""

    __tablename__ = "sign_ins"

    cookie_digest: Mapped[bytes] = mapped_column(primary_key=True)
    key_id: Mapped[UUID] = mapped_column(ForeignKey(Key.id, ondelete="CASCADE"))
    masked_key: Mapped[bytes]
    expires_at: Mapped[datetime]
    # What the next page tells the visitor about their last act.
    notice: Mapped[dict[str, Any] | None]

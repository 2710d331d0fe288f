from typing import Any
from uuid import UUID

from sqlalchemy import BigInteger, Identity, ScalarSelect, func, select
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from evenhand.service.database.base import Base, Created


class Event(Base):
    """Ids only, and no foreign keys: an event outlives what it is about."""

    __tablename__ = "events"

    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    type: Mapped[str]
    created_at: Mapped[Created]
    # None when Evenhand itself acted.
    key_id: Mapped[UUID | None]
    candidate_id: Mapped[UUID | None] = mapped_column(index=True)
    data: Mapped[dict[str, Any]]
    # Documents whose place in the search index changed.
    reindex: Mapped[list[int] | None] = mapped_column(ARRAY(BigInteger))

    @classmethod
    def latest(cls) -> ScalarSelect[int]:
        return select(func.coalesce(func.max(cls.id), 0)).scalar_subquery()

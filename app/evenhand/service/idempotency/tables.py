from uuid import UUID

from sqlalchemy import Index, Uuid
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from evenhand.service.database.base import Base, Created


class Replay(Base):
    __tablename__ = "replays"
    __table_args__ = (Index(None, "candidate_ids", postgresql_using="gin"),)

    # Of the API key and the header together. The header may hold personal data.
    digest: Mapped[bytes] = mapped_column(primary_key=True)
    fingerprint: Mapped[bytes]
    # None while the first request is running.
    status: Mapped[int | None]
    media_type: Mapped[str | None]
    # None if it held a secret, or was about someone who has been erased.
    body: Mapped[bytes | None]
    candidate_ids: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid), default=list)
    created_at: Mapped[Created]

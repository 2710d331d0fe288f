from datetime import datetime

from sqlalchemy import Index, text
from sqlalchemy.orm import Mapped, mapped_column

from evenhand.service.database.base import Base, Created
from evenhand.service.exports.tables import Synced


class Candidate(Synced, Base):
    """Everything about a person hangs from this row, and is deleted with it."""

    __tablename__ = "candidates"
    __table_args__ = (Index("candidates_demo_idx", "id", postgresql_where=text("demo")),)

    external_id: Mapped[str | None] = mapped_column(unique=True)
    demo: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Created]
    # A legal hold: while there is one, nothing erases this person.
    hold_reason: Mapped[str | None]
    held_at: Mapped[datetime | None]

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from evenhand.service.database.base import Base


class Retention(Base):
    """One row, or none: then nothing expires."""

    __tablename__ = "retention"

    only: Mapped[bool] = mapped_column(primary_key=True, default=True)
    days: Mapped[int]
    starts_at: Mapped[datetime]

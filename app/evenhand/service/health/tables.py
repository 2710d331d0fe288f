from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from evenhand.service.database.base import Base


class StageTime(Base):
    """Totals for /metrics. They are kept here because workers may be on other machines."""

    __tablename__ = "stage_times"

    stage: Mapped[str] = mapped_column(primary_key=True)
    count: Mapped[int] = mapped_column(BigInteger)
    seconds: Mapped[float]

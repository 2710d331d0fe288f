from datetime import datetime
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Mapped, column_property, declared_attr, mapped_column

from evenhand.service.database.base import Base, Id


class Change(Base):
    """When a vacancy, candidate, CV or application last changed.

    It has no foreign key and is written only as a transaction commits, so it waits for no row.
    """

    __tablename__ = "changes"

    id: Mapped[UUID] = mapped_column(primary_key=True)
    updated_at: Mapped[datetime] = mapped_column(index=True)


class Synced:
    """Gives a table `updated_at`, which has its new value once the change is committed."""

    id: Mapped[Id]

    @declared_attr
    @classmethod
    def updated_at(cls) -> Mapped[datetime | None]:
        stamp = select(Change.updated_at).where(Change.id == cls.id).correlate_except(Change)
        return column_property(stamp.scalar_subquery())

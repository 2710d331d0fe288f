from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from evenhand.service.database.base import Base, Created, Id


class Key(Base):
    __tablename__ = "keys"

    id: Mapped[Id]
    name: Mapped[str]
    role: Mapped[str]
    digest: Mapped[bytes] = mapped_column(unique=True)
    created_at: Mapped[Created]
    expires_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]

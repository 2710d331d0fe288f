from uuid import UUID

from sqlalchemy import BigInteger, ForeignKey, Identity, func, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from evenhand.pipeline.classify.model import Card
from evenhand.service.database.base import Base, Created, Id, Stored
from evenhand.training.options import Options

# Stands for the model that came with this release. Its row holds no weights.
SHIPPED_ID = UUID(int=0)


class Model(Base):
    __tablename__ = "models"

    id: Mapped[Id]
    # `queued`, `training`, `ready` or `failed`.
    status: Mapped[str] = mapped_column(default="queued")
    progress: Mapped[float] = mapped_column(default=0)
    # The stage that training is at, or why it failed.
    detail: Mapped[str | None]
    # `shipped`, `file` or `history`.
    source: Mapped[str]
    options: Mapped[Options | None] = mapped_column(Stored(Options))
    # The CVs that were sent, kept only until training ends.
    upload: Mapped[bytes | None] = mapped_column(deferred=True)
    version: Mapped[str | None]
    card: Mapped[Card | None] = mapped_column(Stored(Card))
    weights: Mapped[bytes | None] = mapped_column(deferred=True)
    # Only if it was fine-tuned.
    encoder: Mapped[bytes | None] = mapped_column(deferred=True)
    # The model that was refitted from this one when its encoder was replaced.
    successor_id: Mapped[UUID | None] = mapped_column(ForeignKey("models.id"))
    created_at: Mapped[Created]


class Activation(Base):
    """The log of who changed the model, and why. The latest that is `done` is in force."""

    __tablename__ = "activations"

    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    model_id: Mapped[UUID] = mapped_column(ForeignKey(Model.id))
    version: Mapped[str]
    # `waiting` while the pool is embedded with a new encoder; then `done`, `cancelled` or `failed`.
    status: Mapped[str]
    rollback: Mapped[bool]
    # What rolling this back returns to; None is the state before any activation.
    previous_id: Mapped[int | None] = mapped_column(ForeignKey("activations.id"))
    less_fair: Mapped[list[str]]
    override: Mapped[str | None]
    # None from the command line.
    key_id: Mapped[UUID | None]
    created_at: Mapped[Created]


class Correction(Base):
    """A CV's domains as a person judged them, the main one first."""

    __tablename__ = "corrections"

    document_id: Mapped[int] = mapped_column(
        ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True
    )
    domains: Mapped[list[str]]
    key_id: Mapped[UUID]
    created_at: Mapped[Created]


IN_FORCE = select(Activation).where(Activation.status == "done").order_by(Activation.id.desc())
ACTIVE_ID = func.coalesce(
    IN_FORCE.with_only_columns(Activation.model_id).limit(1).scalar_subquery(), SHIPPED_ID
)


def active_id(session: Session) -> UUID:
    return session.scalars(select(ACTIVE_ID)).one()

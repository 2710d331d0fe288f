from datetime import datetime
from uuid import UUID

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from evenhand.service.cvs.tables import Cv
from evenhand.service.database.base import Base, Created, Id, Stored
from evenhand.service.screenings.schemas import DecisionCreate
from evenhand.service.vacancies.tables import Vacancy


class Batch(Base):
    """One bulk upload."""

    __tablename__ = "batches"

    id: Mapped[Id]
    vacancy_id: Mapped[UUID | None] = mapped_column(ForeignKey(Vacancy.id))
    created_at: Mapped[Created]


class BatchFile(Base):
    __tablename__ = "batch_files"

    id: Mapped[Id]
    batch_id: Mapped[UUID] = mapped_column(ForeignKey(Batch.id, ondelete="CASCADE"), index=True)
    cv_id: Mapped[UUID] = mapped_column(ForeignKey(Cv.id, ondelete="CASCADE"), index=True)
    # As it was called in this upload: the same file may have come under another name before.
    filename: Mapped[str | None]


class WaitingDecision(Base):
    """A row of a decisions file whose application has not arrived yet."""

    __tablename__ = "waiting_decisions"

    id: Mapped[Id]
    application_external_id: Mapped[str | None] = mapped_column(index=True)
    candidate_external_id: Mapped[str | None] = mapped_column(index=True)
    # The vacancy's external id, or ours.
    vacancy: Mapped[str | None]
    decision: Mapped[DecisionCreate] = mapped_column(Stored(DecisionCreate))
    applied_at: Mapped[datetime | None]
    key_id: Mapped[UUID]
    created_at: Mapped[Created]

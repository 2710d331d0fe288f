from datetime import datetime
from typing import TYPE_CHECKING
from uuid import UUID

from sqlalchemy import (
    BigInteger,
    Computed,
    ForeignKey,
    ForeignKeyConstraint,
    Identity,
    Index,
    UniqueConstraint,
    func,
    text,
)
from sqlalchemy.orm import Mapped, column_property, mapped_column, relationship

from evenhand.pipeline.analysis import Versions
from evenhand.pipeline.match import Match
from evenhand.service.candidates.tables import Candidate
from evenhand.service.cvs.tables import Document
from evenhand.service.database.base import Base, Created, Id, Stored
from evenhand.service.exports.tables import Synced
from evenhand.service.vacancies.tables import Vacancy


class Score(Base):
    """One document against one version of a vacancy. Rescoring adds a row and changes none."""

    __tablename__ = "scores"
    __table_args__ = (
        UniqueConstraint(
            "document_id", "vacancy_id", "vacancy_version", "versions", name="scores_inputs_key"
        ),
        ForeignKeyConstraint(
            ["vacancy_id", "vacancy_version"],
            ["vacancy_versions.vacancy_id", "vacancy_versions.version"],
        ),
    )

    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"))
    vacancy_id: Mapped[UUID]
    vacancy_version: Mapped[int]
    versions: Mapped[Versions] = mapped_column(Stored(Versions))
    # None when matching failed, and a person must judge.
    value: Mapped[float | None]
    match: Mapped[Match | None] = mapped_column(Stored(Match))
    # The review reason when `value` is None. None means `processing_failed`.
    reason: Mapped[str | None]
    recommended: Mapped[bool | None]
    meets_essentials: Mapped[bool | None]
    # As assigned at the time, for audits.
    domains: Mapped[list[str]]
    created_at: Mapped[Created]


class Application(Synced, Base):
    """A candidate's place in a vacancy's ranking: what the API calls a screening."""

    __tablename__ = "applications"
    __table_args__ = (
        UniqueConstraint("candidate_id", "vacancy_id"),
        Index(None, "vacancy_id", "position", "id"),
        Index(None, "vacancy_id", "score_versions", postgresql_where=text("value IS NOT NULL")),
        Index(None, "candidate_id", postgresql_where=text("manual_review_at IS NOT NULL")),
    )

    external_id: Mapped[str | None] = mapped_column(unique=True)
    candidate_id: Mapped[UUID] = mapped_column(ForeignKey(Candidate.id, ondelete="CASCADE"))
    vacancy_id: Mapped[UUID] = mapped_column(ForeignKey(Vacancy.id))
    cv_id: Mapped[UUID] = mapped_column(ForeignKey("cvs.id", ondelete="CASCADE"), index=True)
    document_id: Mapped[int] = mapped_column(
        ForeignKey("documents.id", ondelete="CASCADE"), index=True
    )
    applied_at: Mapped[Created]
    created_at: Mapped[Created]
    sent_as_history: Mapped[bool] = mapped_column(default=False)
    # Since when the candidate has asked not to be scored.
    manual_review_at: Mapped[datetime | None]
    # The score in force, and a copy of its value for the ranking's index.
    score_id: Mapped[int | None] = mapped_column(
        ForeignKey("scores.id", ondelete="CASCADE"), index=True
    )
    value: Mapped[float | None]
    # That score's vacancy version and `Versions.key`. Ignore it while `score_id` is None.
    score_versions: Mapped[str | None]
    # Ascending order puts the best first and the unscored last.
    position: Mapped[float] = mapped_column(Computed("coalesce(-value, 1)", persisted=True))
    # Of the latest decision that stands.
    outcome: Mapped[str | None]
    decided_at: Mapped[datetime | None]

    document: Mapped[Document] = relationship()
    score: Mapped[Score | None] = relationship()

    if TYPE_CHECKING:
        imported: Mapped[bool]


# To the second, as clients give their times.
_RECEIVED = func.date_trunc("second", Application.created_at)
# History: Evenhand's score played no part in it, so audits must not say that it did.
Application.imported = column_property(
    Application.sent_as_history | func.coalesce(Application.decided_at < _RECEIVED, False)
)


class Decision(Base):
    __tablename__ = "decisions"

    id: Mapped[Id]
    application_id: Mapped[UUID] = mapped_column(
        ForeignKey("applications.id", ondelete="CASCADE"), index=True
    )
    outcome: Mapped[str]
    reason: Mapped[str | None]
    stage: Mapped[str | None]
    decided_at: Mapped[datetime]
    decided_by: Mapped[str]
    undone_at: Mapped[datetime | None]
    undone_by: Mapped[str | None]
    # The score that was in force at `decided_at`, if there was one.
    score_id: Mapped[int | None] = mapped_column(
        ForeignKey("scores.id", ondelete="CASCADE"), index=True
    )
    created_at: Mapped[Created]

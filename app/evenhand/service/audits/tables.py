from datetime import datetime
from uuid import UUID

from sqlalchemy import ForeignKey, Index, false, text
from sqlalchemy.orm import Mapped, mapped_column

from evenhand.audit.applicant import Applicant
from evenhand.audit.counterfactuals import Trial
from evenhand.audit.report import Context, Report
from evenhand.service.audits.schemas import Options, Scope
from evenhand.service.candidates.tables import Candidate
from evenhand.service.cvs.tables import Document
from evenhand.service.database.base import Base, Created, Id, Stored


class Schedule(Base):
    __tablename__ = "audit_schedules"

    id: Mapped[Id]
    options: Mapped[Options] = mapped_column(Stored(Options))
    every_days: Mapped[int]
    period_days: Mapped[int]
    next_run_at: Mapped[datetime]
    created_at: Mapped[Created]


class Audit(Base):
    __tablename__ = "audits"

    id: Mapped[Id]
    status: Mapped[str] = mapped_column(default="pending")
    scope: Mapped[Scope] = mapped_column(Stored(Scope))
    # No foreign key: an audit stays as it is when its schedule is deleted.
    schedule_id: Mapped[UUID | None] = mapped_column(index=True)
    # Nothing below changes once the audit is done.
    context: Mapped[Context | None] = mapped_column(Stored(Context))
    report: Mapped[Report | None] = mapped_column(Stored(Report), deferred=True)
    headline: Mapped[str | None]
    adverse_findings: Mapped[int | None]
    # See `disclosure.is_too_small`. A report stored by release 0.1.0 still has its figures.
    too_small: Mapped[bool] = mapped_column(default=False, server_default=false())
    created_at: Mapped[Created]


class AuditRow(Base):
    """Kept apart from the figures, so that erasing a candidate takes the row and leaves them."""

    __tablename__ = "audit_rows"
    __table_args__ = (
        Index(None, "audit_id", "vacancy_id", postgresql_where=text("to_replay OR to_rewrite")),
    )

    id: Mapped[Id]
    audit_id: Mapped[UUID] = mapped_column(ForeignKey("audits.id", ondelete="CASCADE"), index=True)
    candidate_id: Mapped[UUID] = mapped_column(
        ForeignKey(Candidate.id, ondelete="CASCADE"), index=True
    )
    applicant: Mapped[Applicant] = mapped_column(Stored(Applicant))
    trial: Mapped[Trial | None] = mapped_column(Stored(Trial))

    # The work that is left for this row, and the CV and vacancy as they stood when the audit began.
    to_replay: Mapped[bool]
    to_rewrite: Mapped[bool]
    document_id: Mapped[int | None] = mapped_column(
        ForeignKey(Document.id, ondelete="SET NULL"), index=True
    )
    vacancy_id: Mapped[UUID]
    vacancy_version: Mapped[int]

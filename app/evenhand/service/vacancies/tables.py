from datetime import datetime
from uuid import UUID

from sqlalchemy import ColumnElement, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from evenhand.pipeline.vacancy import Advert
from evenhand.service.database.base import Base, Created, Stored
from evenhand.service.exports.tables import Synced


class Vacancy(Synced, Base):
    __tablename__ = "vacancies"

    external_id: Mapped[str | None] = mapped_column(unique=True)
    demo: Mapped[bool] = mapped_column(default=False)
    # The version that new scores are made with.
    version: Mapped[int]
    created_at: Mapped[Created]
    closed_at: Mapped[datetime | None]
    # The pipeline version that parsed the requirements, and its output before any edit. Either
    # may be unknown for a vacancy of release 0.1.0.
    pipeline: Mapped[str | None]
    parsed_advert: Mapped[Advert | None] = mapped_column(Stored(Advert), deferred=True)


def needs_reparsing(pipeline_version: str) -> ColumnElement[bool]:
    """SQL condition: the vacancy is open, and `pipeline_version` did not parse it."""
    return Vacancy.closed_at.is_(None) & Vacancy.pipeline.is_distinct_from(pipeline_version)


class VacancyVersion(Base):
    """Never changed, so that an old result can always be explained."""

    __tablename__ = "vacancy_versions"

    vacancy_id: Mapped[UUID] = mapped_column(
        ForeignKey("vacancies.id", ondelete="CASCADE"), primary_key=True
    )
    version: Mapped[int] = mapped_column(primary_key=True)
    advert: Mapped[Advert] = mapped_column(Stored(Advert))
    cutoff: Mapped[float]
    created_at: Mapped[Created]

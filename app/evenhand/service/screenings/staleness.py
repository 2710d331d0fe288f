"""SQL conditions that compare an application's current score with the current versions."""

from uuid import UUID

from sqlalchemy import ColumnElement, Text, cast, func, select
from sqlalchemy.orm import Session

from evenhand.pipeline.analysis import Versions
from evenhand.service.screenings.tables import Application
from evenhand.service.vacancies.tables import Vacancy


def format_score_versions(vacancy_version: int, versions: Versions) -> str:
    """Return the value of `Application.score_versions` for a score."""
    return f"{vacancy_version} {versions.key}"


def has_stale_score(versions: Versions) -> ColumnElement[bool]:
    """The score must be replaced. Needs a join to Vacancy.

    A closed vacancy keeps its scores when `versions` change; only an edit replaces them.
    """
    prefix = cast(Vacancy.version, Text) + " "
    is_edited = ~func.starts_with(Application.score_versions, prefix)
    differs = Application.score_versions != prefix + versions.key
    return Application.score_id.is_not(None) & (is_edited | (Vacancy.closed_at.is_(None) & differs))


def has_mixed_versions(session: Session, vacancy_id: UUID) -> bool:
    """Whether the vacancy's ranking compares scores that different versions made."""
    query = select(func.min(Application.score_versions) != func.max(Application.score_versions))
    ranked = query.where(Application.vacancy_id == vacancy_id, Application.value.is_not(None))
    return bool(session.scalar(ranked))

"""Reads the repository as it stood at a version."""

from functools import partial

from sqlalchemy import Engine, ScalarSelect, Text, any_, func, literal, select
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Session

from evenhand.pipeline.skills import Repository
from evenhand.pipeline.skills.repository import fold
from evenhand.service.skills.tables import SkillEntry, SkillVector, SkillVersion

# The version that screening uses. 0 is the starter.
CURRENT_VERSION: ScalarSelect[int] = (
    select(func.coalesce(func.max(SkillVersion.number), 0))
    .where(SkillVersion.ready)
    .scalar_subquery()
)


def current_version(session: Session) -> int:
    return session.scalars(select(CURRENT_VERSION)).one()


def latest_version(session: Session) -> int:
    """The version that the next change builds on. Its vectors may not be ready yet."""
    return session.scalar(select(func.max(SkillVersion.number))) or 0


def load_repository(session: Session, version: int) -> Repository:
    if not version:
        return Repository.starter()
    # Only changes are stored, so a newer release's starter shows through wherever there is none.
    changes = session.execute(
        select(SkillEntry.key, SkillEntry.skill)
        .where(SkillEntry.number <= version)
        .distinct(SkillEntry.key)
        .order_by(SkillEntry.key, SkillEntry.number.desc())
    )
    entries = {fold(skill.name): skill for skill in Repository.starter()} | dict(changes.all())
    stored = partial(_stored_vectors, session.get_bind().engine)
    return Repository(filter(None, entries.values()), stored)


def _stored_vectors(engine: Engine, encoder: str, labels: list[str]) -> dict[str, bytes]:
    query = select(SkillVector.label, SkillVector.vector).where(
        SkillVector.encoder == encoder, SkillVector.label == any_(literal(labels, ARRAY(Text)))
    )
    with engine.connect() as connection:
        return {label: vector for label, vector in connection.execute(query) if vector}

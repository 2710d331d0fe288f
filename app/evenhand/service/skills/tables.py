from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from evenhand.pipeline.skills import Skill
from evenhand.service.database.base import Base, Created, Stored


class SkillVersion(Base):
    """One change. Version 0 is the starter alone, and has no row."""

    __tablename__ = "skill_versions"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    # The digest of the whole repository after the change, as results quote it.
    version: Mapped[str]
    action: Mapped[str]
    added: Mapped[int]
    changed: Mapped[int]
    deleted: Mapped[int]
    skills: Mapped[int]
    # False until its vectors are stored. Screening keeps to the last version that is ready.
    ready: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Created]


class SkillEntry(Base):
    """What a version made of one skill. Rows are only added, so every version can be rebuilt."""

    __tablename__ = "skill_entries"

    number: Mapped[int] = mapped_column(ForeignKey(SkillVersion.number), primary_key=True)
    # The name in small letters.
    key: Mapped[str] = mapped_column(primary_key=True)
    # None deletes the skill.
    skill: Mapped[Skill | None] = mapped_column(Stored(Skill))


class SkillVector(Base):
    """A label that the starter lacks, encoded once for all processes and machines."""

    __tablename__ = "skill_vectors"
    __table_args__ = (
        Index("skill_vectors_waiting_idx", "encoder", postgresql_where=text("vector IS NULL")),
    )

    encoder: Mapped[str] = mapped_column(primary_key=True)
    label: Mapped[str] = mapped_column(primary_key=True)
    vector: Mapped[bytes | None]

"""Encodes the labels that a change brings, once for all processes."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, Text, func, literal, select, update
from sqlalchemy.dialects.postgresql import ARRAY, insert
from sqlalchemy.orm import Session

from evenhand.pipeline.embed import Encoder, pack
from evenhand.pipeline.skills import Repository, Skill
from evenhand.pipeline.skills.meaning import texts_of
from evenhand.service.skills.tables import SkillVector

# About a second of one core.
BATCH = 500


def want_vectors(session: Session, encoder: Encoder, skills: Iterable[Skill]) -> None:
    labels = {text for skill in skills for text in texts_of(skill)}
    labels -= {text for skill in Repository.starter() for text in texts_of(skill)}
    rows = select(literal(encoder.version), func.unnest(literal(sorted(labels), ARRAY(Text))))
    session.execute(
        insert(SkillVector).from_select(["encoder", "label"], rows).on_conflict_do_nothing()
    )


def _unencoded(encoder: Encoder) -> ColumnElement[bool]:
    return (SkillVector.encoder == encoder.version) & SkillVector.vector.is_(None)


def waiting(session: Session, encoder: Encoder) -> int:
    return session.scalar(select(func.count()).where(_unencoded(encoder))) or 0


def encode_batch(session: Session, encoder: Encoder) -> int:
    """How many labels it encoded. Those that another process is encoding are waited for."""
    batch = select(SkillVector.label).where(_unencoded(encoder)).order_by(SkillVector.label)
    labels = session.scalars(batch.limit(BATCH).with_for_update()).all()
    rows = [
        {"encoder": encoder.version, "label": label, "vector": pack(vector)}
        for label, vector in zip(labels, encoder.encode(labels), strict=True)
    ]
    if rows:
        session.execute(update(SkillVector), rows)
    return len(rows)

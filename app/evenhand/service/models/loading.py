"""Builds an assessor from the versions that Postgres holds."""

from typing import NamedTuple
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.pipeline.classify import DomainModel
from evenhand.pipeline.embed import Encoder
from evenhand.pipeline.model_cache import load_tagger, prepared, unpacked
from evenhand.pipeline.run import Assessor, get_pipeline_version
from evenhand.pipeline.skills import SkillLinker
from evenhand.service.models.tables import ACTIVE_ID, SHIPPED_ID, Model
from evenhand.service.skills.store import CURRENT_VERSION, load_repository
from evenhand.settings import Settings

_STAMP = select(ACTIVE_ID, CURRENT_VERSION)


class Stamp(NamedTuple):
    model: UUID
    skills: int


def current_stamp(session: Session) -> Stamp:
    return Stamp(*session.connection().execute(_STAMP).one())


def load_model(session: Session, model_id: UUID) -> DomainModel:
    if model_id == SHIPPED_ID:
        return DomainModel.shipped()
    return DomainModel.from_bytes(session.get_one(Model, model_id).weights or b"")


class StoredAssessor(Assessor):
    def __init__(
        self, session: Session, settings: Settings, stamp: Stamp, old: StoredAssessor | None
    ) -> None:
        """Whatever `old` has in common with it is not loaded again."""
        model = load_model(session, stamp.model)
        if old and old.encoder.version == model.encoder_version:
            encoder = old.encoder
        elif (row := session.get(Model, stamp.model)) and row.encoder:
            encoder = Encoder(unpacked(row.encoder, settings))
        else:
            encoder = Encoder(prepared("encoder", settings))
        if old and old.encoder is encoder and old.stamp.skills == stamp.skills:
            linker = old.linker
        else:
            repository = load_repository(session, stamp.skills)
            linker = SkillLinker(repository, encoder, settings.cache_dir)
        super().__init__(
            encoder, linker, model, get_pipeline_version(settings), load_tagger(settings)
        )
        self.stamp: Stamp = stamp

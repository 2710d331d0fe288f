"""Stored models and their cards."""

from datetime import UTC, datetime
from uuid import UUID

from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from evenhand.pipeline.classify import DomainModel
from evenhand.pipeline.classify.model import Card
from evenhand.service.events.service import record
from evenhand.service.models.schemas import ModelCard
from evenhand.service.models.tables import SHIPPED_ID, Model, active_id
from evenhand.service.problems import Problem
from evenhand.service.skills.store import current_version, load_repository
from evenhand.settings import Settings
from evenhand.training.fairer import less_fair
from evenhand.training.job import Job, Source, Weights
from evenhand.training.options import Options

LIMITS = [
    "It names a CV's field of work, in English only. It does not judge ability or reject anyone.",
    "Its figures are for CVs like those that it learned from, against labels that may be wrong "
    "or biased themselves.",
    "A gap can be measured only between groups that people declared, in large enough numbers.",
    "Removing group directions does not remove every proxy. Audit the outcomes.",
]


def add_shipped_row(session: Session) -> None:
    first = datetime.fromtimestamp(0, UTC)
    row = {"id": SHIPPED_ID, "status": "ready", "progress": 1, "source": "shipped"}
    session.execute(insert(Model).values(**row, created_at=first).on_conflict_do_nothing())


def version_and_card(session: Session, model_id: UUID) -> tuple[str, Card]:
    if model_id == SHIPPED_ID:
        return DomainModel.shipped().version, DomainModel.shipped().card
    model = session.get_one(Model, model_id)
    if not model.version or not model.card:
        raise Problem(409, f"This model is not ready: its status is `{model.status}`.")
    return model.version, model.card


def has_obsolete_encoder(model: Model) -> bool:
    """Whether `model`'s encoder is neither the shipped one nor fine-tuned from it.

    A fine-tuned encoder's version is `{prefix of the base encoder's version}-tuned-{digest}`.
    """
    if model.card is None:
        return False
    base_version = model.card.encoder_version.partition("-tuned-")[0]
    return not DomainModel.shipped().encoder_version.startswith(base_version)


def active_model(session: Session) -> Model:
    add_shipped_row(session)
    return session.get_one(Model, active_id(session))


def active_card(session: Session) -> ModelCard:
    active = active_model(session)
    return card_of(session, active, active)


def card_of(session: Session, model: Model, active: Model) -> ModelCard:
    shown = ModelCard(
        id=model.id,
        name=model.options.name if model.options else "shipped",
        status=model.status,
        progress=model.progress,
        detail=model.detail,
        source=model.source,
        active=model is active,
        successor_id=model.successor_id,
        created_at=None if model.id == SHIPPED_ID else model.created_at,
    )
    if model.status == "ready":
        shown.version, card = version_and_card(session, model.id)
        shown.encoder, shown.domains = card.encoder_version, card.domains
        shown.fairness, shown.evaluation = card.fairness, card.evaluation
        shown.credits, shown.limits = card.credits, LIMITS
        if not shown.active:
            shown.less_fair = less_fair(card, *version_and_card(session, active.id))
    return shown


def record_card_read(session: Session, card: ModelCard, key_id: UUID) -> ModelCard:
    """Log `demographics.read` if `card` has gaps between declared groups. Returns `card`."""
    if card.evaluation and card.evaluation.gaps:
        record(session, "demographics.read", key_id=key_id, model_id=card.id)
    return card


def job_for(session: Session, settings: Settings, options: Options, source: Source) -> Job:
    model = active_model(session)
    encoder = None if has_obsolete_encoder(model) else model.encoder
    active = Weights(model.weights or DomainModel.shipped().to_bytes(), encoder)
    skills = load_repository(session, current_version(session)).skills
    return Job(settings, options, source, skills, active)


def finish(session: Session, model: Model, weights: Weights) -> None:
    trained = DomainModel.from_bytes(weights.model)
    model.status, model.progress, model.detail, model.upload = "ready", 1, None, None
    model.version, model.card = trained.version, trained.card
    model.weights, model.encoder = weights.model, weights.encoder
    session.flush()
    record(session, "model.trained", model_id=model.id)

"""Replaces stored models whose encoder is no longer shipped with models refitted to the new one."""

import logging
from uuid import UUID

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from evenhand.pipeline.classify import DomainModel
from evenhand.pipeline.classify.model import named_skills
from evenhand.pipeline.embed import Encoder
from evenhand.pipeline.model_cache import prepared
from evenhand.service.candidates.tables import Candidate
from evenhand.service.cvs.tables import Document, Embedding
from evenhand.service.database.connection import lock
from evenhand.service.demographics.tables import Demographics
from evenhand.service.models.activation import LOCK, activate_successors
from evenhand.service.models.history import get_training_groups
from evenhand.service.models.loading import load_model
from evenhand.service.models.tables import Correction, Model
from evenhand.service.models.versions import finish, has_obsolete_encoder
from evenhand.service.skills.store import current_version, load_repository
from evenhand.settings import Settings
from evenhand.training.examples import Example
from evenhand.training.job import RefitJob, RefitSource, in_child
from evenhand.training.options import Options

log = logging.getLogger(__name__)

# Bounds the delay at start: each CV in the sample is embedded once, for all models.
MAX_SAMPLE_SIZE = 1000


def refit_obsolete_models(session: Session, settings: Settings) -> None:
    """Call it before reprocessing, which overwrites the outputs and vectors that it reads."""
    lock(session, LOCK)
    current = select(Model).where(Model.successor_id.is_(None)).order_by(Model.created_at)
    models = list(filter(has_obsolete_encoder, session.scalars(current.with_for_update())))
    if not models:
        return
    # Any other encoder was set by EVENHAND_ENCODER, and `Assessor` reports a mismatch with it.
    if Encoder(prepared("encoder", settings)).version != DomainModel.shipped().encoder_version:
        return
    log.warning("Refitting %d model(s) to the new encoder. This may take minutes.", len(models))
    sources = [
        RefitSource(
            model.weights or b"",
            (model.options or Options()).model_copy(update={"tune_encoder": False}),
            _load_examples(session, model.id),
        )
        for model in models
    ]
    job = RefitJob(settings, load_repository(session, current_version(session)).skills, sources)
    results = in_child("evenhand.training.refit:refit_models", job, lambda stage, done: None)
    for model, source, weights in zip(models, sources, results, strict=True):
        successor = Model(source=model.source, options=source.options)
        session.add(successor)
        finish(session, successor, weights)
        model.successor_id = successor.id
    activate_successors(session)


def _load_examples(session: Session, model_id: UUID) -> list[Example]:
    """Return stored CVs, labelled by a correction or else by the model. Unsure labels are weak."""
    model = load_model(session, model_id)
    # Takes the CVs of each domain in turn, so that the limit drops no rare domain.
    rank = func.row_number().over(partition_by=Document.domains[1], order_by=Document.id.desc())
    sample = (
        select(Document.id)
        .join(Candidate)
        .where(Document.status == "screened", ~Candidate.demo)
        .order_by(rank, Document.id)
        .limit(MAX_SAMPLE_SIZE)
    )
    embedded = (Embedding.document_id == Document.id) & (Embedding.encoder == model.encoder_version)
    query = (
        select(Document.analysis, Embedding.passages, Correction.domains, Demographics.groups)
        .select_from(Document)
        .outerjoin(Embedding, embedded)
        .outerjoin(Correction, Correction.document_id == Document.id)
        .outerjoin(Demographics, Demographics.candidate_id == Document.candidate_id)
        .where(Document.id.in_(sample.correlate(None)))
        .order_by(Document.id)
    )
    examples = []
    for analysis, packed, corrected_domains, answers in session.execute(query):
        if not analysis or not (passages := analysis.profile.passages):
            continue
        labels = [name for name in corrected_domains or () if name in model.card.domains]
        is_unsure = False
        if not labels:
            if analysis.versions.model == model.version:
                classification = analysis.classification
            elif packed:
                vectors = np.frombuffer(packed, "<f2").astype(np.float32).reshape(len(passages), -1)
                classification = model.classify(analysis.profile, vectors, analysis.skills)
            else:
                continue
            labels = classification.applying or [classification.domains[0].name]
            is_unsure = classification.unsure
        groups = {} if is_unsure else get_training_groups(answers)
        examples.append(Example(passages, labels, named_skills(analysis.skills), groups, is_unsure))
    return examples

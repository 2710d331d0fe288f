"""Training and re-embedding. They have a worker of their own, so screening never waits for them."""

import time
from uuid import UUID

from procrastinate import JobContext
from sqlalchemy import select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from evenhand.errors import UserError
from evenhand.pipeline.embed import Encoder, pack
from evenhand.pipeline.match import pool_vector
from evenhand.pipeline.model_cache import prepared
from evenhand.pipeline.run import Assessor
from evenhand.service.cvs.tables import Document, Embedding
from evenhand.service.database.connection import lock
from evenhand.service.events.service import record
from evenhand.service.models.activation import LOCK, take_effect
from evenhand.service.models.history import stored_examples
from evenhand.service.models.loading import StoredAssessor, current_stamp
from evenhand.service.models.tables import Activation, Model
from evenhand.service.models.versions import finish, job_for
from evenhand.service.outages import check_temporary_space
from evenhand.service.queue import TRAINING, enqueue, out_of_attempts, runtime_of, task
from evenhand.service.runtime import Runtime
from evenhand.training.job import Job, run

EMBED_BATCH = 25
# A job hands over to a new one after this long, so that a worker can stop in good time.
EMBED_SECONDS = 20
_UNFINISHED = Model.status.in_(("queued", "training"))


@task("train", TRAINING)
def train(context: JobContext, model_id: str) -> None:
    runtime = runtime_of(context)
    unfinished = (Model.id == UUID(model_id)) & _UNFINISHED
    reported = 0.0

    def progress(stage: str, done: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > 1:
            reported = time.monotonic()
            changes = {"status": "training", "detail": stage, "progress": round(done, 3)}
            with runtime.transaction() as session:
                query = update(Model).where(unfinished).values(changes).returning(Model.id)
                if not session.scalar(query):
                    raise UserError("The model was deleted, or another worker has trained it.")

    try:
        if out_of_attempts(context):
            raise UserError("Training was interrupted too often. See the server's log.")
        progress("Starting", 0)
        weights = run(_job(runtime, UUID(model_id)), progress)
    except UserError as error:
        check_temporary_space()
        with runtime.transaction() as session:
            failed = update(Model).values(status="failed", detail=str(error), upload=None)
            if session.scalar(failed.where(unfinished).returning(Model.id)):
                record(session, "model.failed", model_id=model_id)
        return
    with runtime.transaction() as session:
        if model := session.scalar(select(Model).where(unfinished).with_for_update()):
            finish(session, model, weights)


def _job(runtime: Runtime, model_id: UUID) -> Job:
    with runtime.transaction() as session:
        model = session.get_one(Model, model_id)
        assert model.options
        source = model.upload or stored_examples(
            session, runtime.assessor(), Encoder(prepared("encoder", runtime.settings)).version
        )
        return job_for(session, runtime.settings, model.options, source)


@task("embed_pool", TRAINING)
def embed_pool(context: JobContext, activation_id: int) -> None:
    """Stores a second set of vectors beside those in use, and then lets the new model take over."""
    runtime = runtime_of(context)
    with runtime.transaction() as session:
        activation = session.get_one(Activation, activation_id)
        if activation.status != "waiting":
            return
        if out_of_attempts(context):
            activation.status = "failed"
            record(session, "model.activation_failed", activation_id=activation_id)
            return
        # This also encodes the skills, which the other processes then find in the cache.
        stamp = current_stamp(session)._replace(model=activation.model_id)
        assessor = StoredAssessor(session, runtime.settings, stamp, None)
    deadline, last = time.monotonic() + EMBED_SECONDS, 0
    while True:
        with runtime.transaction() as session:
            if not (last := _embed_batch(session, assessor, last)):
                # CVs that arrive from now on are left to the refresh that this starts.
                lock(session, LOCK)
                activation = session.get_one(Activation, activation_id)
                if activation.status == "waiting":
                    take_effect(session, activation)
                return
            if time.monotonic() > deadline:
                enqueue(session, embed_pool, lock="embed pool", activation_id=activation_id)
                return


def _embed_batch(session: Session, assessor: Assessor, after: int) -> int:
    """The id of the last document that it embedded, or 0 when none was left."""
    embedded = select(Embedding).where(
        Embedding.document_id == Document.id, Embedding.encoder == assessor.encoder.version
    )
    found = session.execute(
        select(Document.id, Document.analysis)
        .where(Document.id > after, Document.status == "screened", ~embedded.exists())
        # Reading a document again replaces its passages, which would not match these vectors.
        .where(Document.pipeline == assessor.versions.pipeline)
        .order_by(Document.id)
        .limit(EMBED_BATCH)
    ).all()
    rows = {}
    for document_id, analysis in found:
        assert analysis
        vectors = assessor.embed(analysis.profile)
        rows[document_id] = {
            "document_id": document_id,
            "encoder": assessor.encoder.version,
            "passages": pack(vectors),
            "pooled": pack(pool_vector(analysis.profile, vectors, assessor.model)),
        }
    # Locked only now, so that an erasure never waits for the encoder.
    left = select(Document.id).where(Document.id.in_(rows))
    if kept := session.scalars(left.with_for_update(read=True, key_share=True)).all():
        session.execute(insert(Embedding).on_conflict_do_nothing(), [rows[each] for each in kept])
    return max(rows, default=0)

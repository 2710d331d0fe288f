"""The jobs that take a stored file through the pipeline."""

from collections.abc import Sequence
from uuid import UUID

from procrastinate import JobContext
from sqlalchemy import bindparam, delete, func, select, update
from sqlalchemy.orm import Session

from evenhand.pipeline.analysis import UNKNOWN_PIPELINE, Reading
from evenhand.pipeline.run import Assessor, Received
from evenhand.service.cvs.analyses import (
    Analysed,
    Scorable,
    analyse_again,
    columns_of,
    get_empty_columns,
    store_vectors,
)
from evenhand.service.cvs.tables import Cv, Document, Embedding, Original
from evenhand.service.events.service import record
from evenhand.service.events.types import EventType
from evenhand.service.exports.changes import touch
from evenhand.service.models.tables import Correction
from evenhand.service.outages import check_temporary_space
from evenhand.service.queue import Priority, enqueue, out_of_attempts, runtime_of, task
from evenhand.service.runtime import Runtime
from evenhand.service.screenings.scoring import keep_in_review, score_documents, score_new
from evenhand.service.screenings.tables import Application
from evenhand.service.screenings.tasks import enqueue_rescoring, enqueue_scoring
from evenhand.service.summaries.tasks import request_summary
from evenhand.service.waiting import ring

REFRESH_BATCH = 100
# Review reasons that machine load can cause. They must recur before they replace a result.
TRANSIENT_REASONS = ("timeout", "reader_crashed")

# Pending, or read by another pipeline version. No stored JSON of that version is loaded.
_TO_READ = (
    Document.id == bindparam("document"),
    (Document.status == "pending") | Document.pipeline.is_distinct_from(bindparam("reader")),
)
_UNREAD = (
    select(Original.content, Document.as_of, Original.name_hint, Document.status)
    .join(Document)
    .where(*_TO_READ)
)
_PREVIOUS = (
    select(Document.candidate_id, Document.status, Document.pipeline, Document.summary_status)
    .where(*_TO_READ)
    .with_for_update(key_share=True, of=Document)
)
_FILL_IN = update(Document).where(Document.id == bindparam("document"))
_DELETE_VECTORS = delete(Embedding).where(Embedding.document_id == bindparam("document"))
_UPLOADS = select(func.array_agg(Cv.id)).filter_by(document_id=bindparam("document"))
_IDENTIFY = (
    update(Original)
    .filter_by(document_id=bindparam("document"))
    .returning(_UPLOADS.scalar_subquery())
)


def enqueue_screening(
    session: Session, document_id: int, vacancy_id: UUID | None, priority: Priority
) -> None:
    enqueue(
        session,
        screen,
        priority=priority,
        # One job at a time for a document, so that a file sent twice is read once.
        lock=f"document {document_id}",
        document_id=document_id,
        vacancy_id=str(vacancy_id) if vacancy_id else None,
    )


def get_vacancy_ids(session: Session, document_id: int) -> Sequence[UUID]:
    """Return the vacancies that the document was uploaded to or entered for."""
    uploaded = select(Cv.vacancy_id).filter_by(document_id=document_id)
    entered = select(Application.vacancy_id).filter_by(document_id=document_id)
    return sorted(filter(None, session.scalars(uploaded.union(entered))))


@task("screen")
def screen(context: JobContext, document_id: int, vacancy_id: str | None) -> None:
    runtime = runtime_of(context)
    stage = runtime.stopwatch.stage
    assessor = runtime.assessor()
    awaited = context.job.priority == Priority.WAITING
    with runtime.glance() as session:
        parameters = {"document": document_id, "reader": assessor.versions.pipeline}
        unread = session.connection().execute(_UNREAD, parameters).first()
    received = analysed = None
    if unread and out_of_attempts(context):
        received = Received(Reading.failed())
    elif unread:
        with stage("read_and_anonymise"):
            received = runtime.intake.receive(unread.content, unread.as_of, unread.name_hint)
        if reason := received.reading.reason:
            check_temporary_space()
            if unread.status == "screened" and reason in TRANSIENT_REASONS:
                raise RuntimeError(f"Reading document {document_id} again failed with {reason}")
    if received and received.profile:
        with stage("embed"):
            vectors = assessor.embed(received.profile, busy=not awaited)
        with stage("skills_and_domains"):
            analysed = (assessor.analyse(received.profile, vectors), vectors)
    with stage("score_and_store"), runtime.transaction() as session:
        stored = received and _store(session, runtime, assessor, document_id, received, analysed)
        if vacancy_id and stored and analysed:
            cv = Scorable.of(document_id, *analysed)
            score_new(session, runtime, assessor, UUID(vacancy_id), cv)
        elif vacancy_id:
            score_documents(session, runtime, UUID(vacancy_id), [document_id])
        if awaited:
            ring(session, document_id)


def _store(
    session: Session,
    runtime: Runtime,
    assessor: Assessor,
    document_id: int,
    received: Received,
    analysed: Analysed | None,
) -> bool:
    """False if the document was erased meanwhile, or done by an earlier run of this job."""
    connection, which = session.connection(), {"document": document_id}
    pipeline_version = assessor.versions.pipeline
    previous = connection.execute(_PREVIOUS, which | {"reader": pipeline_version}).first()
    if previous is None:
        return False
    status = "screened" if analysed else "needs_review"
    columns = columns_of(received.reading, analysed[0]) if analysed else get_empty_columns()
    if analysed and (correction := session.get(Correction, document_id)):
        columns["domains"] = correction.domains
    # A summary and vectors of any encoder derive from the previous anonymised text.
    columns |= {"summary": None, "summary_status": None}
    columns |= {"reading": received.reading, "status": status, "pipeline": pipeline_version}
    connection.execute(_FILL_IN, which | columns)
    if previous.status == "screened":
        connection.execute(_DELETE_VECTORS, which)
    cv_ids = connection.scalar(_IDENTIFY, which | {"identity": received.identity})
    if analysed:
        store_vectors(session, assessor, {document_id: analysed})
        if runtime.settings.summaries == "all" or previous.summary_status:
            request_summary(session, document_id, Priority.BACKGROUND)
    if previous.status != "pending":
        previous_pipeline = previous.pipeline or UNKNOWN_PIPELINE
        previous_versions = assessor.versions.model_copy(update={"pipeline": previous_pipeline})
        for vacancy_id in get_vacancy_ids(session, document_id):
            if not analysed:
                # Removes the score now, so that `cv.needs_review` describes the committed state.
                score_documents(session, runtime, vacancy_id, [document_id])
                continue
            if previous.status == "needs_review":
                keep_in_review(session, runtime, previous_versions, vacancy_id, document_id)
            enqueue_scoring(session, vacancy_id, [document_id])
    touch(session, documents=[document_id])
    if status == previous.status:
        record(session, "cvs.refreshed", count=1, reindex=[document_id])
    else:
        kind: EventType = "cv.screened" if analysed else "cv.needs_review"
        record(
            session, kind, candidate_id=previous.candidate_id, cv_ids=cv_ids, reindex=[document_id]
        )
    return True


@task("refresh")
def refresh(context: JobContext, after: int = 0) -> None:
    """After a change of model or skills: analyse stored CVs again, then rescore their vacancies."""
    runtime = runtime_of(context)
    assessor = runtime.assessor()
    with runtime.transaction() as session:
        ids = session.scalars(
            select(Document.id)
            .where(Document.id > after, Document.versions != assessor.versions.key)
            .where(Document.pipeline == assessor.versions.pipeline)
            .order_by(Document.id)
            .limit(REFRESH_BATCH)
            .with_for_update(key_share=True)
        ).all()
        if not ids:
            return
        analyse_again(session, assessor, ids)
        vacancies = select(Application.vacancy_id).where(Application.document_id.in_(ids))
        for vacancy_id in session.scalars(vacancies.distinct()):
            enqueue_rescoring(session, vacancy_id)
        enqueue(session, refresh, priority=Priority.REPROCESSING, lock="refresh", after=ids[-1])
        record(session, "cvs.refreshed", count=len(ids), reindex=list(ids))

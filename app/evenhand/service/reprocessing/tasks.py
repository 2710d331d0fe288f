"""Jobs that find unfinished or outdated work in the tables and enqueue it."""

from procrastinate import JobContext
from sqlalchemy import Text, cast, exists, select, text
from sqlalchemy.orm import Session

from evenhand.pipeline.analysis import Versions
from evenhand.service.audits.tables import Audit
from evenhand.service.audits.tasks import run_audit
from evenhand.service.cvs.tables import Cv, Document, is_outdated
from evenhand.service.cvs.tasks import enqueue_screening, get_vacancy_ids, refresh, screen
from evenhand.service.models.current import enqueue_refresh
from evenhand.service.models.tables import Activation, Model
from evenhand.service.models.tasks import embed_pool, train
from evenhand.service.queue import (
    ERRANDS,
    Priority,
    enqueue,
    has_active_job,
    queue,
    runtime_of,
    task,
)
from evenhand.service.screenings.staleness import has_stale_score
from evenhand.service.screenings.tables import Application, Score
from evenhand.service.screenings.tasks import enqueue_rescoring, rescore, score
from evenhand.service.skills.tables import SkillVersion
from evenhand.service.skills.tasks import encode_skills, enqueue_encoding
from evenhand.service.summaries.tasks import request_summary, summarise
from evenhand.service.vacancies.tables import Vacancy, needs_reparsing
from evenhand.service.vacancies.tasks import enqueue_reparsing, reparse_vacancy

# At most this many documents are enqueued at a time, which keeps the queue short.
DOCUMENT_BATCH_SIZE = 200

_NO_SCREENING_JOB = ~has_active_job(screen, lock="document " + cast(Document.id, Text))
_DELETE_OLD_FAILURES = text("""
    DELETE FROM procrastinate_jobs job WHERE status = 'failed' AND NOT EXISTS (
        SELECT FROM procrastinate_events WHERE job_id = job.id AND at > now() - interval '1 day')
""")


def enqueue_reprocessing(session: Session) -> None:
    enqueue(session, reprocess, priority=Priority.REPROCESSING, lock="reprocess")


@task("reprocess")
def reprocess(context: JobContext) -> None:
    """Enqueue the work for results that other versions made. It needs the loaded models."""
    runtime = runtime_of(context)
    versions = runtime.assessor().versions
    with runtime.transaction() as session:
        _enqueue_outdated_vacancies(session, versions)
        outdated_analysis = exists().where(
            Document.pipeline == versions.pipeline, Document.versions != versions.key
        )
        if session.scalar(select(outdated_analysis & ~has_active_job(refresh))):
            enqueue_refresh(session)
        in_open_vacancy = exists().where(
            Application.document_id == Document.id,
            Application.vacancy_id == Vacancy.id,
            Vacancy.closed_at.is_(None),
        )
        document_ids = session.scalars(
            select(Document.id)
            .where(is_outdated(versions.pipeline), _NO_SCREENING_JOB)
            .order_by(in_open_vacancy.desc(), Document.id.desc())
            .limit(DOCUMENT_BATCH_SIZE)
        ).all()
        for document_id in document_ids:
            enqueue_screening(session, document_id, None, Priority.REPROCESSING)
        if document_ids:
            # Equal priority and a later id: it runs after this batch.
            enqueue_reprocessing(session)


def _enqueue_outdated_vacancies(session: Session, versions: Versions) -> None:
    idle = select(Vacancy.id).where(
        ~has_active_job(reparse_vacancy, rescore, score, vacancy_id=Vacancy.id)
    )
    for vacancy_id in session.scalars(idle.where(needs_reparsing(versions.pipeline))).all():
        enqueue_reparsing(session, vacancy_id)
    # An outdated document is scored by the job that reads it again.
    stale = (
        select(Application.id)
        .join(Application.document)
        .where(Application.vacancy_id == Vacancy.id, has_stale_score(versions))
        .where(Document.pipeline == versions.pipeline)
    )
    for vacancy_id in session.scalars(idle.where(stale.exists())).all():
        enqueue_rescoring(session, vacancy_id)


@queue.periodic(cron="* * * * *")
@task("requeue", ERRANDS)
def requeue_unfinished_work(context: JobContext, timestamp: int) -> None:
    """Enqueue a job for each unfinished record whose job failed or no longer exists.

    A record and its job are committed together, and each query reads both in one snapshot.
    """
    runtime = runtime_of(context)
    for requeue in (_requeue_screenings, _requeue_summaries, _requeue_long_jobs):
        with runtime.transaction() as session:
            requeue(session)
    with runtime.transaction() as session:
        if not session.scalar(select(has_active_job(reprocess))):
            enqueue_reprocessing(session)
        session.execute(_DELETE_OLD_FAILURES)


def _requeue_screenings(session: Session) -> None:
    applications = select(Application.document_id).where(Application.manual_review_at.is_(None))
    unscored_applications = applications.where(Application.score_id.is_(None))
    # An upload that a newer CV replaced still has a result of its own.
    unscored_uploads = (
        applications.with_only_columns(Cv.document_id)
        .join_from(Cv, Document)
        .join(Application, Application.candidate_id == Document.candidate_id)
        .where(Application.vacancy_id == Cv.vacancy_id, Application.document_id != Document.id)
        .where(~exists().where(Score.document_id == Document.id, Score.vacancy_id == Cv.vacancy_id))
    )
    documents = select(Document.id).where(_NO_SCREENING_JOB)
    pending = documents.where(Document.status == "pending")
    unscored = documents.where(
        Document.status == "screened",
        Document.id.in_(unscored_applications.union_all(unscored_uploads)),
    )
    for document_id in session.scalars(pending.union(unscored)).all():
        for vacancy_id in get_vacancy_ids(session, document_id) or (None,):
            enqueue_screening(session, document_id, vacancy_id, Priority.BACKGROUND)


def _requeue_summaries(session: Session) -> None:
    queued = select(Document.id).where(
        Document.summary_status == "queued", ~has_active_job(summarise, document_id=Document.id)
    )
    locked = queued.with_for_update(key_share=True, skip_locked=True)
    for document_id in session.scalars(locked).all():
        request_summary(session, document_id, Priority.BACKGROUND)


def _requeue_long_jobs(session: Session) -> None:
    audits = select(Audit.id).where(
        Audit.status == "pending", ~has_active_job(run_audit, audit_id=Audit.id)
    )
    for audit_id in session.scalars(audits).all():
        enqueue(session, run_audit, priority=Priority.BACKGROUND, audit_id=str(audit_id))
    models = select(Model.id).where(
        Model.status.in_(("queued", "training")), ~has_active_job(train, model_id=Model.id)
    )
    for model_id in session.scalars(models).all():
        enqueue(session, train, model_id=str(model_id))
    activations = select(Activation.id).where(
        Activation.status == "waiting", ~has_active_job(embed_pool, activation_id=Activation.id)
    )
    for activation_id in session.scalars(activations).all():
        enqueue(session, embed_pool, lock="embed pool", activation_id=activation_id)
    if session.scalar(select(exists().where(~SkillVersion.ready) & ~has_active_job(encode_skills))):
        enqueue_encoding(session)

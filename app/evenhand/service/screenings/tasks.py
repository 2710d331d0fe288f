"""Rescoring, in batches that the workers share. Every upload takes priority over it."""

from collections.abc import Sequence
from itertools import batched
from uuid import UUID

from procrastinate import JobContext
from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.service.queue import Priority, enqueue, runtime_of, task
from evenhand.service.screenings.scoring import score_documents
from evenhand.service.screenings.staleness import has_stale_score
from evenhand.service.screenings.tables import Application
from evenhand.service.vacancies.tables import Vacancy

BATCH = 250


def enqueue_rescoring(session: Session, vacancy_id: UUID) -> None:
    enqueue(
        session,
        rescore,
        priority=Priority.RESCORING,
        lock=f"vacancy {vacancy_id}",
        vacancy_id=str(vacancy_id),
    )


def enqueue_scoring(session: Session, vacancy_id: UUID, document_ids: Sequence[int]) -> None:
    for batch in batched(document_ids, BATCH, strict=False):
        enqueue(
            session,
            score,
            priority=Priority.RESCORING,
            vacancy_id=str(vacancy_id),
            documents=list(batch),
        )


@task("rescore")
def rescore(context: JobContext, vacancy_id: str) -> None:
    runtime = runtime_of(context)
    with runtime.transaction() as session:
        # Waits for scores that are being made with an older model, so that they are found too.
        session.get_one(Vacancy, UUID(vacancy_id), with_for_update={"key_share": True})
    versions = runtime.assessor().versions
    with runtime.transaction() as session:
        document_ids = session.scalars(
            select(Application.document_id)
            .join(Vacancy, Vacancy.id == Application.vacancy_id)
            .where(Vacancy.id == UUID(vacancy_id), has_stale_score(versions))
            .order_by(Application.position)
        ).all()
        enqueue_scoring(session, UUID(vacancy_id), document_ids)


@task("score")
def score(context: JobContext, vacancy_id: str, documents: list[int]) -> None:
    runtime = runtime_of(context)
    with runtime.transaction() as session:
        score_documents(session, runtime, UUID(vacancy_id), documents)

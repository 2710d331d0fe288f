"""One application for each candidate and vacancy, holding the latest CV that was sent."""

from uuid import UUID

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from evenhand.service.candidates.tables import Candidate
from evenhand.service.cvs.tables import Cv, Document
from evenhand.service.cvs.tasks import enqueue_screening
from evenhand.service.cvs.views import find_cv
from evenhand.service.database.base import now
from evenhand.service.database.connection import lock
from evenhand.service.events.service import record
from evenhand.service.exports.changes import touch
from evenhand.service.imports.waiting import on_arrival
from evenhand.service.problems import Problem, find
from evenhand.service.queue import Priority
from evenhand.service.screenings.schemas import ApplicationPut, ApplicationTerms
from evenhand.service.screenings.tables import Application
from evenhand.service.vacancies.tables import Vacancy

_ENTERED = (
    select(Application)
    .filter_by(candidate_id=bindparam("candidate"), vacancy_id=bindparam("vacancy"))
    .with_for_update(key_share=True)
)


def check_open(vacancy: Vacancy, terms: ApplicationTerms) -> None:
    if vacancy.closed_at and not terms.imported:
        raise Problem(409, "This vacancy is closed. Reopen it to add applications.")


def apply(
    session: Session,
    candidate: Candidate,
    vacancy: Vacancy,
    cv: Cv,
    terms: ApplicationTerms,
    key_id: UUID | None,
    external_id: str | None = None,
) -> Application:
    """The caller holds the candidate's lock, and enqueues the screening."""
    if candidate.demo and not vacancy.demo:
        raise Problem(409, "A demo candidate cannot apply to a real vacancy.")
    application = session.scalar(_ENTERED, {"candidate": candidate.id, "vacancy": vacancy.id})
    if application is None:
        check_open(vacancy, terms)
        application = Application(candidate_id=candidate.id, vacancy_id=vacancy.id)
        session.add(application)
    elif external_id and application.external_id not in (None, external_id):
        raise Problem(
            409,
            "This candidate's application to this vacancy has another id. A candidate has only "
            "one: send the newer CV under that id.",
        )
    if application.document_id != cv.document_id:
        application.score_id = application.value = None
    application.cv_id, application.document_id = cv.id, cv.document_id
    application.external_id = external_id or application.external_id
    application.applied_at = terms.applied_at or application.applied_at or now()
    if terms.imported is not None:
        application.sent_as_history = terms.imported
    session.flush()
    # A form's unticked box must not take back a request that the candidate made another way.
    if terms.manual_review:
        set_manual_review(session, application, True, key_id)
    on_arrival(session, application)
    return application


def save_application(
    session: Session, external_id: str, sent: ApplicationPut, key_id: UUID
) -> Application:
    lock(session, f"application {external_id}")
    cv, vacancy = find_cv(session, sent.cv_id), find(session, Vacancy, sent.vacancy_id)
    owner = cv.document.candidate_id
    if sent.candidate_id not in (None, owner):
        raise Problem(409, "This CV belongs to another candidate.")
    holder = select(Application.candidate_id, Application.vacancy_id)
    taken = session.execute(holder.filter_by(external_id=external_id)).first()
    if taken and tuple(taken) != (owner, vacancy.id):
        raise Problem(409, "This id belongs to another candidate's or vacancy's application.")
    candidate = find(session, Candidate, owner, with_for_update={"key_share": True})
    application = apply(session, candidate, vacancy, cv, sent, key_id, external_id)
    enqueue_screening(session, cv.document_id, vacancy.id, Priority.NORMAL)
    record(
        session, "application.saved", key_id=key_id, candidate_id=owner, screening_id=application.id
    )
    return application


def set_manual_review(
    session: Session, application: Application, wanted: bool, key_id: UUID | None
) -> None:
    """The caller holds the application's lock."""
    if wanted == bool(application.manual_review_at):
        return
    application.manual_review_at = now() if wanted else None
    application.score_id = application.value = None
    documents = select(Document.id).filter_by(candidate_id=application.candidate_id)
    touch(session, documents=session.scalars(documents))
    if not wanted:
        sent = select(Cv.document_id).where(Cv.document_id.in_(documents))
        uploaded = session.scalars(sent.filter_by(vacancy_id=application.vacancy_id))
        for document_id in {application.document_id, *uploaded}:
            enqueue_screening(session, document_id, application.vacancy_id, Priority.NORMAL)
    record(
        session,
        "manual_review.requested" if wanted else "manual_review.withdrawn",
        key_id=key_id,
        candidate_id=application.candidate_id,
        screening_id=application.id,
    )

"""Adds a version to a vacancy, and brings its scores up to that version."""

from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.pipeline.vacancy import Advert
from evenhand.service.events.service import record
from evenhand.service.screenings.cutoffs import copy_scores
from evenhand.service.screenings.tables import Application
from evenhand.service.screenings.tasks import enqueue_rescoring
from evenhand.service.vacancies.tables import Vacancy, VacancyVersion

# A new cut-off is applied to this many applications in the request, and to the rest by jobs.
MAX_SYNCHRONOUS_COPIES = 1000


def lock_current_version(session: Session, vacancy: Vacancy) -> VacancyVersion:
    """Lock and reload `vacancy`, after any transaction that scores against it has committed."""
    session.refresh(vacancy, with_for_update={"key_share": True})
    return session.get_one(VacancyVersion, (vacancy.id, vacancy.version))


def add_version(
    session: Session,
    vacancy: Vacancy,
    current: VacancyVersion,
    advert: Advert,
    cutoff: float,
    key_id: UUID | None,
) -> None:
    """Store `advert` and `cutoff` as the next version, unless they equal those of `current`."""
    if (advert, cutoff) == (current.advert, current.cutoff):
        return
    vacancy.version += 1
    version = VacancyVersion(
        vacancy_id=vacancy.id, version=vacancy.version, advert=advert, cutoff=cutoff
    )
    session.add(version)
    if advert == current.advert:
        ranking = select(Application.document_id).filter_by(vacancy_id=vacancy.id)
        highest = ranking.order_by(Application.position).limit(MAX_SYNCHRONOUS_COPIES)
        copy_scores(session, version, session.scalars(highest).all())
    enqueue_rescoring(session, vacancy.id)
    record(session, "vacancy.edited", key_id=key_id, vacancy_id=vacancy.id, version=vacancy.version)

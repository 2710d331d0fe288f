"""Parses an open vacancy's advert again after a change of pipeline version."""

import logging
from uuid import UUID

from procrastinate import JobContext
from sqlalchemy import update
from sqlalchemy.orm import Session

from evenhand.pipeline.vacancy import parse_advert
from evenhand.service.queue import Priority, enqueue, out_of_attempts, runtime_of, task
from evenhand.service.screenings.tasks import enqueue_rescoring
from evenhand.service.vacancies.requirements import merge_requirements, replace_requirements
from evenhand.service.vacancies.tables import Vacancy
from evenhand.service.vacancies.versions import add_version, lock_current_version

log = logging.getLogger(__name__)


def enqueue_reparsing(session: Session, vacancy_id: UUID) -> None:
    enqueue(session, reparse_vacancy, priority=Priority.RESCORING, vacancy_id=str(vacancy_id))


@task("reparse")
def reparse_vacancy(context: JobContext, vacancy_id: str) -> None:
    runtime = runtime_of(context)
    assessor = runtime.assessor()
    with runtime.transaction() as session:
        vacancy = session.get_one(Vacancy, UUID(vacancy_id))
        current = lock_current_version(session, vacancy)
        enqueue_rescoring(session, vacancy.id)
        if vacancy.closed_at or vacancy.pipeline == assessor.versions.pipeline:
            return
        # A statement, unlike an attribute, does not change the vacancy's `updated_at`.
        update_vacancy = update(Vacancy).filter_by(id=vacancy.id)
        session.connection().execute(update_vacancy.values(pipeline=assessor.versions.pipeline))
        if out_of_attempts(context):
            log.error("Vacancy %s could not be parsed; it keeps its requirements", vacancy_id)
            return
        parsed = parse_advert(current.advert.title, current.advert.description, assessor.linker)
        # Without a stored base, every difference from the new output is treated as an edit.
        base = vacancy.parsed_advert or parsed
        requirements = merge_requirements(base, current.advert, parsed, assessor.linker)
        session.connection().execute(update_vacancy.values(parsed_advert=parsed))
        advert = replace_requirements(parsed, requirements)
        add_version(session, vacancy, current, advert, current.cutoff, key_id=None)

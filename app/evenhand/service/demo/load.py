"""Stores the demo's vacancies and CVs, marked so that audits keep them apart."""

from sqlalchemy import select

from evenhand import demo
from evenhand.service.cvs.schemas import Upload
from evenhand.service.cvs.service import accept
from evenhand.service.database.connection import lock
from evenhand.service.demo.tasks import decide_and_audit
from evenhand.service.demographics.service import declare
from evenhand.service.queue import Priority, enqueue
from evenhand.service.runtime import Runtime
from evenhand.service.vacancies.schemas import VacancyCreate
from evenhand.service.vacancies.service import save_vacancy
from evenhand.service.vacancies.tables import Vacancy


def load_demo(runtime: Runtime) -> None:
    """Does nothing if the demo is there already."""
    with runtime.transaction() as session:
        lock(session, "demo")
        if session.scalar(select(Vacancy.id).where(Vacancy.demo).limit(1)):
            return
        decisions = {}
        for advert in demo.vacancies():
            sent = VacancyCreate(title=advert.title, description=advert.description)
            vacancy, _ = save_vacancy(session, runtime.assessor(), sent, None, demo=True)
            for person in advert.applicants:
                upload = Upload(
                    vacancy_id=vacancy.id,
                    external_id=person.external_id,
                    filename=person.filename,
                    content=person.data,
                )
                cv = accept(session, upload, None, Priority.BACKGROUND, demo=True)
                answers = {"sex": person.sex, "race": person.race}
                declare(session, cv.document.candidate_id, answers, None)
                if person.outcome:
                    decisions[str(cv.id)] = {"outcome": person.outcome, "reason": person.reason}
        enqueue(session, decide_and_audit, priority=Priority.BACKGROUND, decisions=decisions)

from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.pipeline.match import SHORTLIST_CUTOFF
from evenhand.pipeline.run import Assessor
from evenhand.pipeline.vacancy import parse_advert
from evenhand.service.database.base import now
from evenhand.service.database.connection import lock
from evenhand.service.events.service import record
from evenhand.service.events.types import EventType
from evenhand.service.vacancies.requirements import apply_edits, replace_requirements
from evenhand.service.vacancies.schemas import VacancyCreate, VacancyEdit
from evenhand.service.vacancies.tables import Vacancy, VacancyVersion
from evenhand.service.vacancies.tasks import enqueue_reparsing
from evenhand.service.vacancies.versions import add_version, lock_current_version


def save_vacancy(
    session: Session,
    assessor: Assessor,
    sent: VacancyCreate,
    key_id: UUID | None,
    demo: bool = False,
) -> tuple[Vacancy, bool]:
    """Create a vacancy, or update the one with this external id. Says whether it is new."""
    if sent.external_id:
        lock(session, f"vacancy {sent.external_id}")
        known = session.scalar(select(Vacancy).where(Vacancy.external_id == sent.external_id))
        if known:
            edit = VacancyEdit(title=sent.title, description=sent.description, cutoff=sent.cutoff)
            edit_vacancy(session, assessor, known, edit, key_id)
            return known, False
    advert = parse_advert(sent.title, sent.description, assessor.linker)
    cutoff = SHORTLIST_CUTOFF if sent.cutoff is None else sent.cutoff
    vacancy = Vacancy(
        external_id=sent.external_id,
        demo=demo,
        version=1,
        pipeline=assessor.versions.pipeline,
        parsed_advert=advert,
    )
    session.add(vacancy)
    session.flush()
    session.add(VacancyVersion(vacancy_id=vacancy.id, version=1, advert=advert, cutoff=cutoff))
    record(session, "vacancy.created", key_id=key_id, vacancy_id=vacancy.id)
    return vacancy, True


def edit_vacancy(
    session: Session, assessor: Assessor, vacancy: Vacancy, edit: VacancyEdit, key_id: UUID | None
) -> None:
    """Any change makes a new version. Old versions and their results stay."""
    current = lock_current_version(session, vacancy)
    advert = current.advert
    title, description = edit.title or advert.title, edit.description or advert.description
    parsed = parse_advert(title, description, assessor.linker)
    requirements = advert.requirements
    if description != advert.description:
        requirements, vacancy.parsed_advert = parsed.requirements, parsed
        if edit.requirements is None:
            vacancy.pipeline = assessor.versions.pipeline
    if edit.requirements is not None:
        requirements = apply_edits(advert, parsed, edit.requirements, assessor.linker)
    # Otherwise only the cut-off changes, although `parsed` may differ after a change of skills.
    if (title, description, requirements) != (
        advert.title,
        advert.description,
        advert.requirements,
    ):
        advert = replace_requirements(parsed, requirements)
    cutoff = current.cutoff if edit.cutoff is None else edit.cutoff
    add_version(session, vacancy, current, advert, cutoff, key_id)


def set_closed(session: Session, vacancy: Vacancy, closed: bool, key_id: UUID | None) -> None:
    session.refresh(vacancy, with_for_update={"key_share": True})
    if closed != bool(vacancy.closed_at):
        vacancy.closed_at = now() if closed else None
        kind: EventType = "vacancy.closed" if closed else "vacancy.reopened"
        record(session, kind, key_id=key_id, vacancy_id=vacancy.id)
        if not closed:
            # Its requirements and scores may be from before an upgrade.
            enqueue_reparsing(session, vacancy.id)

"""The work on an audit's rows, in short steps between which new CVs are screened."""

import logging
from collections.abc import Sequence
from random import Random
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.audit.applicant import Applicant
from evenhand.audit.counterfactuals import Trial
from evenhand.service.audits.rescoring import replay_cv, rewrite_cv
from evenhand.service.audits.tables import Audit, AuditRow
from evenhand.service.cvs.analyses import load_scorables
from evenhand.service.cvs.tables import Document, Original
from evenhand.service.outages import is_outage
from evenhand.service.runtime import Runtime
from evenhand.service.screenings.tables import Application
from evenhand.service.vacancies.tables import VacancyVersion

log = logging.getLogger(__name__)

REPLAY_BATCH = 25


def load_rows(session: Session, audit: Audit) -> Sequence[tuple[UUID, Applicant]]:
    query = select(AuditRow.candidate_id, AuditRow.applicant).filter_by(audit_id=audit.id)
    return session.execute(query).tuples().all()


def trials_of(session: Session, audit: Audit) -> list[Trial]:
    tried = select(AuditRow.trial).filter_by(audit_id=audit.id).where(AuditRow.trial.is_not(None))
    return [trial for trial in session.scalars(tried) if trial]


def take_step(session: Session, runtime: Runtime, audit: Audit) -> bool:
    """False when nothing was left to do."""
    # A locked row is being erased.
    rows = select(AuditRow).filter_by(audit_id=audit.id).with_for_update(skip_locked=True)
    rows = rows.order_by(AuditRow.vacancy_id)
    if batch := session.scalars(rows.where(AuditRow.to_replay).limit(REPLAY_BATCH)).all():
        _replay(session, runtime, batch)
    elif row := session.scalar(rows.where(AuditRow.to_rewrite).limit(1)):
        _rewrite(session, runtime, row)
    else:
        return False
    return True


def _replay(session: Session, runtime: Runtime, rows: Sequence[AuditRow]) -> None:
    assessor = runtime.assessor()
    documents = [row.document_id for row in rows if row.document_id]
    cvs = {each.document_id: each for each in load_scorables(session, assessor, documents)}
    versions = {(row.vacancy_id, row.vacancy_version) for row in rows}
    vacancies = {key: session.get_one(VacancyVersion, key) for key in versions}
    for row in rows:
        row.to_replay = False
        vacancy = vacancies[row.vacancy_id, row.vacancy_version]
        if row.document_id in cvs:
            replay = replay_cv(assessor, vacancy.advert, vacancy.cutoff, cvs[row.document_id])
            row.applicant = row.applicant.model_copy(update={"replay": replay})


def _rewrite(session: Session, runtime: Runtime, row: AuditRow) -> None:
    row.to_rewrite = False
    vacancy = session.get_one(VacancyVersion, (row.vacancy_id, row.vacancy_version))
    sent = session.execute(
        select(Original.content, Original.identity, Original.name_hint, Document.as_of)
        .join(Document)
        .where(Document.id == row.document_id)
    ).first()
    if sent is None:
        return
    others = select(Application.value).where(
        Application.vacancy_id == row.vacancy_id, Application.candidate_id != row.candidate_id
    )
    rivals = [score for score in session.scalars(others) if score is not None]
    intake, assessor = runtime.intake, runtime.assessor()
    try:
        row.trial = rewrite_cv(
            intake,
            assessor,
            intake.reader.read(sent.content),
            name=(sent.identity and sent.identity.name) or sent.name_hint,
            as_of=sent.as_of,
            advert=vacancy.advert,
            cutoff=vacancy.cutoff,
            rivals=rivals,
            rng=Random(row.id.int),
        )
    except Exception as error:
        if is_outage(error):
            raise
        # One CV must not cost a year's audit. The report says how many were tried.
        log.exception("A CV could not be rewritten")

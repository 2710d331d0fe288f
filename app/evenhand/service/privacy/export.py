"""All that is held about one person, to answer their request for it."""

import base64
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.roles import Role
from evenhand.service.candidates.tables import Candidate
from evenhand.service.cvs.service import identity_of
from evenhand.service.cvs.tables import Cv, Document, Original
from evenhand.service.cvs.views import read_cv
from evenhand.service.demographics.tables import Demographics
from evenhand.service.events.tables import Event
from evenhand.service.imports.tables import WaitingDecision
from evenhand.service.imports.waiting import waiting_for
from evenhand.service.keys.tables import Key
from evenhand.service.models.tables import Correction
from evenhand.service.privacy.schemas import (
    CandidateExport,
    ExportedApplication,
    ExportedCv,
    ExportedScore,
)
from evenhand.service.privacy.wording import explanation
from evenhand.service.problems import find
from evenhand.service.screenings.decisions import OLDEST_FIRST
from evenhand.service.screenings.tables import Application, Decision, Score
from evenhand.service.screenings.views import application_read, score_read, scores_of
from evenhand.service.vacancies.tables import Vacancy, VacancyVersion

HISTORY = "This application was copied in later: the score played no part at the time.\n\n"


def export_candidate(session: Session, id: UUID, key: Key) -> CandidateExport:
    candidate = find(session, Candidate, id)
    cvs = select(Cv).join(Document).where(Document.candidate_id == id).order_by(Cv.created_at)
    applied = select(Application).filter_by(candidate_id=id).order_by(Application.applied_at)
    applications = session.scalars(applied).all()
    waiting = select(WaitingDecision).where(waiting_for(candidate, applications))
    demographics = None
    # An HR system may write demographics, but not read them.
    if key.role == Role.ADMIN:
        demographics = session.scalar(select(Demographics.groups).filter_by(candidate_id=id)) or {}
    return CandidateExport(
        candidate=candidate,
        cvs=[_cv(session, cv) for cv in session.scalars(cvs)],
        applications=[_application(session, each, key) for each in applications],
        waiting_decisions=session.scalars(waiting).all(),
        demographics=demographics,
        events=session.scalars(select(Event).filter_by(candidate_id=id).order_by(Event.id)).all(),
    )


def _cv(session: Session, cv: Cv) -> ExportedCv:
    original = session.get_one(Original, cv.document_id)
    correction = session.get(Correction, cv.document_id)
    return ExportedCv(
        **dict(read_cv(session, cv.id)),
        filename=original.filename,
        identity=identity_of(original),
        content=base64.b64encode(original.content).decode(),
        profile=cv.document.analysis.profile if cv.document.analysis else None,
        corrected_domains=correction.domains if correction else None,
    )


def _application(session: Session, application: Application, key: Key) -> ExportedApplication:
    def version(number: int) -> VacancyVersion:
        return session.get_one(VacancyVersion, (application.vacancy_id, number))

    def explained(score: Score) -> ExportedScore:
        shown, asked = score_read(session, score), version(score.vacancy_version)
        text = explanation(shown, asked.advert.title, asked.cutoff)
        return ExportedScore(**dict(shown), explanation=text)

    current = application_read(application, key)
    asked = version(
        current.vacancy_version or session.get_one(Vacancy, application.vacancy_id).version
    )
    text = explanation(current, asked.advert.title, asked.cutoff)
    decisions = select(Decision).filter_by(application_id=application.id).order_by(*OLDEST_FIRST)
    return ExportedApplication(
        **dict(current),
        title=asked.advert.title,
        explanation=HISTORY + text if application.imported else text,
        scores=list(map(explained, session.scalars(scores_of(application).order_by(Score.id)))),
        decisions=session.scalars(decisions).all(),
    )

"""A recruiter's correction of a CV's domains. Search filters on it, and training learns from it."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import delete
from sqlalchemy.orm import Session

from evenhand.service.cvs.tables import Cv, Document
from evenhand.service.database.base import now
from evenhand.service.events.service import record
from evenhand.service.models.schemas import CorrectionRead
from evenhand.service.models.tables import Correction, active_id
from evenhand.service.models.versions import version_and_card
from evenhand.service.problems import Problem, find


def correction_of(session: Session, cv_id: UUID) -> CorrectionRead:
    correction = session.get(Correction, find(session, Cv, cv_id).document_id)
    return CorrectionRead(
        domains=correction.domains if correction else None,
        choices=version_and_card(session, active_id(session))[1].domains,
    )


def correct(session: Session, cv_id: UUID, domains: Sequence[str], key_id: UUID) -> None:
    """No domains withdraws the correction."""
    choices = {name.casefold(): name for name in correction_of(session, cv_id).choices}
    if not all(name.casefold() in choices for name in domains):
        raise Problem(422, f"Each domain must be one of: {', '.join(choices.values())}.")
    document_id = find(session, Cv, cv_id).document_id
    document = find(session, Document, document_id, with_for_update={"key_share": True})
    if document.analysis is None:
        raise Problem(409, f"Only a screened CV has domains; this one is {document.status}.")
    names = list(dict.fromkeys(choices[name.casefold()] for name in domains))
    if names:
        session.merge(
            Correction(document_id=document_id, domains=names, key_id=key_id, created_at=now())
        )
    else:
        session.execute(delete(Correction).where(Correction.document_id == document_id))
    document.domains = names or document.analysis.classification.applying
    record(session, "cv.corrected", key_id=key_id, candidate_id=document.candidate_id, cv_id=cv_id)

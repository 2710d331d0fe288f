"""Stored CVs, as users are shown them."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import ColumnElement, bindparam, case, select
from sqlalchemy.orm import Session, joinedload

from evenhand.service.cvs.schemas import CvListed, CvRead
from evenhand.service.cvs.tables import Cv, Document
from evenhand.service.exports.tables import Change
from evenhand.service.problems import find, missing
from evenhand.service.screenings.tables import Application, Score
from evenhand.service.screenings.views import result_of

_MANUAL = (
    select(Application.id)
    .where(Application.candidate_id == Document.candidate_id)
    .where(Application.vacancy_id == Cv.vacancy_id, Application.manual_review_at.is_not(None))
    .correlate(Cv, Document)
    .exists()
)
_IN_FORCE = Score.id.in_(
    select(Application.score_id).filter_by(document_id=Cv.document_id).correlate(Cv)
)
_SCORES = (
    select(Score.id)
    .filter_by(document_id=Cv.document_id, vacancy_id=Cv.vacancy_id)
    # A document that went to review shows a score only where a closed vacancy keeps it.
    .where((Document.status == "screened") | _IN_FORCE)
    .order_by(_IN_FORCE.desc(), Score.id.desc())
    .limit(1)
    .correlate(Cv, Document)
)
# A CV's status in SQL, as `read_cv` gives it. It needs a join to Document.
CV_STATUS: ColumnElement[str] = case(
    (Cv.vacancy_id.is_(None) | (Document.status == "pending"), Document.status),
    (_MANUAL, "needs_review"),
    (~_SCORES.exists() & (Document.status == "needs_review"), "needs_review"),
    (~_SCORES.exists(), "pending"),
    (_SCORES.with_only_columns(Score.value).scalar_subquery().is_(None), "needs_review"),
    else_="screened",
)
_STAMP = select(Change.updated_at).where(Change.id == Cv.id).scalar_subquery()
_WHOLE = (
    select(Cv, Document, Score, _MANUAL, _STAMP)
    .join(Cv.document)
    .outerjoin(Score, (Score.id == _SCORES.scalar_subquery()) & ~_MANUAL)
    .where(Cv.id == bindparam("id"))
)


def find_cv(session: Session, id: UUID) -> Cv:
    """With its document in one query, since an erasure could come between two."""
    return find(session, Cv, id, options=[joinedload(Cv.document, innerjoin=True)])


def read_cv(session: Session, id: UUID) -> CvRead:
    """In one query, so that its parts agree without a transaction."""
    row = session.execute(_WHOLE, {"id": id}).first()
    if row is None:
        raise missing(Cv)
    cv, document, score, manual, updated_at = row
    return CvRead(
        id=cv.id,
        candidate_id=document.candidate_id,
        vacancy_id=cv.vacancy_id,
        vacancy_version=score.vacancy_version if score else None,
        as_of=document.as_of,
        created_at=cv.created_at,
        updated_at=updated_at,
        summary_pending=document.summary_status == "queued",
        **dict(result_of(document, score, manual, for_vacancy=cv.vacancy_id is not None)),
    )


def cvs_listed(session: Session, ids: Sequence[UUID]) -> list[CvListed]:
    rows = session.execute(
        select(Cv.id, Cv.vacancy_id, Cv.created_at, Document.candidate_id, Document.as_of)
        .add_columns(CV_STATUS.label("status"), _STAMP.label("updated_at"))
        .join(Cv.document)
        .where(Cv.id.in_(ids))
        .order_by("updated_at")
    )
    return [CvListed.model_validate(row) for row in rows]

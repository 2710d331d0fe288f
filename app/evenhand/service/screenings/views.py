"""Stored documents and scores, as users are shown them."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, case, func, select
from sqlalchemy.orm import Session, selectinload

from evenhand.pipeline.match import Match
from evenhand.pipeline.result import Outline, Result, present
from evenhand.service.cvs.tables import Document
from evenhand.service.keys.access import external_id_for
from evenhand.service.keys.tables import Key
from evenhand.service.screenings.quotes import update_quotes
from evenhand.service.screenings.schemas import ApplicationRead, ScoreRead, ScreeningRead
from evenhand.service.screenings.tables import Application, Score

# An application's status in SQL, as `outline_of` gives it. It needs a join to Document.
STATUS: ColumnElement[str] = case(
    (Application.value.is_not(None), "screened"),
    (Document.status != "screened", Document.status),
    (Application.score_id.is_not(None) | Application.manual_review_at.is_not(None), "needs_review"),
    else_="pending",
)
# All that `outline_of` needs of a list of applications, in two queries.
OUTLINES = (
    selectinload(Application.document).defer(Document.analysis),
    selectinload(Application.score),
)
_UNSCORED_DETAILS = {
    "processing_failed": "This CV could not be scored against this vacancy. Please read it.",
    "vacancy_closed": "This CV became readable after the vacancy closed. Reopen it for a score.",
}


def outline_of(document: Document, score: Score | None, manual: bool = False) -> Outline:
    """The part of `result_of` that lists show, without the cost of loading the analysis."""
    if document.outline is None or not (score or manual):
        return Outline(**result_of(document, score, manual).outline())
    outline = document.outline.model_copy()
    outline.summary = document.summary or outline.summary
    if match := _get_match(document, score):
        outline.add(match)
    return _for_vacancy(outline, score, manual)


def result_of(
    document: Document, score: Score | None, manual: bool = False, for_vacancy: bool = True
) -> Result:
    screened = document.status == "screened"
    if document.reading is None or (screened and for_vacancy and not (score or manual)):
        return Result()
    result = present(
        document.reading,
        document.analysis if screened else None,
        summary=document.summary or (document.outline.summary if document.outline else None),
    )
    if match := _get_match(document, score):
        # A score stays valid history if a later pipeline version sends its CV to review.
        result.status, result.reason = "screened", None
        result.add(match)
    return _for_vacancy(result, score, manual)


def _get_match(document: Document, score: Score | None) -> Match | None:
    """Return the score's match, with quotes from the document's current anonymised text."""
    if score is None or score.match is None:
        return None
    if score.versions.pipeline == document.pipeline:
        return score.match
    return update_quotes(score.match, document.reading.anonymised_text if document.reading else "")


def _for_vacancy[OutlineT: Outline](shown: OutlineT, score: Score | None, manual: bool) -> OutlineT:
    if manual:
        shown.status, shown.reason = "needs_review", "manual_review_requested"
        shown.detail = "The candidate asked to be assessed by a person. Please read this CV."
    elif score:
        shown.versions = score.versions
        if score.match is None:
            reason = score.reason or "processing_failed"
            shown.status, shown.reason = "needs_review", reason
            shown.detail = _UNSCORED_DETAILS[reason]
    return shown


def application_read(each: Application, key: Key) -> ApplicationRead:
    manual = each.manual_review_at is not None
    return ApplicationRead(
        id=each.id,
        vacancy_id=each.vacancy_id,
        cv_id=each.cv_id,
        candidate_id=each.candidate_id,
        external_id=external_id_for(key, each.external_id),
        applied_at=each.applied_at,
        updated_at=each.updated_at,
        recommended=each.score.recommended if each.score else None,
        vacancy_version=each.score.vacancy_version if each.score else None,
        outcome=each.outcome,
        manual_review=manual,
        imported=each.imported,
        **dict(outline_of(each.document, each.score, manual)),
    )


def scores_of(application: Application) -> Select[Score]:
    """Every score that it has had, those of earlier CVs included."""
    query = select(Score).filter_by(vacancy_id=application.vacancy_id).join(Document)
    return query.where(Document.candidate_id == application.candidate_id)


def score_read(session: Session, score: Score) -> ScoreRead:
    return ScoreRead(
        vacancy_version=score.vacancy_version,
        recommended=score.recommended,
        created_at=score.created_at,
        **dict(outline_of(session.get_one(Document, score.document_id), score)),
    )


def screenings_of(
    session: Session, applications: Sequence[Application], key: Key
) -> list[ScreeningRead]:
    """The applications must be to one vacancy."""
    ranks = _ranks(session, applications)
    return [
        ScreeningRead(rank=ranks.get(each.position), **dict(application_read(each, key)))
        for each in applications
    ]


def _ranks(session: Session, applications: Sequence[Application]) -> dict[float, int]:
    """Ranks among all of the vacancy's applications, whatever the page's filters."""
    positions = {each.position for each in applications if each.value is not None}
    if not positions:
        return {}
    # Both are counted in the ranking's index, and only the page's own stretch is grouped.
    among = select(func.count()).where(Application.vacancy_id == applications[0].vacancy_id)
    ahead = session.scalars(among.where(Application.position < min(positions))).one()
    stretch = (
        among.add_columns(Application.position)
        .where(Application.position.between(min(positions), max(positions)))
        .group_by(Application.position)
        .order_by(Application.position)
    )
    ranks = {}
    for count, position in session.execute(stretch):
        ranks[position] = ahead + 1
        ahead += count
    return ranks

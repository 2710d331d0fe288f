"""Scores stored documents against a vacancy. Running it twice changes nothing."""

import logging
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any
from uuid import UUID

from sqlalchemy import any_, bindparam, case, exists, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from evenhand.pipeline.analysis import Versions
from evenhand.pipeline.match import Matcher
from evenhand.pipeline.run import Assessor
from evenhand.service.cvs.analyses import Scorable, load_scorables
from evenhand.service.cvs.tables import Document
from evenhand.service.database.base import among
from evenhand.service.events.service import record
from evenhand.service.exports.changes import touch
from evenhand.service.outages import is_outage
from evenhand.service.runtime import Runtime, matcher_for
from evenhand.service.screenings.cutoffs import copy_scores
from evenhand.service.screenings.staleness import format_score_versions, has_stale_score
from evenhand.service.screenings.tables import Application, Score
from evenhand.service.summaries.tasks import request_top_summaries
from evenhand.service.vacancies.tables import Vacancy, VacancyVersion

log = logging.getLogger(__name__)

# An edit of the vacancy waits for this lock, so its rescoring cannot miss what is being scored.
_VERSION = select(Vacancy.version).filter_by(id=bindparam("vacancy")).with_for_update(read=True)
_TO_SCORE = (Application.vacancy_id == bindparam("vacancy"), Application.manual_review_at.is_(None))
_ADD = insert(Score).on_conflict_do_nothing().inline().execution_options(preserve_rowcount=True)
# Locked in the order that a decision on a selection uses, so that the two cannot deadlock.
_RANKED = (
    select(Application.id)
    .where(among(Application.document_id), *_TO_SCORE)
    .order_by(Application.id)
    .with_for_update(key_share=True)
    .correlate(None)
)
_PUT_IN_FORCE = (
    update(Application)
    .where(
        Application.id == any_(func.array(_RANKED.scalar_subquery())),
        Application.score_id.is_distinct_from(Score.id),
        Score.document_id == Application.document_id,
        Score.vacancy_id == bindparam("vacancy"),
        Score.vacancy_version == bindparam("version"),
        Score.versions == bindparam("made_with"),
    )
    .values(score_id=Score.id, value=Score.value, score_versions=bindparam("versions_key"))
    .returning(Application.id)
)


def score_documents(
    session: Session, runtime: Runtime, vacancy_id: UUID, document_ids: Collection[int]
) -> None:
    version = _lock_version(session, runtime, vacancy_id)
    # Only now: the rescoring after a change of model waits for the vacancy's lock too.
    assessor = runtime.assessor()
    copy_scores(session, version, document_ids)
    statuses = _lock_unscored(session, assessor.versions, vacancy_id, document_ids)
    if review_ids := [key for key, status in statuses.items() if status == "needs_review"]:
        _clear_scores(session, vacancy_id, review_ids)
    _store(session, runtime, assessor, version, load_scorables(session, assessor, statuses))


def score_new(
    session: Session, runtime: Runtime, assessor: Assessor, vacancy_id: UUID, cv: Scorable
) -> None:
    """For a CV whose analysis this transaction stores. If that is outdated, a refresh rescores."""
    version = _lock_version(session, runtime, vacancy_id)
    if _lock_unscored(session, assessor.versions, vacancy_id, [cv.document_id]):
        _store(session, runtime, assessor, version, [cv])


def keep_in_review(
    session: Session, runtime: Runtime, versions: Versions, vacancy_id: UUID, document_id: int
) -> None:
    """If the vacancy is closed, give a newly readable document a result without a score.

    `versions` must name the pipeline that sent it to review, so that reopening replaces it.
    """
    version = _lock_version(session, runtime, vacancy_id)
    closed = exists().where(Vacancy.id == vacancy_id, Vacancy.closed_at.is_not(None))
    has_result = exists().where(
        Application.vacancy_id == vacancy_id,
        Application.document_id == document_id,
        Application.score_id.is_not(None) | Application.manual_review_at.is_not(None),
    )
    if session.scalar(select(closed & ~has_result)):
        row = {"document_id": document_id, "domains": [], "reason": "vacancy_closed"}
        _add_scores(session, version, versions, [row])


def _lock_version(session: Session, runtime: Runtime, vacancy_id: UUID) -> VacancyVersion:
    number = session.connection().scalars(_VERSION, {"vacancy": vacancy_id}).one()
    return _version(runtime, vacancy_id, number)


def _lock_unscored(
    session: Session, versions: Versions, vacancy_id: UUID, document_ids: Collection[int]
) -> dict[int, str]:
    """Return the status of each of `document_ids` that lacks an up-to-date result.

    Documents that another pipeline version read are skipped; reading them again scores them.
    The lock blocks an erasure, which would otherwise fail the whole batch.
    """
    has_score = exists().where(Score.document_id == Document.id, Score.vacancy_id == Vacancy.id)
    needs_score = case(
        (
            Application.document_id == Document.id,
            Application.score_id.is_(None) | has_stale_score(versions),
        ),
        # A CV that a newer one has replaced still gets its own result.
        else_=Vacancy.closed_at.is_(None) | ~has_score,
    )
    query = (
        select(Document.id, Document.status)
        .join(Application, Application.candidate_id == Document.candidate_id)
        .join(Vacancy, Vacancy.id == Application.vacancy_id)
        .where(among(Document.id), *_TO_SCORE, Document.pipeline == versions.pipeline, needs_score)
        .order_by(Document.id)
        .with_for_update(read=True, key_share=True, of=Document)
    )
    parameters = {"vacancy": vacancy_id, "ids": list(document_ids)}
    return dict(session.connection().execute(query, parameters).all())


def _clear_scores(session: Session, vacancy_id: UUID, document_ids: list[int]) -> None:
    """Remove documents that now need review from the ranking. Their history stays."""
    ranked = Application.id == any_(func.array(_RANKED.scalar_subquery()))
    clear = update(Application).where(ranked, Application.score_id.is_not(None))
    statement = clear.values(score_id=None, value=None).returning(Application.document_id)
    parameters = {"vacancy": vacancy_id, "ids": document_ids}
    touch(session, documents=session.connection().scalars(statement, parameters))


@lru_cache(maxsize=64)
def _version(runtime: Runtime, vacancy_id: UUID, number: int) -> VacancyVersion:
    with runtime.glance() as session:
        return session.get_one(VacancyVersion, (vacancy_id, number))


def _store(
    session: Session,
    runtime: Runtime,
    assessor: Assessor,
    version: VacancyVersion,
    cvs: Iterable[Scorable],
) -> None:
    rows = [
        {"document_id": cv.document_id, "domains": cv.domains, **_outcome(assessor, version, cv)}
        for cv in cvs
    ]
    if rows and (scored := _add_scores(session, version, assessor.versions, rows)):
        record(session, "screenings.scored", vacancy_id=version.vacancy_id, screening_ids=scored)
        if runtime.settings.summaries == "top":
            request_top_summaries(session, version.vacancy_id)


def _add_scores(
    session: Session, version: VacancyVersion, versions: Versions, rows: list[dict[str, Any]]
) -> Collection[UUID]:
    """Insert `rows` as current scores, and return the ids of the applications that changed."""
    connection, document_ids = session.connection(), [row["document_id"] for row in rows]
    common_columns = {
        "vacancy_id": version.vacancy_id,
        "vacancy_version": version.version,
        "versions": versions,
    }
    added_count = connection.execute(_ADD, [row | common_columns for row in rows]).rowcount
    parameters = {
        "vacancy": version.vacancy_id,
        "version": version.version,
        "made_with": versions,
        "versions_key": format_score_versions(version.version, versions),
        "ids": document_ids,
    }
    application_ids = connection.scalars(_PUT_IN_FORCE, parameters).all()
    if added_count or application_ids:
        touch(session, documents=document_ids)
    return application_ids


@lru_cache(maxsize=1)
def _matcher(assessor: Assessor, version: VacancyVersion) -> Matcher:
    return matcher_for(assessor, version.advert)


def _outcome(assessor: Assessor, version: VacancyVersion, cv: Scorable) -> dict[str, Any]:
    try:
        match = _matcher(assessor, version).match_dossier(cv.dossier, cv.vectors)
    except Exception as error:
        if is_outage(error):
            raise
        # One CV must not stop a whole vacancy's scoring. It goes to review instead.
        log.exception("Matching failed")
        return dict.fromkeys(("value", "match", "recommended", "meets_essentials"))
    essentials = [each.met for each in match.requirements if each.kind == "essential"]
    return {
        "value": match.score,
        "match": match,
        "recommended": match.score >= version.cutoff,
        "meets_essentials": all(met == "yes" for met in essentials),
    }

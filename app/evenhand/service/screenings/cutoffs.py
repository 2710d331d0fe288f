"""Applies a new cut-off to existing scores without matching any CV again."""

from collections.abc import Collection

from sqlalchemy import Text, cast, func, literal, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session, aliased

from evenhand.service.cvs.tables import Document
from evenhand.service.database.base import among, now
from evenhand.service.events.service import record
from evenhand.service.exports.changes import touch
from evenhand.service.screenings.tables import Application, Score
from evenhand.service.vacancies.tables import VacancyVersion

_COPIED_COLUMNS = (
    "document_id",
    "vacancy_id",
    "versions",
    "value",
    "match",
    "reason",
    "meets_essentials",
    "domains",
)


def copy_scores(session: Session, version: VacancyVersion, document_ids: Collection[int]) -> None:
    """Copy to `version` the current scores of versions that differ from it only in the cut-off.

    The earlier rows stay, because decisions and the history refer to the cut-off of their time.
    The caller holds the vacancy's lock.
    """
    selected = (
        Application.vacancy_id == version.vacancy_id,
        among(Application.document_id, list(document_ids)),
    )
    scores = select(Score.vacancy_version).join(Application, Application.score_id == Score.id)
    earlier_versions = session.scalars(
        select(VacancyVersion)
        .filter_by(vacancy_id=version.vacancy_id)
        .where(VacancyVersion.version < version.version)
        .where(VacancyVersion.version.in_(scores.where(*selected)))
    )
    numbers = [earlier.version for earlier in earlier_versions if earlier.advert == version.advert]
    if not numbers:
        return
    # Documents, then applications by id: the lock order of scoring, erasure and decisions.
    documents = select(Document.id).where(among(Document.id, list(document_ids)))
    session.execute(documents.order_by(Document.id).with_for_update(read=True, key_share=True))
    applications = select(Application.id).where(*selected).order_by(Application.id)
    session.execute(applications.with_for_update(key_share=True))

    copied = (*selected, Application.score_id == Score.id, Score.vacancy_version.in_(numbers))
    rows = select(
        *(getattr(Score, name) for name in _COPIED_COLUMNS),
        literal(version.version),
        Score.value >= version.cutoff,
        literal(now()),
    ).where(*copied)
    columns = [*_COPIED_COLUMNS, "vacancy_version", "recommended", "created_at"]
    connection = session.connection()
    connection.execute(insert(Score).from_select(columns, rows).on_conflict_do_nothing())
    copy = aliased(Score)
    old_prefix_length = func.length(cast(Score.vacancy_version, Text))
    versions_suffix = func.substr(Application.score_versions, old_prefix_length + 1, type_=Text)
    updated = connection.execute(
        update(Application)
        .where(*copied, copy.vacancy_version == version.version, copy.versions == Score.versions)
        .where(copy.document_id == Score.document_id, copy.vacancy_id == Score.vacancy_id)
        .values(score_id=copy.id, score_versions=literal(str(version.version)) + versions_suffix)
        .returning(Application.id, copy.recommended != Score.recommended)
    ).all()
    touch(session, documents=document_ids)
    if changed_ids := [application_id for application_id, changed in updated if changed]:
        record(
            session, "screenings.scored", vacancy_id=version.vacancy_id, screening_ids=changed_ids
        )

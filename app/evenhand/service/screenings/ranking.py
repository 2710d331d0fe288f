"""Queries over a vacancy's applications: the ranking's filters, and its counts."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Literal, get_args
from uuid import UUID

from fastapi import Depends, Query
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from evenhand.audit.applicant import Outcome
from evenhand.pipeline.analysis import Versions
from evenhand.pipeline.result import Status
from evenhand.service.cvs.tables import Document, is_outdated
from evenhand.service.fields import Moment
from evenhand.service.screenings.staleness import has_stale_score
from evenhand.service.screenings.tables import Application, Score
from evenhand.service.screenings.views import OUTLINES, STATUS
from evenhand.service.vacancies.schemas import Counts
from evenhand.service.vacancies.tables import Vacancy

BEST_FIRST = (Application.position, Application.id)


@dataclass
class Filters:
    status: Status | None = None
    recommended: bool | None = None
    meets_essentials: Annotated[
        bool | None, Query(description="Whether the CV shows every essential requirement.")
    ] = None
    outcome: Outcome | Literal["undecided"] | None = None
    applied_after: Annotated[Moment | None, Query(description="Only newer applications.")] = None

    def applications(self) -> Select[Application]:
        query = select(Application).options(*OUTLINES)
        if self.status == "screened":
            query = query.where(Application.position <= 0)
        elif self.status:
            # The position lets the index skip all who have a score.
            query = query.join(Application.document)
            query = query.where(Application.position > 0, STATUS.in_([self.status]))
        if self.recommended is not None:
            query = query.where(Application.score.has(recommended=self.recommended))
        if self.meets_essentials is not None:
            query = query.where(Application.score.has(meets_essentials=self.meets_essentials))
        if self.outcome:
            outcome = None if self.outcome == "undecided" else self.outcome
            query = query.where(Application.outcome == outcome)
        if self.applied_after:
            query = query.where(Application.applied_at > self.applied_after)
        return query


FilterParameters = Annotated[Filters, Depends()]


def counts_of(
    session: Session, vacancy_ids: Collection[UUID], versions: Versions
) -> dict[UUID, Counts]:
    # Document is joined only for applications without a score.
    awaits_retry = (
        Vacancy.closed_at.is_(None)
        & (Document.status == "needs_review")
        & is_outdated(versions.pipeline)
    )
    conditions = {
        **{status: STATUS.in_([status]) for status in get_args(Status)},
        **{outcome: Application.outcome == outcome for outcome in get_args(Outcome)},
        "undecided": Application.outcome.is_(None),
        "rescoring": has_stale_score(versions) | awaits_retry,
        "recommended": Score.recommended.is_(True),
        "meets_essentials": Score.meets_essentials.is_(True),
    }
    rows = session.execute(
        select(Application.vacancy_id, func.count().label("total"))
        .add_columns(*(func.count().filter(met).label(name) for name, met in conditions.items()))
        .join(Vacancy, Vacancy.id == Application.vacancy_id)
        .outerjoin(Document, (Document.id == Application.document_id) & Application.value.is_(None))
        .outerjoin(Score, Score.id == Application.score_id)
        .where(Application.vacancy_id.in_(vacancy_ids))
        .group_by(Application.vacancy_id)
    )
    counted = {row.vacancy_id: Counts.model_validate(row) for row in rows}
    return {each: counted.get(each) or Counts() for each in vacancy_ids}

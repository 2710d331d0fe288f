"""Gathers who counts in an audit, with the results as they were at the time."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from uuid import UUID

from sqlalchemy import ColumnElement, Date, cast, func, select, true
from sqlalchemy.orm import Session

from evenhand.audit.answers import resolve_groups
from evenhand.audit.applicant import Applicant, Outcome, StageResult
from evenhand.audit.disclosure import mask_rare_stages
from evenhand.audit.hiring_stages import (
    StageOrder,
    VacancyHistory,
    canonicalise_stages,
    complete_histories,
    get_stage_key,
)
from evenhand.pipeline.analysis import Versions
from evenhand.service.audits.schemas import Scope
from evenhand.service.cvs.tables import Document
from evenhand.service.demographics.tables import Demographics
from evenhand.service.events.tables import Event
from evenhand.service.screenings.decisions import LATEST_FIRST, STANDING
from evenhand.service.screenings.tables import Application, Decision, Score
from evenhand.service.screenings.views import STATUS
from evenhand.service.vacancies.tables import Vacancy, VacancyVersion

REVEALS = ("identity.revealed", "original.downloaded")
UNNAMED_STAGE = "Before any named stage"


@dataclass(frozen=True)
class Counted:
    applicant: Applicant
    candidate_id: UUID
    document_id: int
    vacancy: VacancyVersion  # as it stands today
    score_today: float | None
    # Of the score that counts.
    versions: Versions | None
    vacancy_version: int | None
    scored_after_decision: bool


def vacancies_in(session: Session, scope: Scope) -> dict[UUID, VacancyVersion]:
    current = select(VacancyVersion).join(Vacancy).where(Vacancy.version == VacancyVersion.version)
    versions = session.scalars(current.where(*_vacancy_in(scope)))
    return {version.vacancy_id: version for version in versions}


def in_scope(scope: Scope) -> list[ColumnElement[bool]]:
    conditions = [Application.vacancy_id.in_(select(Vacancy.id).where(*_vacancy_in(scope)))]
    applied_on = cast(func.timezone("UTC", Application.applied_at), Date)
    return [*conditions, applied_on.between(*_period(scope))]


def _vacancy_in(scope: Scope) -> list[ColumnElement[bool]]:
    named = Vacancy.id.in_(scope.vacancy_ids) if scope.vacancy_ids else true()
    return [Vacancy.demo == bool(scope.demo), named]


def _period(scope: Scope) -> tuple[date, date]:
    return scope.period_start or date.min, scope.period_end or date.max


def label(vacancy: VacancyVersion) -> str:
    """Titles repeat, so each carries the start of the vacancy's id."""
    return f"{vacancy.advert.title} ({vacancy.vacancy_id.hex[:8]})"


def erased_before(session: Session, scope: Scope) -> int:
    """How many applications would be in this audit, had their candidates not been erased."""
    vacancies = set(map(str, session.scalars(select(Vacancy.id).where(*_vacancy_in(scope)))))
    start, end = _period(scope)
    return sum(
        vacancy in vacancies and start <= date.fromisoformat(day) <= end
        for erased in session.scalars(select(Event.data).filter_by(type="candidate.erased"))
        for vacancy, day in zip(erased["vacancy_ids"], erased["applied_on"], strict=True)
    )


def load_stage_results(
    session: Session, scope: Scope
) -> tuple[dict[UUID, list[StageResult]], list[str]]:
    """Return, by application id, the latest standing decision at each stage that it reached.

    Also returns notes on the stages that cannot be audited.
    """
    decisions = session.execute(
        select(Decision.application_id, Application.vacancy_id, Decision.stage, Decision.outcome)
        .join(Application, Application.id == Decision.application_id)
        .where(*in_scope(scope), STANDING)
        .order_by(*LATEST_FIRST)
    ).all()
    names = canonicalise_stages(decision.stage for decision in decisions if decision.stage)
    outcomes: dict[tuple[UUID, UUID], dict[str, Outcome]] = defaultdict(dict)
    is_unstaged_hire: dict[UUID, bool] = {}
    for decision in reversed(decisions):
        by_stage = outcomes[decision.application_id, decision.vacancy_id]
        if has_stage := bool(get_stage_key(decision.stage or "")):
            by_stage[names[decision.stage]] = decision.outcome
        is_unstaged_hire[decision.application_id] = decision.outcome == "hired" and not has_stage
    histories: dict[UUID, VacancyHistory] = {
        application_id: (vacancy_id.hex, tuple(by_stage.items()))
        for (application_id, vacancy_id), by_stage in outcomes.items()
    }
    order = StageOrder(Counter(histories.values()))
    for application_id, (vacancy, history) in histories.items():
        if is_unstaged_hire[application_id]:
            histories[application_id] = vacancy, order.complete_hire(vacancy, history)
    completed, notes = complete_histories(set(histories.values()), order)
    return {
        application_id: [
            StageResult(stage=stage, outcome=outcome) for stage, outcome in completed[key]
        ]
        for application_id, key in histories.items()
    }, notes


def _add_unnamed_stage(applicants: list[Applicant]) -> None:
    """Prepend UNNAMED_STAGE in vacancies where some were rejected before any named stage."""
    staged = {applicant.vacancy for applicant in applicants if applicant.stages}
    vacancies = {
        applicant.vacancy
        for applicant in applicants
        if applicant.vacancy in staged and applicant.outcome == "rejected" and not applicant.stages
    }
    for applicant in applicants:
        if applicant.vacancy in vacancies and applicant.outcome:
            outcome = "advanced" if applicant.stages else applicant.outcome
            applicant.stages.insert(0, StageResult(stage=UNNAMED_STAGE, outcome=outcome))


def counted(session: Session, scope: Scope) -> list[Counted]:
    decision = (
        select(Decision.outcome, Decision.score_id, Decision.decided_at)
        .where(Decision.application_id == Application.id, STANDING)
        .order_by(*LATEST_FIRST)
        .limit(1)
        .lateral()
    )
    revealed = select(Event.id).where(
        Event.candidate_id == Application.candidate_id,
        Event.type.in_(REVEALS),
        Event.created_at <= decision.c.decided_at,
    )
    # What Evenhand made of imported history played no part in it.
    screened = true() if scope.backtest else ~Application.sent_as_history
    in_force = Score.id == func.coalesce(decision.c.score_id, Application.score_id)
    rows = session.execute(
        select(
            Application.id,
            Application.candidate_id,
            Application.vacancy_id,
            Application.document_id,
            Application.value.label("today"),
            Application.imported.label("imported"),
            (screened & (STATUS == "needs_review")).label("in_review"),
            Demographics.groups,
            decision.c.outcome,
            revealed.exists().label("revealed"),
            (Score.created_at > decision.c.decided_at).label("late"),
            Score.value,
            Score.recommended,
            Score.domains,
            Score.versions,
            Score.vacancy_version,
            VacancyVersion.cutoff,
        )
        .select_from(Application)
        .join(Document, Document.id == Application.document_id)
        .outerjoin(decision, true())
        .outerjoin(Score, in_force & screened)
        .outerjoin(
            VacancyVersion,
            (VacancyVersion.vacancy_id == Score.vacancy_id)
            & (VacancyVersion.version == Score.vacancy_version),
        )
        .outerjoin(Demographics, Demographics.candidate_id == Application.candidate_id)
        .where(*in_scope(scope))
        .order_by(Application.id)
    ).all()
    vacancies = vacancies_in(session, scope)
    stage_results, _ = load_stage_results(session, scope)
    results = []
    for row in rows:
        vacancy = vacancies[row.vacancy_id]
        applicant = Applicant(
            vacancy=label(vacancy),
            groups=row.groups or {},
            score=row.value,
            cutoff=row.cutoff,
            recommended=row.recommended,
            needs_review=row.value is None and row.in_review,
            domains=row.domains or [],
            outcome=row.outcome,
            revealed_before_decision=row.revealed,
            imported=row.imported,
            stages=stage_results.get(row.id, []),
        )
        result = Counted(
            applicant=applicant,
            candidate_id=row.candidate_id,
            document_id=row.document_id,
            vacancy=vacancy,
            score_today=None if row.value is None else row.today,
            versions=row.versions,
            vacancy_version=row.vacancy_version,
            scored_after_decision=bool(row.late)
            and row.value is not None
            and not row.imported
            and row.outcome != "withdrawn",
        )
        results.append(result)
    _add_unnamed_stage([result.applicant for result in results])
    mask_rare_stages([result.applicant for result in results])
    resolve_groups([result.applicant for result in results])
    return results

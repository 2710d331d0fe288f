"""An audit's first step: its tables, and the rows that they were counted from."""

from collections import Counter, defaultdict
from random import Random

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from evenhand.audit import words
from evenhand.audit.replay import vacancies_with_gaps
from evenhand.audit.report import Context, ModelFairness, Report
from evenhand.audit.screening import audit_applicants
from evenhand.service.audits.applicants import (
    Counted,
    counted,
    erased_before,
    in_scope,
    load_stage_results,
)
from evenhand.service.audits.schemas import Scope
from evenhand.service.audits.tables import Audit, AuditRow
from evenhand.service.candidates.tables import Candidate
from evenhand.service.database.base import now
from evenhand.service.models.tables import active_id
from evenhand.service.models.versions import version_and_card
from evenhand.service.screenings.tables import Application

# A replay scores every CV once for each requirement.
MAX_REPLAYED = 10


def take_snapshot(session: Session, audit: Audit) -> None:
    scope = audit.scope
    # An erasure waits for this step, so that nobody is both counted and reported as erased.
    people = select(Application.candidate_id).where(*in_scope(scope))
    held = select(Candidate.id).where(Candidate.id.in_(people)).order_by(Candidate.id)
    session.execute(held.with_for_update(read=True, key_share=True))
    rows = counted(session, scope)
    report = audit_applicants([row.applicant for row in rows], exclude_small=scope.exclude_small)
    if late := sum(row.scored_after_decision for row in rows):
        report.notes.append(
            f"For {words.counted(late, 'decision')}, the score was made only afterwards."
        )
    report.notes += load_stage_results(session, scope)[1]
    report.model = _active_model(session)
    scored = [at for at, row in enumerate(rows) if row.score_today is not None]
    sample = set(Random(audit.id.int).sample(scored, min(scope.counterfactuals, len(scored))))
    replayed = _to_replay(scope, report, [rows[at] for at in scored])
    audit.report, audit.context = report, _context(session, scope, rows)
    stored = [
        {
            "audit_id": audit.id,
            "candidate_id": row.candidate_id,
            "applicant": row.applicant,
            "to_replay": row.score_today is not None and row.applicant.vacancy in replayed,
            "to_rewrite": at in sample,
            "document_id": row.document_id,
            "vacancy_id": row.vacancy.vacancy_id,
            "vacancy_version": row.vacancy.version,
        }
        for at, row in enumerate(rows)
    ]
    if stored:
        session.execute(insert(AuditRow), stored)


def _active_model(session: Session) -> ModelFairness:
    version, card = version_and_card(session, active_id(session))
    if (found := card.evaluation) is None:
        return ModelFairness(version=version, fairness_index=None, note="It was not evaluated.")
    return ModelFairness(
        version=version, fairness_index=found.fairness_index, note=found.fairness_note
    )


def _to_replay(scope: Scope, report: Report, scored: list[Counted]) -> list[str]:
    if scope.replay is False or not scored:
        return []
    names = vacancies_with_gaps(report, only=scored[0].applicant.vacancy)
    if scope.replay:
        sizes = Counter(row.applicant.vacancy for row in scored)
        names += [name for name, _ in sizes.most_common() if name not in names]
    if len(names) > MAX_REPLAYED:
        report.notes.append(
            f"{MAX_REPLAYED} of {len(names):,} vacancies were replayed, significant gaps first."
            " Audit any other alone to replay it."
        )
    return names[:MAX_REPLAYED]


def _context(session: Session, scope: Scope, rows: list[Counted]) -> Context:
    versions = defaultdict(set)
    for row in rows:
        if row.versions:
            for part, version in row.versions:
                versions[part].add(version)
            versions[row.applicant.vacancy].add(f"version {row.vacancy_version}")
    vacancies = sorted({row.applicant.vacancy for row in rows})
    return Context(
        scope="; ".join(vacancies) if len(vacancies) <= 5 else f"{len(vacancies):,} vacancies",
        audit_date=now().date(),
        period_start=scope.period_start,
        period_end=scope.period_end,
        distribution_date=scope.distribution_date,
        data_source=_data_source(scope, rows),
        versions={part: ", ".join(sorted(used)) for part, used in versions.items()},
        demo=bool(scope.demo),
        erased_rows=erased_before(session, scope),
    )


def _data_source(scope: Scope, rows: list[Counted]) -> str:
    if scope.demo:
        return "Fictional demo applicants, with made-up demographics and decisions."
    source = "Historical data: this employer's applications, with self-declared demographics."
    if imported := [row.applicant for row in rows if row.applicant.imported]:
        source += f" Evenhand did not screen {len(imported):,} of them at the time"
        if tested := sum(one.score is not None for one in imported):
            return f"{source}; {tested:,} of those were scored afterwards, as test data."
        return f"{source}; those count in the decisions only."
    return source

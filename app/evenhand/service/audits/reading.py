"""The only path from a stored audit to a response: it applies the disclosure rules, and logs."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from sqlalchemy.orm import Session

from evenhand.audit.disclosure import TOO_SMALL, restrict_report, withhold_figures
from evenhand.audit.report import Context, Report
from evenhand.service.audits.applicants import label, vacancies_in
from evenhand.service.audits.schemas import AuditListed, AuditRead, SummaryDetails
from evenhand.service.audits.tables import Audit
from evenhand.service.events.service import record
from evenhand.service.problems import find

MAX_VACANCIES_NAMED = 5


def read_audit(session: Session, audit_id: UUID, key_id: UUID) -> AuditRead:
    audit = find(session, Audit, audit_id)
    # A pending audit's report is unfinished.
    report = read_report(session, audit, key_id) if audit.status == "done" else Report(tables=[])
    return AuditRead(**dict(_build_listing(session, audit)), **dict(report))


def read_report(session: Session, audit: Audit, key_id: UUID, **event_data: Any) -> Report:
    assert audit.report is not None
    record(session, "demographics.read", key_id=key_id, audit_id=audit.id, **event_data)
    return withhold_figures(audit.report) if audit.too_small else restrict_report(audit.report)


def read_listings(session: Session, audits: Sequence[Audit], key_id: UUID) -> list[AuditListed]:
    if audit_ids := [audit.id for audit in audits if audit.status == "done"]:
        record(session, "demographics.read", key_id=key_id, audit_ids=audit_ids)
    return [_build_listing(session, audit) for audit in audits]


def build_context(session: Session, audit: Audit, *overrides: SummaryDetails) -> Context:
    """The stored context, with the details given for the audit and then those in `overrides`."""
    assert audit.context is not None
    update = {
        name: value
        for details in (audit.scope, *overrides)
        for name in SummaryDetails.model_fields
        if (value := getattr(details, name))
    }
    # The stored scope names the vacancies of the audit's rows, so it is empty without any.
    update["scope"] = audit.context.scope or _describe_scope(session, audit)
    return audit.context.model_copy(update=update)


def _describe_scope(session: Session, audit: Audit) -> str:
    if not audit.scope.vacancy_ids:
        return "All demo vacancies" if audit.scope.demo else "All vacancies"
    labels = sorted(map(label, vacancies_in(session, audit.scope).values()))
    return "; ".join(labels) if len(labels) <= MAX_VACANCIES_NAMED else f"{len(labels):,} vacancies"


def _build_listing(session: Session, audit: Audit) -> AuditListed:
    listing = AuditListed.model_validate(audit)
    if audit.context:
        listing.context = build_context(session, audit)
    if audit.too_small:
        listing.headline, listing.adverse_findings = TOO_SMALL, None
    return listing

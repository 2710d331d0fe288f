"""A finished audit as files."""

from typing import Literal
from uuid import UUID

from fastapi import Response
from sqlalchemy.orm import Session

from evenhand.audit.counterfactuals import write_trials
from evenhand.audit.disclosure import TOO_SMALL, is_too_small, restrict_rows
from evenhand.audit.report import Report
from evenhand.audit.rows import write_rows
from evenhand.service.audits.reading import build_context, read_report
from evenhand.service.audits.schemas import FileOptions
from evenhand.service.audits.steps import load_rows, trials_of
from evenhand.service.audits.tables import Audit
from evenhand.service.downloads import download
from evenhand.service.problems import Problem, find

FileName = Literal[
    "report.html", "report.pdf", "summary.html", "summary.pdf", "rows.csv", "counterfactuals.csv"
]
MEDIA_TYPES = {"html": "text/html", "pdf": "application/pdf", "csv": "text/csv"}


def audit_file(
    session: Session, audit_id: UUID, name: FileName, options: FileOptions, key_id: UUID
) -> Response:
    audit = find(session, Audit, audit_id)
    if audit.status == "failed":
        raise Problem(409, "This audit failed. Run another.")
    if audit.status == "pending":
        raise Problem(409, "This audit is still running. Try again.", {"Retry-After": "5"})
    kind, extension = name.split(".")
    if kind != "summary" and options != FileOptions():
        raise Problem(422, "Only `summary.html` and `summary.pdf` take query parameters.")
    event_data = {"all_counts": True} if options.all_counts else {}
    report = read_report(session, audit, key_id, **event_data)
    context = build_context(session, audit, options)
    if extension == "csv":
        content = _write_csv(session, audit, report, kind)
    else:
        from evenhand.audit import render  # its fonts are slow to load

        if audit.too_small:
            document = render.build_withheld_report(report, context)
        elif kind == "report":
            document = render.full_report(report, context)
        elif missing := render.find_missing_details(report, context):
            fields = ", ".join(f"`{field}`" for field in missing)
            raise Problem(422, f"The public summary must state more. Add {fields} to this request.")
        else:
            document = render.public_summary(report, context, all_counts=options.all_counts)
        content = (
            render.to_pdf(document) if extension == "pdf" else render.to_html(document).encode()
        )
    suffix = "-all-counts" if options.all_counts else ""
    filename = f"audit-{context.audit_date}-{audit_id.hex[:8]}-{kind}{suffix}.{extension}"
    return download(content, filename, MEDIA_TYPES[extension])


def _write_csv(session: Session, audit: Audit, report: Report, kind: str) -> bytes:
    if audit.too_small:
        raise Problem(409, TOO_SMALL)
    rows = load_rows(session, audit)
    if report.applicants and is_too_small(rows):
        raise Problem(409, "After erasures, too few of this audit's rows remain to be exported.")
    if kind == "rows":
        return write_rows(restrict_rows([row for _, row in rows]), report.applicants - len(rows))
    tried = max((counterfactual.cvs for counterfactual in report.counterfactuals), default=0)
    trials = trials_of(session, audit)
    return write_trials(trials, erased=tried - len(trials))

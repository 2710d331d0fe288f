"""A vacancy's ranking as a spreadsheet. It is as blind as the ranking itself.

Rows come from one streamed query and plain JSON, since ORM objects and pydantic models are far
slower. tests/service/test_exports.py compares each cell with the ranking that the API lists.
"""

import typing
from collections.abc import Generator
from contextlib import closing
from itertools import batched
from typing import Any
from uuid import UUID

from psycopg.rows import dict_row
from pydantic_core import from_json
from sqlalchemy import Select, Text, case, cast, func, select, text
from sqlalchemy.orm import Session

from evenhand.pipeline.result_cells import format_requirements
from evenhand.service.cvs.tables import Document
from evenhand.service.database.connection import driver_of
from evenhand.service.exports.changes import snapshot
from evenhand.service.keys.access import external_id_for
from evenhand.service.keys.tables import Key
from evenhand.service.runtime import Runtime
from evenhand.service.screenings.ranking import BEST_FIRST, Filters
from evenhand.service.screenings.tables import Application, Score
from evenhand.spreadsheet import write_csv, write_csv_rows

COLUMNS = (
    "rank",
    "score",
    "band",
    "recommended",
    "status",
    "reason",
    "outcome",
    "years_of_experience",
    "essentials_met",
    "essentials_not_shown",
    "desirables_met",
    "flags",
    "summary",
    "summary_source",
    "applied_at",
    "vacancy_version",
    "imported",
    "screening_id",
    "candidate_id",
    "cv_id",
    "application_external_id",
)
BATCH_ROWS = 500

type Row = dict[str, Any]


def stream_ranking_csv(
    runtime: Runtime, vacancy_id: UUID, filters: Filters, key: Key
) -> Generator[bytes]:
    """Closing the generator cancels the query."""
    with snapshot(runtime) as session:
        ranks = _load_ranks(session, vacancy_id)
        yield write_csv(COLUMNS, [])
        # Follow the ranking's index: a sort would read every row before it returned the first.
        session.execute(text("SET LOCAL enable_sort = off"))
        query = _build_query(vacancy_id, filters).compile(
            runtime.engine, compile_kwargs={"render_postcompile": True}
        )
        cursor = driver_of(session).cursor(row_factory=dict_row)
        rows = cursor.stream(query.string, query.params, size=BATCH_ROWS)
        with closing(typing.cast(Generator[Row], rows)):
            for batch in batched(rows, BATCH_ROWS, strict=False):
                yield write_csv_rows(_build_cells(row, ranks, key) for row in batch)


def _load_ranks(session: Session, vacancy_id: UUID) -> dict[float, int]:
    """The rank of each distinct score, of which there are at most 10,001, whatever the filters."""
    counts = (
        select(Application.position, func.count())
        .where(Application.vacancy_id == vacancy_id, Application.position <= 0)
        .group_by(Application.position)
        .order_by(Application.position)
    )
    ranks, next_rank = {}, 1
    for position, count in session.execute(counts):
        ranks[position] = next_rank
        next_rank += count
    return ranks


def _build_query(vacancy_id: UUID, filters: Filters) -> Select[*tuple[Any, ...]]:
    applied_at = func.to_char(Application.applied_at, 'YYYY-MM-DD"T"HH24:MI:SSTZH:TZM')
    query = (
        select(
            Application.position,
            Application.outcome,
            Application.imported.label("imported"),
            Application.manual_review_at.is_not(None).label("manual_review"),
            Application.external_id,
            applied_at.label("applied_at"),
            cast(Application.id, Text).label("screening_id"),
            cast(Application.candidate_id, Text).label("candidate_id"),
            cast(Application.cv_id, Text).label("cv_id"),
            Document.outline,
            Document.summary,
            case((Document.status != "screened", Document.reading)).label("failed_reading"),
            Score.match,
            Score.reason.label("unscored_reason"),
            Score.recommended,
            Score.vacancy_version,
        )
        .join(Document, Document.id == Application.document_id)
        .outerjoin(Score, Score.id == Application.score_id)
        .where(Application.vacancy_id == vacancy_id)
        .order_by(*BEST_FIRST)
    )
    condition = filters.applications().whereclause
    return query if condition is None else query.where(condition)


def _parse_outline(row: Row) -> Row:
    """The fields of `outline_of` that the spreadsheet shows."""
    is_scored = row["vacancy_version"] is not None
    outline: Row = {}
    if row["outline"] and (is_scored or row["manual_review"]):
        outline |= from_json(row["outline"], cache_strings="keys")
        if row["summary"]:
            outline["summary"] = from_json(row["summary"])
    elif row["failed_reading"]:
        outline |= from_json(row["failed_reading"]) | {"status": "needs_review"}
    else:
        return {"status": "pending"}
    if row["match"]:
        match = from_json(row["match"], cache_strings="keys")
        match["flags"] = outline["flags"] + match["flags"]
        outline |= match | {"status": "screened", "reason": None}
    if row["manual_review"]:
        outline |= {"status": "needs_review", "reason": "manual_review_requested"}
    elif is_scored and not row["match"]:
        outline |= {
            "status": "needs_review",
            "reason": row["unscored_reason"] or "processing_failed",
        }
    return outline


def _build_cells(row: Row, ranks: dict[float, int], key: Key) -> list[object]:
    outline = _parse_outline(row)
    summary = outline.get("summary") or {}
    cells = row | outline | format_requirements(outline.get("requirements", ()))
    cells["rank"] = ranks.get(row["position"])
    cells["flags"] = " | ".join(outline.get("flags", ()))
    cells["summary"], cells["summary_source"] = summary.get("text"), summary.get("source")
    cells["application_external_id"] = external_id_for(key, row["external_id"])
    return list(map(cells.get, COLUMNS))

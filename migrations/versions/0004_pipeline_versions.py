"""The pipeline version of documents and vacancies, and the versions of each current score."""

import json
from itertools import pairwise
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def find_parsed_index(adverts: list[dict[str, Any]]) -> int | None:
    """Return the index of the parser's output for the last description, or None if unknown.

    The first version always is one. A version with a new description may have been sent together
    with edited requirements. It counts as the parser's output only if all its requirements occur
    in that description, and it has the previous output's requirements that still occur there.
    """
    parsed_index, is_known = 0, True
    for index, (previous, advert) in enumerate(pairwise(adverts), 1):
        description = advert["description"]
        if description == previous["description"]:
            continue
        earlier, current = (
            {(item["text"], item["kind"], item["weight"]) for item in source["requirements"]}
            for source in (adverts[parsed_index], advert)
        )
        has_addition = any(text not in description for text, *_ in current)
        has_removal = any(text in description for text, *_ in earlier - current)
        if is_known := not (has_addition or has_removal):
            parsed_index = index
    return parsed_index if is_known else None


def store_parsed_adverts() -> None:
    connection = op.get_bind()
    query = "SELECT vacancy_id, array_agg(advert ORDER BY version) FROM vacancy_versions GROUP BY 1"
    statement = sa.text("UPDATE vacancies SET parsed_advert = :advert WHERE id = :id")
    for vacancy_id, adverts in connection.execute(sa.text(query)):
        if (index := find_parsed_index(list(map(json.loads, adverts)))) is not None:
            connection.execute(statement, {"advert": adverts[index], "id": vacancy_id})


def upgrade() -> None:
    op.add_column("documents", sa.Column("pipeline", sa.Text()))
    op.add_column("vacancies", sa.Column("pipeline", sa.Text()))
    op.add_column("vacancies", sa.Column("parsed_advert", sa.Text()))
    op.add_column("scores", sa.Column("reason", sa.Text()))
    op.add_column("applications", sa.Column("score_versions", sa.Text()))
    store_parsed_adverts()
    op.execute("""
        UPDATE applications
        SET score_versions = concat_ws(
            ' ', vacancy_version, parts.encoder, parts.model, parts.skills, '0')
        FROM scores, json_to_record(scores.versions::json)
            parts(encoder text, model text, skills text)
        WHERE scores.id = applications.score_id
    """)
    op.execute("""
        UPDATE procrastinate_jobs SET priority = CASE task_name WHEN 'refresh' THEN -30 ELSE -20 END
        WHERE task_name IN ('refresh', 'rescore', 'score')
    """)
    op.create_index(
        op.f("documents_status_versions_pipeline_idx"),
        "documents",
        ["status", "versions", "pipeline"],
    )
    op.create_index(
        op.f("applications_vacancy_id_score_versions_idx"),
        "applications",
        ["vacancy_id", "score_versions"],
        postgresql_where=sa.text("value IS NOT NULL"),
    )

"""Mark the stored audits whose scope is too small to show figures"""

import json

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

MIN_PEOPLE = 10
COUNT_ROWS = sa.text("""
    SELECT count(*), count(DISTINCT candidate_id), count(DISTINCT candidate_id) FILTER (
        WHERE EXISTS (SELECT FROM json_each_text(CAST(applicant AS json) -> 'groups')
                      WHERE value NOT IN ('declined', 'unrecognised')))
    FROM audit_rows WHERE audit_id = :id
""")


def upgrade() -> None:
    op.add_column(
        "audits", sa.Column("too_small", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    connection = op.get_bind()
    for audit_id in connection.scalars(
        sa.text("SELECT id FROM audits WHERE status = 'done'")
    ).all():
        parameters = {"id": audit_id}
        query = sa.text("SELECT report FROM audits WHERE id = :id")
        report = json.loads(connection.execute(query, parameters).scalar_one())
        row_count, people, respondents = connection.execute(COUNT_ROWS, parameters).one()
        # Erased candidates have no row. Each counts as a person, and as a respondent as far as the
        # report's own counts allow.
        erased = report["applicants"] - row_count
        answers = sum(group["steps"]["applied"] for group in report["funnel"] if group["by"])
        respondents = min(respondents + erased, answers)
        if 0 < people + erased < MIN_PEOPLE or 0 < respondents < MIN_PEOPLE:
            connection.execute(
                sa.text("UPDATE audits SET too_small = true WHERE id = :id"), parameters
            )

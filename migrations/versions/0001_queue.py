"""Procrastinate's job queue."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    # Imported here because Alembic loads this file at every start.
    from procrastinate.schema import SchemaManager

    op.execute(sa.text(SchemaManager.get_schema()))
    # Without it, taking each job reads the whole queue to see whether its lock is free.
    op.execute(
        "CREATE INDEX procrastinate_jobs_waiting_lock_idx ON procrastinate_jobs (lock)"
        " WHERE status IN ('todo', 'doing')"
    )

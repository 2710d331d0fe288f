"""Procrastinate's schema changes from 3.10 to 3.12."""

from importlib.resources import files

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    # Migration 0001 applies the installed version's schema, so a new database has these changes.
    if op.get_bind().scalar(sa.text("SELECT to_regtype('procrastinate_lock_mode')")) is None:
        scripts = files("procrastinate.sql").joinpath("migrations").iterdir()
        for script in sorted(scripts, key=lambda path: path.name):
            if script.name.startswith(("03.11.", "03.12.")):
                # Migrations run in one transaction, where CONCURRENTLY is not allowed.
                op.execute(sa.text(script.read_text("utf-8").replace(" CONCURRENTLY", "")))
    # Procrastinate 3.12 has an identical index.
    op.execute("DROP INDEX procrastinate_jobs_waiting_lock_idx")

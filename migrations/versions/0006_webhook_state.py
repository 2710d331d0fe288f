"""Webhooks can be disabled and throttled, and their secrets rotated."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for name in ("disabled_at", "throttled_until", "previous_secret_expires_at"):
        op.add_column("webhooks", sa.Column(name, sa.DateTime(timezone=True), nullable=True))
    op.add_column("webhooks", sa.Column("previous_secret", sa.Text(), nullable=True))

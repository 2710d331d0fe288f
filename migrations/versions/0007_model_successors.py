"""A model points to the model that was refitted from it."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("models", sa.Column("successor_id", sa.Uuid(), nullable=True))
    op.create_foreign_key("models_successor_id_fkey", "models", "models", ["successor_id"], ["id"])

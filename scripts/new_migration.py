"""Writes a migration for whatever the models have and the migrations lack.

Usage: python scripts/new_migration.py "What changes"
"""

import sys
import tempfile
from pathlib import Path

from alembic import command
from alembic.script import ScriptDirectory

from evenhand.service.database.access import open_database
from evenhand.service.database.connection import open_engine
from evenhand.service.database.migrate import alembic_config
from evenhand.service.database.tables import metadata
from evenhand.settings import Settings

with (
    tempfile.TemporaryDirectory() as folder,
    open_database(Settings(data_dir=Path(folder), database_url=None)) as database,
    open_engine(database.conninfo).begin() as connection,
):
    config = alembic_config(connection)
    config.attributes["metadata"] = metadata
    head = ScriptDirectory.from_config(config).get_current_head() or "0"
    command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{int(head) + 1:04}")

"""`evenhand backup` and `evenhand restore`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from evenhand.cli.options import DataDir, load_settings
from evenhand.errors import UserError


def backup(
    file: Annotated[
        Path | None, typer.Argument(help="A new file, or a folder. By default, a dated file here.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Save everything to one file, and print its name. The server may be running or not."""
    from evenhand.service.database.access import database_exists, open_database
    from evenhand.service.database.backup import back_up

    settings = load_settings(data_dir=data_dir)
    if not database_exists(settings):
        raise UserError(f"There is no database in {settings.data_dir}. Name one with --data-dir.")
    target = file or Path()
    if target.is_dir():
        target /= f"evenhand-{datetime.now(UTC):%Y%m%d-%H%M%S}.backup"
    # Unmigrated: a backup taken before an upgrade must still open in the earlier release.
    with open_database(settings, migrated=False) as database:
        back_up(database.conninfo, target)
    print(target)


def restore(
    file: Annotated[
        Path, typer.Argument(help="Made by `evenhand backup`.", exists=True, dir_okay=False)
    ],
    data_dir: DataDir = None,
) -> None:
    """Load a backup into a new data folder, or the empty database at EVENHAND_DATABASE_URL."""
    from evenhand.service.database import backup
    from evenhand.service.database.access import open_database

    with open_database(load_settings(data_dir=data_dir), migrated=False) as database:
        backup.restore(database.conninfo, file)
    print("Restored. Erase again anyone who was erased since, and revoke any key that was revoked.")

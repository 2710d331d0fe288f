"""Brings a database to this release's schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection
from sqlalchemy.orm import Session

import evenhand
from evenhand.errors import UserError
from evenhand.service.database.connection import lock, open_engine


def alembic_config(connection: Connection) -> Config:
    package = Path(evenhand.__file__).parent
    # Inside the package in a wheel; beside app/ in a checkout.
    folder = package / "migrations"
    if not folder.is_dir():
        folder = package.parents[1] / "migrations"
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


def migrate(conninfo: str) -> None:
    engine = open_engine(conninfo)
    with Session(engine) as session, session.begin():
        # Servers that start together migrate one after the other, so only once.
        lock(session, "migrations")
        try:
            command.upgrade(alembic_config(session.connection()), "head")
        except CommandError as error:
            raise UserError(
                f"This database was made by a newer Evenhand; upgrade this one. ({error})"
            ) from None
    engine.dispose()

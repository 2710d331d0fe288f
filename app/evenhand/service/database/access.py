"""Gives each command a migrated database: the configured one, or the data folder's own."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from evenhand.errors import UserError
from evenhand.service.database.connection import check_reachable
from evenhand.service.database.embedded import EmbeddedPostgres
from evenhand.service.database.migrate import migrate
from evenhand.service.database.ownership import SharedPostgres
from evenhand.settings import Settings


@dataclass(frozen=True)
class Database:
    conninfo: str
    embedded: SharedPostgres | None = None

    def ensure_running(self) -> str | None:
        """The current conninfo, which changes with the embedded server's owner; None if down."""
        return self.embedded.ensure_running() if self.embedded else self.conninfo


@contextmanager
def open_database(
    settings: Settings, *, lasting: bool = False, migrated: bool = True
) -> Iterator[Database]:
    """Use the embedded server if it is running, else run it until the block ends.

    A short command keeps others waiting, since its server would vanish under them.
    A `lasting` one lets them in.
    """
    with ExitStack() as stack:
        if settings.database_url:
            # SQLAlchemy's spelling, postgresql+psycopg://, is common in settings.
            url = re.sub(r"^(\w+)\+\w+://", r"\1://", settings.database_url.get_secret_value())
            database = Database(url)
        else:
            database = _embedded(settings, lasting, stack)
        check_reachable(database.conninfo)
        if migrated:
            migrate(database.conninfo)
        yield database


def database_exists(settings: Settings) -> bool:
    """Opening a data folder that has no database would create one."""
    return bool(settings.database_url) or EmbeddedPostgres(settings.data_dir.expanduser()).exists()


def _embedded(settings: Settings, lasting: bool, stack: ExitStack) -> Database:
    data_dir = settings.data_dir.expanduser().resolve()
    postgres = SharedPostgres(data_dir)
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        postgres.election_lock.acquire()
    except OSError as error:
        raise UserError(f"Cannot use {data_dir} as the data folder: {error.strerror}") from None
    stack.callback(postgres.election_lock.release)
    stack.callback(postgres.stop_if_owner)
    database = Database(postgres.wait_for_conninfo(), postgres)
    if lasting:
        postgres.election_lock.release()
    return database

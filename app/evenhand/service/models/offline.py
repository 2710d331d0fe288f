"""The database as a command uses it, whether a server is running or not."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.orm import Session

from evenhand.service.database.access import open_database
from evenhand.service.database.connection import open_engine
from evenhand.service.resources import modules_named
from evenhand.settings import Settings


@contextmanager
def transaction(settings: Settings) -> Iterator[Session]:
    # Activation enqueues jobs by name.
    modules_named("tasks")
    with open_database(settings) as database:
        engine = open_engine(database.conninfo)
        with Session(engine) as session, session.begin():
            yield session
        engine.dispose()

"""Connections to Postgres, and its advisory locks."""

from collections.abc import Callable
from typing import cast

import psycopg
from sqlalchemy import Connection, Engine, create_engine, event, text
from sqlalchemy.engine.default import DefaultExecutionContext
from sqlalchemy.orm import Session
from sqlalchemy.pool import ConnectionPoolEntry

from evenhand.errors import UserError

MAX_POOLED_BUFFER_BYTES = 4 * 2**20

_EXCLUSIVE = text("SELECT pg_advisory_xact_lock(hashtextextended(:name, 0))")
_SHARED = text("SELECT pg_advisory_xact_lock_shared(hashtextextended(:name, 0))")


def connect(conninfo: str, autocommit: bool = False) -> psycopg.Connection:
    connection = psycopg.connect(conninfo, autocommit=True, connect_timeout=10)
    # Each query is short; compiling one costs more than it saves. Times are given out in UTC,
    # whatever the server's zone: the + of an offset would not survive in `updated_after`.
    connection.execute("SET jit = off; SET timezone = 'UTC'")
    connection.autocommit = autocommit
    return connection


def open_engine(conninfo: str | Callable[[], str], autocommit: bool = False) -> Engine:
    """A callable `conninfo` is evaluated for each new connection."""
    engine = create_engine(
        "postgresql+psycopg://",
        creator=lambda: connect(conninfo() if callable(conninfo) else conninfo),
        isolation_level="AUTOCOMMIT" if autocommit else "READ COMMITTED",
        pool_pre_ping=True,
        # Parameters are people's data, and errors are logged.
        hide_parameters=True,
    )
    event.listen(engine, "after_cursor_execute", _mark_large_insert, named=True)
    event.listen(engine, "checkin", _close_after_large_insert)
    return engine


def _mark_large_insert(conn: Connection, context: DefaultExecutionContext, **_: object) -> None:
    if context.isinsert and any(
        isinstance(value, bytes) and len(value) > MAX_POOLED_BUFFER_BYTES
        for parameters in context.compiled_parameters
        for value in parameters.values()
    ):
        conn.info["has_large_buffer"] = True


def _close_after_large_insert(_: object, entry: ConnectionPoolEntry) -> None:
    """libpq never shrinks its send buffer, so each pooled connection would retain a file's size."""
    if entry.info.pop("has_large_buffer", False):
        entry.invalidate()


def driver_of(session: Session) -> psycopg.Connection:
    """The session's own connection, in its transaction."""
    return cast(psycopg.Connection, session.connection().connection.driver_connection)


def check_reachable(conninfo: str) -> None:
    try:
        connect(conninfo).close()
    except psycopg.OperationalError as error:
        raise UserError(f"Cannot connect to the database: {error}") from None
    except psycopg.ProgrammingError:
        # libpq's own message would quote the password.
        raise UserError(
            "EVENHAND_DATABASE_URL must look like postgresql://user:password@host:5432/database"
        ) from None


def lock(session: Session, name: str, shared: bool = False) -> None:
    """Wait for the named lock, and hold it until the transaction ends."""
    connection = session.connection()
    # Rolling back to a savepoint lets go of the locks that were taken since.
    scope = connection.get_nested_transaction() or connection.get_transaction()
    if session.info.get((name, shared)) is not scope:
        connection.execute(_SHARED if shared else _EXCLUSIVE, {"name": name})
        session.info[name, shared] = scope

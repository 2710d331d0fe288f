"""Distinguishes infrastructure failures from failures that a job's input causes."""

import errno
import shutil
import tempfile

import psycopg
from sqlalchemy import exc

RETRY_SECONDS = 2
# Enough for the page images that OCR writes to the temporary directory.
MIN_TEMPORARY_BYTES = 32 * 2**20
_STORAGE_ERRNOS = {errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO, errno.EMFILE, errno.ENFILE}
# SQLSTATE class "program limit exceeded": an `OperationalError` that the input causes.
_INPUT_LIMIT_CLASS = "54"


def is_outage(error: BaseException | None) -> bool:
    """Whether `error`, or an error in its cause chain, reports a database or storage failure."""
    match error:
        case None:
            return False
        case psycopg.OperationalError():
            return not (error.sqlstate or "").startswith(_INPUT_LIMIT_CLASS)
        # Managed Postgres servers become read-only when their disk is full.
        case psycopg.errors.ReadOnlySqlTransaction() | exc.TimeoutError():
            return True
        case OSError() if error.errno in _STORAGE_ERRNOS:
            return True
    return is_outage(error.__cause__)


def check_temporary_space() -> None:
    """Raise ENOSPC if a child process may have failed for lack of temporary disk space."""
    if shutil.disk_usage(tempfile.gettempdir()).free < MIN_TEMPORARY_BYTES:
        raise OSError(errno.ENOSPC, "The temporary directory is full")

"""Elects which of the processes that share a data directory runs the embedded Postgres."""

import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from evenhand.errors import UserError
from evenhand.service.database.embedded import START_SECONDS, EmbeddedPostgres


class SharedPostgres:
    """The holder of `owner.lock` runs Postgres. When it exits, another process takes over."""

    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir
        self._server = EmbeddedPostgres(data_dir)
        # Not thread-local: the supervisor thread may acquire what the main thread releases.
        self.election_lock = FileLock(data_dir / "turn.lock", mode=0o600, thread_local=False)
        self._owner_lock = FileLock(data_dir / "owner.lock", mode=0o600, thread_local=False)

    def wait_for_conninfo(self) -> str:
        """Start Postgres, or wait for its owner to. The caller must hold `election_lock`."""
        deadline = time.monotonic() + START_SECONDS
        while not self._start_if_unowned():
            if conninfo := self._server.read_conninfo():
                return conninfo
            if time.monotonic() > deadline:
                raise UserError(
                    f"Another process owns {self._data_dir}, but its database did not "
                    f"accept connections within {START_SECONDS} seconds."
                )
            time.sleep(0.05)
        return self._server.conninfo()

    def ensure_running(self) -> str | None:
        """Restart or take over a stopped Postgres. Returns its conninfo once it is ready."""
        if self._owner_lock.is_locked:
            self._server.revive()
        else:
            with suppress(Timeout), self.election_lock.acquire(timeout=0):
                self._start_if_unowned()
        return self._server.read_conninfo()

    def stop_if_owner(self) -> None:
        self._server.stop()
        self._owner_lock.release()

    def _start_if_unowned(self) -> bool:
        try:
            self._owner_lock.acquire(timeout=0)
        except Timeout:
            return False
        try:
            self._server.start()
        except BaseException:
            self.stop_if_owner()
            raise
        return True

"""What one API or worker process holds. All of it can be rebuilt from Postgres."""

import threading
from functools import cached_property, lru_cache

from sqlalchemy.orm import sessionmaker

from evenhand.pipeline.match import Matcher
from evenhand.pipeline.run import Assessor, Intake
from evenhand.pipeline.summary import Summariser
from evenhand.pipeline.vacancy import Advert
from evenhand.service.database.connection import open_engine
from evenhand.service.health.stopwatch import Stopwatch
from evenhand.service.models.loading import StoredAssessor, current_stamp
from evenhand.settings import Settings


class Runtime:
    def __init__(self, settings: Settings, conninfo: str) -> None:
        self.settings = settings
        # The supervisor updates it when another process takes over the embedded Postgres.
        self.conninfo = conninfo
        self.engine = open_engine(lambda: self.conninfo)
        # `with runtime.transaction() as session:` commits on leaving, or rolls back on an error.
        self.transaction = sessionmaker(self.engine, expire_on_commit=False).begin
        # For a single read, with no transaction. It has its own connections: callers may hold one
        # of the others, and might all wait for a second.
        self.glance = sessionmaker(open_engine(lambda: self.conninfo, autocommit=True))
        self.stopwatch = Stopwatch()
        self._loading = threading.Lock()
        self._assessor: StoredAssessor | None = None

    @cached_property
    def intake(self) -> Intake:
        return Intake(self.settings)

    def assessor(self) -> Assessor:
        """For the model and the skills in force now. Keep it for the whole of one piece of work."""
        with self.glance() as session:
            if (held := self._assessor) and held.stamp == current_stamp(session):
                return held
        with self._loading, self.glance() as session:
            # Read again: a thread that waited here must not bring an older version back.
            stamp = current_stamp(session)
            if not self._assessor or self._assessor.stamp != stamp:
                self._assessor = StoredAssessor(session, self.settings, stamp, self._assessor)
                # Or each matcher would keep its outdated skills index in memory.
                _matcher.cache_clear()
            return self._assessor

    def summariser(self) -> Summariser:
        return _summariser(self, self.assessor())


@lru_cache(maxsize=1)
def _summariser(runtime: Runtime, assessor: Assessor) -> Summariser:
    return Summariser(runtime.settings, assessor.linker)


def matcher_for(assessor: Assessor, advert: Advert) -> Matcher:
    return _matcher(assessor, advert.model_dump_json())


@lru_cache(maxsize=64)
def _matcher(assessor: Assessor, advert: str) -> Matcher:
    return assessor.matcher(Advert.model_validate_json(advert))

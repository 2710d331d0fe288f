"""FAISS over the stored CVs: a cache that catches up with Postgres before each search."""

import threading

import numpy as np
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from evenhand.pipeline.embed import Encoder, Vectors
from evenhand.service.cvs.tables import Document, Embedding
from evenhand.service.database.base import among
from evenhand.service.events.tables import Event
from evenhand.service.search.coarse import MARGIN, CoarseIndex

LOAD_BATCH = 10_000
# The most of the nearest that are tried against the filters. Past it, listing all that pass is
# quicker.
SAMPLE = 1500


def _ids(session: Session, query: Select[int]) -> list[int]:
    """As one array: as many rows would take several times longer."""
    return session.scalar(select(func.array(query.scalar_subquery()))) or []


class PoolIndex:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._stored = select(Embedding.document_id, Embedding.pooled).where(
            Embedding.encoder == encoder.version
        )
        self._index = CoarseIndex(encoder.dimensions)
        self._last_event: int | None = None
        self._lock = threading.Lock()

    def nearest(self, session: Session, query: Vectors, count: int, pool: Select[int]) -> list[int]:
        """The ids of the nearest documents, in order, of those that `pool` selects."""
        wanted = count + MARGIN
        with self._lock:
            self._catch_up(session)
            sample = self._index.search(query, SAMPLE)
        tried = 2 * wanted
        passed = set(_ids(session, pool.where(among(Document.id, sample[:tried]))))
        # Worth going on only if, at this rate, the whole sample holds enough.
        if len(passed) < wanted <= len(passed) * len(sample) / tried:
            passed.update(_ids(session, pool.where(among(Document.id, sample[tried:]))))
            tried = len(sample)
        found = [each for each in sample if each in passed][:wanted]
        if len(found) < wanted and (tried < len(sample) or len(sample) == SAMPLE):
            allowed = _ids(session, pool)
            with self._lock:
                found = self._index.search(query, wanted, allowed)
        return self._in_exact_order(session, query, found)[:count]

    def _in_exact_order(self, session: Session, query: Vectors, ids: list[int]) -> list[int]:
        stored = self._stored.where(among(Embedding.document_id, ids))
        rows = session.execute(stored.order_by(Embedding.document_id)).all()
        nearness = self._encoder.unpack(b"".join(row.pooled for row in rows)) @ query.ravel()
        return [rows[place].document_id for place in np.argsort(-nearness, kind="stable")]

    def _catch_up(self, session: Session) -> None:
        # Read first: whatever changes during the load is then loaded again next time.
        latest = session.execute(select(Event.latest())).scalar_one()
        stored = self._stored
        if self._last_event is None:
            self._index = CoarseIndex(self._encoder.dimensions)
        else:
            since = select(func.unnest(Event.reindex)).where(
                Event.id > self._last_event, Event.id <= latest
            )
            changed = list(session.scalars(since))
            if not changed:
                self._last_event = latest
                return
            self._index.remove(changed)
            stored = stored.where(among(Embedding.document_id, changed))
        for rows in session.execute(stored.execution_options(yield_per=LOAD_BATCH)).partitions():
            vectors = self._encoder.unpack(b"".join(row.pooled for row in rows))
            self._index.add([row.document_id for row in rows], vectors)
        self._last_event = latest

"""Stores the answers that retries are given."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from evenhand.service.candidates.tables import Candidate
from evenhand.service.database.base import now
from evenhand.service.database.connection import lock
from evenhand.service.idempotency.tables import Replay
from evenhand.service.problems import Problem

KEPT_FOR = timedelta(hours=24)
# Longer than any request runs: one that has not answered by then died with its process.
LEASE = timedelta(minutes=3)


def claim(session: Session, digest: bytes, fingerprint: bytes) -> Replay | None:
    """The stored answer, or None if the caller is to run the request."""
    lock(session, f"replay {digest.hex()}")
    earlier = session.get(Replay, digest)
    if earlier is None or now() - earlier.created_at > (KEPT_FOR if earlier.status else LEASE):
        release(session, digest)
        session.add(Replay(digest=digest, fingerprint=fingerprint))
        return None
    if earlier.fingerprint != fingerprint:
        raise Problem(422, "This `Idempotency-Key` was used for a different request.")
    if earlier.status is None:
        detail = "The request with this `Idempotency-Key` is still running."
        raise Problem(409, detail, {"Retry-After": "2"})
    if earlier.body is None:
        raise Problem(410, "This was done, but the answer held a secret or someone since erased.")
    return earlier


def release(session: Session, digest: bytes) -> None:
    session.execute(delete(Replay).filter_by(digest=digest))


def remember(
    session: Session,
    digest: bytes,
    status: int,
    media_type: str | None,
    body: bytes | None,
    candidate_ids: Collection[UUID],
) -> None:
    # With these locks, an erasure either came first and is noticed, or comes after and forgets.
    present = select(Candidate.id).where(Candidate.id.in_(candidate_ids))
    remaining = session.scalars(present.with_for_update(read=True, key_share=True)).all()
    answer = {"body": body, "candidate_ids": remaining}
    session.execute(
        update(Replay)
        .filter_by(digest=digest)
        .values(status=status, media_type=media_type)
        .values(answer if len(remaining) == len(candidate_ids) else {})
    )


def forget(session: Session, candidate_id: UUID) -> None:
    """For an erasure that holds the candidate's row. A late retry cannot bring them back."""
    about = Replay.candidate_ids.contains([candidate_id])
    session.execute(update(Replay).where(about).values(body=None, candidate_ids=[]))

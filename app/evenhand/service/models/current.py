"""Makes sure that no stored CV is left behind when the model or the skills change.

A change takes a lock that every transaction which stores an analysis shares. So an analysis is
either committed before the change, and its refresh finds it, or its writer sees the change.
"""

from sqlalchemy.orm import Session

from evenhand.pipeline.run import Assessor
from evenhand.service.database.connection import lock
from evenhand.service.models.loading import StoredAssessor, current_stamp
from evenhand.service.queue import Priority, enqueue, queue

_LOCK = "versions"


def announce_change(session: Session) -> None:
    """Call it in the transaction that makes the change."""
    lock(session, _LOCK)
    enqueue_refresh(session)


def refresh_if_outdated(session: Session, assessor: Assessor) -> None:
    """Call it in a transaction that stores what this assessor made."""
    lock(session, _LOCK, shared=True)
    if isinstance(assessor, StoredAssessor) and assessor.stamp != current_stamp(session):
        enqueue_refresh(session)


def enqueue_refresh(session: Session) -> None:
    # By name, since that job's module imports this one.
    enqueue(session, queue.tasks["refresh"], priority=Priority.REPROCESSING, lock="refresh")

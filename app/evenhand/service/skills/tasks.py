"""Encodes a large import a batch at a time, so that no upload waits for more than one batch."""

from procrastinate import JobContext
from sqlalchemy.orm import Session

from evenhand.service.queue import Priority, enqueue, runtime_of, task
from evenhand.service.skills.changes import advance


def enqueue_encoding(session: Session) -> None:
    enqueue(session, encode_skills, priority=Priority.BACKGROUND, lock="encode skills")


@task("encode_skills")
def encode_skills(context: JobContext) -> None:
    runtime = runtime_of(context)
    encoder = runtime.assessor().encoder
    with runtime.transaction() as session:
        if not advance(session, encoder):
            enqueue_encoding(session)

from procrastinate import JobContext
from sqlalchemy import delete

from evenhand.service.database.base import now
from evenhand.service.idempotency.service import KEPT_FOR
from evenhand.service.idempotency.tables import Replay
from evenhand.service.queue import ERRANDS, queue, runtime_of, task


@queue.periodic(cron="17 * * * *")
@task("expire_replays", ERRANDS)
def expire_replays(context: JobContext, timestamp: int) -> None:
    with runtime_of(context).transaction() as session:
        session.execute(delete(Replay).where(Replay.created_at < now() - KEPT_FOR))

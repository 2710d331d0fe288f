"""Makes a new version of the repository, and brings it into use once its vectors are stored."""

from collections.abc import Callable
from uuid import UUID

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from evenhand.pipeline.embed import Encoder
from evenhand.pipeline.skills import Repository, SkillImportError
from evenhand.pipeline.skills.importing import MAX_SKILLS
from evenhand.pipeline.skills.repository import fold
from evenhand.service.database.connection import lock
from evenhand.service.events.service import record
from evenhand.service.models.current import announce_change
from evenhand.service.skills.store import latest_version, load_repository
from evenhand.service.skills.tables import SkillEntry, SkillVersion
from evenhand.service.skills.vectors import BATCH, encode_batch, waiting, want_vectors


def change(
    session: Session,
    encoder: Encoder,
    action: str,
    edit: Callable[[Repository], Repository],
    key_id: UUID | None = None,
) -> SkillVersion | None:
    """None when the edit changes nothing. A small change is in use as soon as it commits;
    one that is not `ready` needs `advance`."""
    lock(session, "skills")
    number = latest_version(session)
    before = load_repository(session, number)
    after = edit(before)
    if len(after) > MAX_SKILLS:
        raise SkillImportError(f"The repository may hold at most {MAX_SKILLS:,} skills.")
    written = [skill for skill in after if before.get(skill.name) != skill]
    deleted = [skill for skill in before if not after.get(skill.name)]
    if not written and not deleted:
        return None
    added = len(after) - len(before) + len(deleted)
    version = SkillVersion(
        number=number + 1,
        version=after.version,
        action=action,
        added=added,
        changed=len(written) - added,
        deleted=len(deleted),
        skills=len(after),
    )
    session.add(version)
    session.flush()
    entries = {fold(s.name): s for s in written} | {fold(s.name): None for s in deleted}
    session.execute(
        insert(SkillEntry),
        [{"number": version.number, "key": key, "skill": each} for key, each in entries.items()],
        execution_options={"render_nulls": True},
    )
    record(session, "skills.changed", key_id=key_id, number=version.number, action=action)
    want_vectors(session, encoder, written)
    if waiting(session, encoder) <= BATCH:
        encode_batch(session, encoder)
        _bring_into_use(session)
    return version


def advance(session: Session, encoder: Encoder) -> bool:
    """Encode one batch of labels. True when none is left, and the latest version is in use."""
    if encode_batch(session, encoder):
        return False
    lock(session, "skills")
    if session.scalar(select(SkillVersion.number).where(~SkillVersion.ready).limit(1)):
        # The encoder may have changed since the import.
        want_vectors(session, encoder, load_repository(session, latest_version(session)))
        if waiting(session, encoder):
            return False
        _bring_into_use(session)
    return True


def _bring_into_use(session: Session) -> None:
    session.execute(update(SkillVersion).where(~SkillVersion.ready).values(ready=True))
    announce_change(session)

"""Stores an upload with its application and its job, all or nothing; and reveals whose it is."""

import hashlib
from collections.abc import Sequence
from uuid import UUID, uuid4

from sqlalchemy import bindparam, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session, undefer

from evenhand.pipeline.anonymise import Identity
from evenhand.service.candidates.tables import Candidate
from evenhand.service.cvs.schemas import Upload
from evenhand.service.cvs.tables import Cv, Document, Original
from evenhand.service.cvs.tasks import enqueue_screening, get_vacancy_ids
from evenhand.service.cvs.views import find_cv
from evenhand.service.database.base import now
from evenhand.service.database.connection import lock
from evenhand.service.events.service import record
from evenhand.service.events.types import EventType
from evenhand.service.exports.changes import touch
from evenhand.service.problems import find
from evenhand.service.queue import Priority
from evenhand.service.screenings.applications import apply
from evenhand.service.vacancies.tables import Vacancy

# The fault was ours, or a missing program's. Sending such a file again has it read again.
PASSING_REASONS = (
    "ocr_unavailable",
    "legacy_doc",
    "timeout",
    "reader_crashed",
    "parser_error",
    "processing_failed",
)
_SENDER = (
    select(Candidate)
    .join(Document)
    .join(Original)
    .where(Candidate.external_id.is_(None), Document.sha256 == bindparam("sha256"))
    .where(Original.name_hint.is_not_distinct_from(bindparam("name")))
    .with_for_update(key_share=True, of=Candidate)
)
# The update changes nothing. It is there to lock and return the row.
_CANDIDATE = select(Candidate).from_statement(
    insert(Candidate)
    .values(id=bindparam("id"), external_id=bindparam("external_id"), demo=bindparam("demo"))
    .on_conflict_do_update(index_elements=[Candidate.external_id], set_={"demo": Candidate.demo})
    .returning(Candidate)
)


def accept(
    session: Session,
    upload: Upload,
    key_id: UUID | None,
    priority: Priority = Priority.NORMAL,
    demo: bool = False,
) -> Cv:
    vacancy = find(session, Vacancy, upload.vacancy_id) if upload.vacancy_id else None
    sha256 = hashlib.sha256(upload.content).digest()
    candidate, known = _candidate(session, upload, sha256, demo)
    earlier = _sent_before(session, candidate, upload, sha256) if known else []
    cv = _cv(session, candidate, upload, sha256, earlier)
    vacancy_ids = {upload.vacancy_id, *_read_again(session, cv.document)}
    if vacancy:
        apply(session, candidate, vacancy, cv, upload, key_id)
    for vacancy_id in vacancy_ids:
        enqueue_screening(session, cv.document_id, vacancy_id, priority)
    record(session, "cv.received", key_id=key_id, candidate_id=candidate.id, cv_id=cv.id)
    return cv


def _candidate(
    session: Session, upload: Upload, sha256: bytes, demo: bool
) -> tuple[Candidate, bool]:
    """The one with this external id; without an id, whoever sent this very file and name.

    Says whether they were known. Their row is locked, which holds off an erasure.
    """
    if upload.external_id is None:
        lock(session, f"candidate {sha256.hex()}")
        if sender := session.scalar(_SENDER, {"sha256": sha256, "name": upload.name}):
            return sender, True
    new = {"id": uuid4(), "external_id": upload.external_id, "demo": demo}
    candidate: Candidate = session.scalars(_CANDIDATE, new).one()
    if candidate.id != new["id"]:
        return candidate, True
    touch(session, [candidate.id])
    return candidate, False


def _sent_before(
    session: Session, candidate: Candidate, upload: Upload, sha256: bytes
) -> Sequence[Cv]:
    return session.scalars(
        select(Cv)
        .join(Document)
        .join(Original)
        .where(Document.candidate_id == candidate.id, Document.sha256 == sha256)
        .where(Original.name_hint == upload.name)
        .order_by(Cv.created_at.desc())
    ).all()


def _cv(
    session: Session, candidate: Candidate, upload: Upload, sha256: bytes, earlier: Sequence[Cv]
) -> Cv:
    for cv in earlier:
        if cv.vacancy_id == upload.vacancy_id and upload.as_of in (None, cv.document.as_of):
            return cv
    as_of = upload.as_of or now().date()
    document = next((cv.document for cv in earlier if cv.document.as_of == as_of), None)
    if document is None:
        document = Document(candidate_id=candidate.id, sha256=sha256, as_of=as_of)
        original = Original(
            document=document,
            filename=upload.filename,
            name_hint=upload.name,
            content=upload.content,
        )
        session.add(original)
    cv = Cv(document=document, vacancy_id=upload.vacancy_id)
    session.add(cv)
    session.flush()
    return cv


def _read_again(session: Session, document: Document) -> set[UUID]:
    """If the last reading failed through no fault of the file: the vacancies that await it."""
    if not (document.reading and document.reading.reason in PASSING_REASONS):
        return set()
    document.status, document.reading = "pending", None
    return set(get_vacancy_ids(session, document.id))


def reveal(
    session: Session, key_id: UUID, cv_id: UUID, what: EventType = "identity.revealed"
) -> Original:
    document = find_cv(session, cv_id).document
    record(session, what, key_id=key_id, candidate_id=document.candidate_id, cv_id=cv_id)
    return find(session, Original, document.id, options=[undefer(Original.content)])


def identity_of(original: Original) -> Identity:
    found = original.identity or Identity(name=None, emails=[], phones=[])
    return found.model_copy(update={"name": original.name_hint or found.name})

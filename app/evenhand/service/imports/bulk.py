"""Stores a bulk upload's files one by one, behind single uploads in the queue."""

import random
from collections import Counter
from pathlib import PurePosixPath
from uuid import UUID

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.service.cvs.schemas import Upload, UploadFields
from evenhand.service.cvs.service import accept
from evenhand.service.cvs.tables import Cv, Document
from evenhand.service.cvs.views import CV_STATUS
from evenhand.service.events.service import record
from evenhand.service.imports.files import File, Refusal
from evenhand.service.imports.schemas import (
    BatchCreated,
    BatchRead,
    BulkFields,
    FileResult,
    RefusedFile,
)
from evenhand.service.imports.tables import Batch, BatchFile
from evenhand.service.keys.access import external_id_for
from evenhand.service.keys.tables import Key
from evenhand.service.problems import Problem, find
from evenhand.service.queue import Priority
from evenhand.service.runtime import Runtime
from evenhand.service.screenings.applications import check_open
from evenhand.service.vacancies.tables import Vacancy


def store_batch(runtime: Runtime, files: list[File], sent: BulkFields, key: Key) -> BatchCreated:
    """Each file has its own transaction, so screening starts at once and no lock is held long."""
    shared = _shared_fields(sent)
    if sent.names_are_ids:
        _check_ids(files)
    with runtime.transaction() as session:
        if sent.vacancy_id:
            check_open(find(session, Vacancy, sent.vacancy_id), shared)
        batch = Batch(vacancy_id=sent.vacancy_id)
        session.add(batch)
    refused = []
    # Or the order of the times and lists would tell a recruiter which score is whose.
    for file in random.SystemRandom().sample(files, len(files)):
        try:
            external_id = _id_of(file) if sent.names_are_ids else None
            own = {"external_id": external_id, "filename": file.name, "content": file.read()}
            upload = Upload.model_validate(dict(shared) | own)
            with runtime.transaction() as session:
                cv = accept(session, upload, key.id, Priority.BACKGROUND)
                session.add(BatchFile(batch_id=batch.id, cv_id=cv.id, filename=file.name))
        except Refusal as why:
            refused.append(RefusedFile(filename=file.name, reason=why.reason, detail=why.detail))
        except Problem as why:
            refused.append(RefusedFile(filename=file.name, reason="conflict", detail=why.detail))
    refused.sort(key=lambda each: each.filename or "")
    with runtime.transaction() as session:
        record(session, "batch.received", key_id=key.id, batch_id=batch.id)
        return BatchCreated(**dict(read_batch(session, batch.id, key)), refused=refused)


def read_batch(session: Session, id: UUID, key: Key) -> BatchRead:
    batch = find(session, Batch, id)
    rows = session.execute(
        select(BatchFile.filename, BatchFile.cv_id, Document.candidate_id, CV_STATUS)
        .join(Cv, Cv.id == BatchFile.cv_id)
        .join(Cv.document)
        .where(BatchFile.batch_id == id)
        .order_by(BatchFile.id)
    )
    files = [
        FileResult(filename=external_id_for(key, name), cv_id=cv, candidate_id=who, status=status)
        for name, cv, who, status in rows
    ]
    statuses = Counter(file.status for file in files)
    return BatchRead(
        id=id,
        vacancy_id=batch.vacancy_id,
        created_at=batch.created_at,
        total=len(files),
        pending=statuses["pending"],
        screened=statuses["screened"],
        needs_review=statuses["needs_review"],
        duplicates=len(files) - len({file.cv_id for file in files}),
        files=files,
    )


def _shared_fields(sent: BulkFields) -> UploadFields:
    try:
        return UploadFields(**sent.model_dump(exclude={"names_are_ids"}))
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None


def _id_of(file: File) -> str:
    return PurePosixPath(file.name or "").stem.strip()


def _check_ids(files: list[File]) -> None:
    ids = set(map(_id_of, files))
    if "" in ids or len(ids) < len(files):
        raise Problem(
            422,
            "With `names_are_ids`, each file needs a name of its own, whatever its folder or "
            "ending: two people would become one candidate. Nothing was stored.",
        )

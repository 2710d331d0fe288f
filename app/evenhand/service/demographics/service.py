"""Stores what candidates declared, in one spelling."""

import re
from collections.abc import Collection, Mapping
from uuid import UUID

from sqlalchemy import any_, literal, select
from sqlalchemy.dialects.postgresql import ARRAY, insert
from sqlalchemy.orm import Session

from evenhand.audit.categories import ETHNICITY, is_unrecognised, parse_answer, with_ethnicity
from evenhand.service.candidates.tables import Candidate
from evenhand.service.demographics.schemas import ImportFields, ImportReceipt
from evenhand.service.demographics.sheet import read_declarations
from evenhand.service.demographics.tables import Demographics
from evenhand.service.events.service import record
from evenhand.service.exports import changes
from evenhand.service.problems import Problem, find
from evenhand.service.runtime import Runtime
from evenhand.spreadsheet import SpreadsheetError

Answers = dict[str, str]

_UUID = re.compile(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def declare(
    session: Session, candidate_id: UUID, answers: Mapping[str, object], key_id: UUID | None
) -> Answers:
    """Replace what a candidate declared, and return it as stored."""
    find(session, Candidate, candidate_id, with_for_update={"key_share": True})
    declared = {name: group for name, raw in answers.items() if (group := parse_answer(name, raw))}
    _store(session, {candidate_id: declared})
    record(session, "demographics.declared", key_id=key_id, candidate_id=candidate_id)
    return declared


def import_declarations(
    runtime: Runtime, data: bytes, fields: ImportFields, key_id: UUID
) -> ImportReceipt:
    own = [heading.strip() for heading in fields.own.split(",") if heading.strip()]
    try:
        sent = read_declarations(data, own, fields.id_column)
    except SpreadsheetError as error:
        raise Problem(422, str(error)) from None
    with runtime.transaction() as session:
        ids, new = _candidates_for(session, sent.answers)
        answers = {id: sent.answers[text] for text, id in ids.items()}
        if len(answers) < len(ids):
            raise Problem(422, "The file names a candidate both by your id and by ours. Use one.")
        _add(session, answers, key_id)
    return ImportReceipt(
        candidates=len(ids),
        new_candidates=new,
        columns=sent.columns,
        ignored_columns=sent.ignored,
        unrecognised=sent.unrecognised,
    )


def _add(session: Session, answers: Mapping[UUID, Answers], key_id: UUID) -> None:
    """An unrecognised answer never replaces a recognised one."""
    ids = any_(literal(list(answers), ARRAY(Candidate.id.type)))
    held = select(Candidate.id).where(Candidate.id == ids).order_by(Candidate.id)
    alive = session.scalars(held.with_for_update(key_share=True)).all()
    stored = select(Demographics.candidate_id, Demographics.answers)
    earlier = dict(session.execute(stored.where(Demographics.candidate_id == ids)).tuples().all())
    _store(session, {id: _merged(earlier.get(id, {}), answers[id]) for id in alive})
    record(session, "demographics.imported", key_id=key_id, count=len(alive))


def _candidates_for(session: Session, ids: Collection[str]) -> tuple[dict[str, UUID], int]:
    """By external id or by ours. One that is unknown gets a candidate, whose CV can come later.

    Also says how many were new.
    """

    def known() -> dict[str, UUID]:
        wanted = any_(literal(list(ids), ARRAY(Candidate.external_id.type)))
        query = select(Candidate.external_id, Candidate.id).where(Candidate.external_id == wanted)
        return {str(external): id for external, id in session.execute(query)}

    uuids = {text: UUID(text) for text in ids if _UUID.fullmatch(text)}
    among = any_(literal(list(uuids.values()), ARRAY(Candidate.id.type)))
    ours = set(session.scalars(select(Candidate.id).where(Candidate.id == among)))
    found = {text: id for text, id in uuids.items() if id in ours} | known()
    if new := sorted(set(ids) - found.keys()):
        # An upload may be making the same candidate at this moment.
        add = insert(Candidate).on_conflict_do_nothing()
        session.execute(add, [{"external_id": each} for each in new])
        found |= known()
        changes.touch(session, [found[each] for each in new])
    return found, len(new)


def _merged(earlier: Answers, new: Answers) -> Answers:
    retained = {
        name: answer
        for name, answer in earlier.items()
        if name not in new or (is_unrecognised(new[name]) and not is_unrecognised(answer))
    }
    return new | retained


def _store(session: Session, declared: Mapping[UUID, Answers]) -> None:
    rows = [
        {"candidate_id": id, "answers": answers, "groups": _groups(answers)}
        for id, answers in declared.items()
    ]
    new = insert(Demographics)
    columns = {"answers": new.excluded.answers, "groups": new.excluded.groups}
    if rows:
        session.execute(
            new.on_conflict_do_update(index_elements=["candidate_id"], set_=columns), rows
        )


def _groups(answers: Answers) -> Answers:
    groups = dict(answers)
    if race := with_ethnicity(groups.get("race"), groups.pop(ETHNICITY, None)):
        groups["race"] = race
    return groups

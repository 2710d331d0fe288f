"""Counts the listed skills that the repository lacks, over all stored analyses."""

from collections import Counter, defaultdict
from uuid import UUID

from sqlalchemy import cast, func, select
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Session

from evenhand.pipeline.skills import Repository
from evenhand.pipeline.skills.repository import fold
from evenhand.service.cvs.tables import Document
from evenhand.service.skills.schemas import UnlinkedSkillRead

_FETCH_SIZE = 5000


def count_unlinked_skills(session: Session, repository: Repository) -> list[UnlinkedSkillRead]:
    """Return the most frequent first, each in its most frequent spelling.

    Labels of `repository` are omitted even while stored CVs are still being linked to them.
    """
    stored_name = func.jsonb_array_elements_text(cast(Document.analysis, JSONB)["unlinked_skills"])
    query = select(Document.candidate_id, stored_name).execution_options(yield_per=_FETCH_SIZE)
    candidate_ids: defaultdict[str, set[UUID]] = defaultdict(set)
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for candidate_id, name in session.execute(query):
        key = fold(name)
        candidate_ids[key].add(candidate_id)
        spellings[key][name] += 1
    return [
        UnlinkedSkillRead(
            name=max(sorted(spellings[key]), key=spellings[key].__getitem__),
            candidate_count=len(candidate_ids[key]),
        )
        for key in sorted(candidate_ids, key=lambda key: (-len(candidate_ids[key]), key))
        if repository.resolve(key) is None
    ]

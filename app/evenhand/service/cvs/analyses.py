"""Stores what the models made of a document, and keeps it up to date with their versions."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple, Self

from sqlalchemy import select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from evenhand.pipeline.analysis import Analysis, Reading
from evenhand.pipeline.embed import Vectors, pack
from evenhand.pipeline.match import Dossier, pool_vector
from evenhand.pipeline.result import Outline, present
from evenhand.pipeline.run import Assessor
from evenhand.service.cvs.tables import Document, Embedding
from evenhand.service.database.connection import driver_of
from evenhand.service.exports.changes import touch
from evenhand.service.models.current import refresh_if_outdated
from evenhand.service.models.tables import Correction

Analysed = tuple[Analysis, Vectors]

_NEW = insert(Embedding)
_EMBED = _NEW.on_conflict_do_update(
    index_elements=[Embedding.document_id, Embedding.encoder], set_={"pooled": _NEW.excluded.pooled}
)
_DOSSIERS = """
    SELECT id, versions, dossier, assigned, passages FROM documents
    LEFT JOIN embeddings ON document_id = id AND encoder = %s
    WHERE id = ANY(%s::bigint[]) AND status = 'screened'
"""


class Scorable(NamedTuple):
    document_id: int
    dossier: Dossier
    vectors: Vectors
    domains: list[str]

    @classmethod
    def of(cls, document_id: int, analysis: Analysis, vectors: Vectors) -> Self:
        return cls(document_id, analysis.dossier, vectors, analysis.classification.applying)


def columns_of(reading: Reading, analysis: Analysis) -> dict[str, Any]:
    """What a document's row holds of its analysis."""
    return {
        "analysis": analysis,
        "outline": Outline(**present(reading, analysis).outline()),
        "dossier": analysis.dossier,
        "assigned": analysis.classification.applying,
        "versions": analysis.versions.key,
        "domains": analysis.classification.applying,
        "skills": [skill.name for skill in analysis.skills if skill.held],
        "years": analysis.profile.years_of_experience,
    }


def get_empty_columns() -> dict[str, Any]:
    """Return the columns of `columns_of` for a document that has no analysis."""
    nullable = dict.fromkeys(("analysis", "outline", "dossier", "versions", "years"))
    return nullable | {"assigned": [], "domains": [], "skills": []}


def store_vectors(session: Session, assessor: Assessor, analyses: Mapping[int, Analysed]) -> None:
    """Call it in every transaction that stores an analysis."""
    refresh_if_outdated(session, assessor)
    rows = [
        {
            "document_id": document_id,
            "encoder": assessor.encoder.version,
            "passages": pack(vectors),
            "pooled": pack(pool_vector(analysis.profile, vectors, assessor.model)),
        }
        for document_id, (analysis, vectors) in analyses.items()
    ]
    session.connection().execute(_EMBED, rows)


def analyse_again(session: Session, assessor: Assessor, document_ids: Collection[int]) -> None:
    """The caller holds the locks of these documents, which are screened."""
    analyses = load_analyses(session, assessor, document_ids)
    stored = select(Document.id, Document.reading, Correction.domains).outerjoin(Correction)
    rows = []
    for id, reading, corrected in session.execute(stored.where(Document.id.in_(analyses))):
        assert reading
        columns = columns_of(reading, analyses[id][0])
        rows.append(columns | {"id": id, "domains": corrected or columns["domains"]})
    session.execute(update(Document), rows)
    store_vectors(session, assessor, analyses)
    touch(session, documents=analyses)


def load_analyses(
    session: Session, assessor: Assessor, document_ids: Collection[int]
) -> dict[int, Analysed]:
    """Those of the documents that were screened, as this assessor's versions see them."""
    embedded = (Embedding.document_id == Document.id) & (
        Embedding.encoder == assessor.encoder.version
    )
    rows = session.execute(
        select(Document.id, Document.analysis, Embedding.passages)
        .outerjoin(Embedding, embedded)
        .where(Document.id.in_(document_ids))
    )
    loaded = {}
    for document_id, analysis, packed in rows:
        if analysis is None:
            continue
        profile = analysis.profile
        vectors = assessor.embed(profile) if packed is None else assessor.encoder.unpack(packed)
        loaded[document_id] = (assessor.update(analysis, vectors), vectors)
    return loaded


def load_scorables(
    session: Session, assessor: Assessor, document_ids: Collection[int]
) -> Iterator[Scorable]:
    """The same documents, much faster: only what scoring needs, unpacked as it is needed."""
    asked, outdated = [assessor.encoder.version, list(document_ids)], []
    # SQLAlchemy would have the vectors sent in hexadecimal.
    rows = driver_of(session).execute(_DOSSIERS, asked, binary=True)
    for id, versions, dossier, domains, packed in rows:
        if packed and versions == assessor.versions.key:
            vectors = assessor.encoder.unpack(packed)
            yield Scorable(id, Dossier.model_validate_json(dossier), vectors, domains)
        else:
            outdated.append(id)
    if outdated:
        for id, analysed in load_analyses(session, assessor, outdated).items():
            yield Scorable.of(id, *analysed)

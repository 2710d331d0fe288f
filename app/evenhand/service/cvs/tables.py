from datetime import date
from uuid import UUID

from sqlalchemy import BigInteger, ColumnElement, ForeignKey, Identity, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from evenhand.pipeline import anonymise
from evenhand.pipeline.analysis import Analysis, Reading
from evenhand.pipeline.match import Dossier
from evenhand.pipeline.result import Outline
from evenhand.pipeline.summary import Summary
from evenhand.service.candidates.tables import Candidate
from evenhand.service.database.base import Base, Created, Id, Stored
from evenhand.service.vacancies.tables import Vacancy


class Document(Base):
    """A candidate's file, blind. It is processed once, however many vacancies it is sent to."""

    __tablename__ = "documents"
    __table_args__ = (
        Index(None, "skills", postgresql_using="gin"),
        # A search lists all who pass its filters from this alone, which is far smaller.
        Index(None, "id", postgresql_include=["candidate_id", "domains", "years"]),
        # Reprocessing finds pending and outdated documents from this alone.
        Index(None, "status", "versions", "pipeline"),
    )

    # A number, because FAISS knows it by this.
    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    candidate_id: Mapped[UUID] = mapped_column(
        ForeignKey(Candidate.id, ondelete="CASCADE"), index=True
    )
    sha256: Mapped[bytes] = mapped_column(index=True)
    as_of: Mapped[date]
    status: Mapped[str] = mapped_column(default="pending")
    # The pipeline version that last read the file. None if unknown or not read yet.
    pipeline: Mapped[str | None]
    reading: Mapped[Reading | None] = mapped_column(Stored(Reading))
    analysis: Mapped[Analysis | None] = mapped_column(Stored(Analysis))
    # What lists show, so that they need not load the analysis.
    outline: Mapped[Outline | None] = mapped_column(Stored(Outline))
    # What scoring needs, with the domains that the model assigned.
    dossier: Mapped[Dossier | None] = mapped_column(Stored(Dossier), deferred=True)
    assigned: Mapped[list[str]] = mapped_column(default=list)
    summary: Mapped[Summary | None] = mapped_column(Stored(Summary))
    # None, `queued` or `written`.
    summary_status: Mapped[str | None]

    # Copied from the analysis, for queries to filter on.
    versions: Mapped[str | None]
    domains: Mapped[list[str]] = mapped_column(default=list)
    skills: Mapped[list[str]] = mapped_column(default=list)
    years: Mapped[float | None]


def is_outdated(pipeline_version: str) -> ColumnElement[bool]:
    """SQL condition: the document was read, but not by `pipeline_version`."""
    return (Document.status != "pending") & Document.pipeline.is_distinct_from(pipeline_version)


class Original(Base):
    """Everything that says who a document's candidate is. Reading it is a logged act."""

    __tablename__ = "originals"

    document_id: Mapped[int] = mapped_column(
        ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True
    )
    filename: Mapped[str | None]
    name_hint: Mapped[str | None]
    identity: Mapped[anonymise.Identity | None] = mapped_column(Stored(anonymise.Identity))
    content: Mapped[bytes] = mapped_column(deferred=True)

    document: Mapped[Document] = relationship()


class Embedding(Base):
    __tablename__ = "embeddings"

    document_id: Mapped[int] = mapped_column(
        ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True
    )
    encoder: Mapped[str] = mapped_column(primary_key=True)
    # A row for each passage, as the encoder gave it.
    passages: Mapped[bytes]
    # The whole CV as one row, after the fairness projection: what FAISS indexes.
    pooled: Mapped[bytes]


class Cv(Base):
    """An upload: a document, as sent to one vacancy or to none."""

    __tablename__ = "cvs"

    id: Mapped[Id]
    document_id: Mapped[int] = mapped_column(
        ForeignKey("documents.id", ondelete="CASCADE"), index=True
    )
    vacancy_id: Mapped[UUID | None] = mapped_column(ForeignKey(Vacancy.id))
    created_at: Mapped[Created]

    document: Mapped[Document] = relationship()

"""What recruiters' corrections and decisions say about stored CVs, as training examples."""

from functools import cache
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.dialects.postgresql import aggregate_order_by
from sqlalchemy.orm import Session

from evenhand.audit.categories import DECLINED, PARENT_CATEGORIES, UNRECOGNISED
from evenhand.pipeline.anonymise import neutralise
from evenhand.pipeline.classify.model import named_skills
from evenhand.pipeline.passage import Passage
from evenhand.pipeline.profile import Profile
from evenhand.pipeline.run import Assessor
from evenhand.pipeline.vacancy import Advert
from evenhand.service.candidates.tables import Candidate
from evenhand.service.cvs.tables import Document, Embedding
from evenhand.service.demographics.tables import Demographics
from evenhand.service.models.tables import Correction
from evenhand.service.screenings.tables import Application
from evenhand.service.vacancies.tables import Vacancy, VacancyVersion
from evenhand.training.dataset import MAX_CVS
from evenhand.training.examples import Example
from evenhand.training.job import Screened


def stored_examples(session: Session, assessor: Assessor, encoder_version: str) -> Screened:
    """A correction is a label. So is the vacancy's domain, for a CV that was advanced or hired.

    A rejection is none: it does not say that the person works in another field.
    """
    chosen = (
        select(
            Application.document_id,
            func.array_agg(
                aggregate_order_by(Application.vacancy_id, Application.applied_at.desc())
            ).label("vacancies"),
        )
        .where(Application.outcome.in_(("advanced", "hired")))
        .group_by(Application.document_id)
        .subquery()
    )
    embedded = (Embedding.document_id == Document.id) & (Embedding.encoder == encoder_version)
    query = (
        select(
            Document.analysis,
            Embedding.passages,
            Correction.domains,
            chosen.c.vacancies,
            Demographics.groups,
        )
        .select_from(Document)
        .join(Candidate, Candidate.id == Document.candidate_id)
        .outerjoin(Embedding, embedded)
        .outerjoin(Correction, Correction.document_id == Document.id)
        .outerjoin(chosen, chosen.c.document_id == Document.id)
        .outerjoin(Demographics, Demographics.candidate_id == Candidate.id)
        .where(Document.status == "screened", ~Candidate.demo)
        .where(Correction.domains.is_not(None) | chosen.c.vacancies.is_not(None))
        .order_by(Document.id.desc())
        .limit(MAX_CVS)
    )

    @cache
    def domain_of(vacancy_id: UUID) -> str | None:
        version = session.get_one(Vacancy, vacancy_id).version
        return _domain(session.get_one(VacancyVersion, (vacancy_id, version)).advert, assessor)

    examples: list[tuple[Example, bytes | None]] = []
    corrected = unclear = 0
    for analysis, packed, correction, vacancies, answers in session.execute(
        query.execution_options(yield_per=500)
    ):
        named = correction or map(domain_of, vacancies)
        labels = [name for name in dict.fromkeys(named) if name in assessor.model.card.domains]
        if not analysis or not labels:
            unclear += 1
            continue
        corrected += bool(correction)
        skills, groups = named_skills(analysis.skills), get_training_groups(answers)
        examples.append((Example(analysis.profile.passages, labels, skills, groups), packed))
    note = f"Labels: {corrected:,} corrections and {len(examples) - corrected:,} decisions."
    if unclear:
        note += f" {unclear:,} more were left out: their domain is unclear, or no longer in use."
    return Screened(examples, [note])


def get_training_groups(answers: dict[str, str] | None) -> dict[str, str]:
    """Return the declared groups in `answers`, with each race mapped to its parent category."""
    groups = {k: v for k, v in (answers or {}).items() if v not in (DECLINED, UNRECOGNISED)}
    if groups.get("race") in PARENT_CATEGORIES:
        groups["race"] = PARENT_CATEGORIES[groups["race"]]
    return groups


def _domain(advert: Advert, assessor: Assessor) -> str | None:
    """The advert is read as the CV of someone who does that job."""
    texts = advert.duties + [r.text for r in advert.requirements if r.kind != "ask_candidate"]
    passages = [
        Passage(
            text=text, neutral=neutral, kind="text" if index else "title", section="work", job=0
        )
        for index, text in enumerate([advert.role or advert.title, *texts])
        if (neutral := neutralise(text))
    ]
    profile = Profile(passages=passages)
    found = assessor.analyse(profile, assessor.embed(profile)).classification
    return None if found.unsure else found.domains[0].name

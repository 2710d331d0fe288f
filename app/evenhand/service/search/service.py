"""FAISS finds the nearest CVs; the vacancy scorer then puts them in order."""

from collections.abc import Collection
from functools import lru_cache
from itertools import chain, zip_longest

from sqlalchemy import ColumnElement, Select, Text, any_, cast, exists, func, select
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Session

from evenhand.pipeline.analysis import UNKNOWN_PIPELINE
from evenhand.pipeline.embed import Encoder
from evenhand.pipeline.run import Assessor
from evenhand.pipeline.vacancy import Advert, parse_advert
from evenhand.service.candidates.tables import Candidate
from evenhand.service.cvs.analyses import load_scorables
from evenhand.service.cvs.tables import Cv, Document, Embedding
from evenhand.service.paging import Page
from evenhand.service.problems import Problem, find
from evenhand.service.runtime import Runtime, matcher_for
from evenhand.service.screenings.tables import Application
from evenhand.service.search.index import PoolIndex
from evenhand.service.search.schemas import MAX_RESULTS, Hit, Search
from evenhand.service.vacancies.tables import Vacancy, VacancyVersion

# The nearest CVs are re-ranked in windows of this size, so pages neither overlap nor skip.
WINDOW = 50

_ANY_REAL = select(Document.id).join(Candidate).where(~Candidate.demo).limit(1)
# Both are rare, and each has a small index of its own.
_IS_DEMO = exists().where(Candidate.id == Document.candidate_id, Candidate.demo)
# Whoever asked to be judged by a person is not scored here either.
_OBJECTED = exists().where(
    Application.candidate_id == Document.candidate_id, Application.manual_review_at.is_not(None)
)


@lru_cache(maxsize=1)
def _index(runtime: Runtime, encoder: Encoder) -> PoolIndex:
    return PoolIndex(encoder)


def search(session: Session, runtime: Runtime, sent: Search) -> Page[Hit]:
    assessor = runtime.assessor()
    advert = _advert(session, assessor, sent)
    matcher = matcher_for(assessor, advert)
    demo = session.scalar(_ANY_REAL) is None if sent.demo is None else sent.demo
    pool = select(Document.id).where(_IS_DEMO if demo else ~_IS_DEMO, ~_OBJECTED)
    pool = pool.where(*_filters(assessor, sent))

    start = int(sent.cursor or 0)
    end = min(start + sent.limit, MAX_RESULTS)
    first, last = start // WINDOW * WINDOW, -(-end // WINDOW) * WINDOW
    index = _index(runtime, assessor.encoder)
    # A rare tool's name barely moves a CV's vector, so CVs that name what is asked for come first.
    pools = [pool]
    if sent.query and (named := [_has_any(names) for names in matcher.names_needed]):
        pools.insert(0, pool.where(*named))
    nearest: list[int] = []
    for each in pools:
        if len(nearest) <= last:
            found = index.nearest(session, matcher.query_vector, last + 1, each)
            unindexed = _find_unindexed(session, assessor, advert, last + 1, each)
            interleaved = filter(None, chain.from_iterable(zip_longest(found, unindexed)))
            nearest = list(dict.fromkeys([*nearest, *interleaved]))
    matches = {
        cv.document_id: matcher.match_dossier(cv.dossier, cv.vectors)
        for cv in load_scorables(session, assessor, nearest[first:last])
    }
    window = {document_id: place // WINDOW for place, document_id in enumerate(nearest)}
    ranked = sorted(matches, key=lambda each: (window[each], -matches[each].score, each))
    shown = ranked[start - first : end - first]

    rows = session.execute(
        select(Document.id, Document.candidate_id, Document.outline, Document.summary, Cv.id)
        .join(Cv)
        .where(Document.id.in_(shown))
        .order_by(Cv.created_at)
    )
    hits = {}
    for document_id, candidate_id, outline, summary, cv_id in rows:
        if outline:
            outline.add(matches[document_id])
            outline.summary = summary or outline.summary
            # Until the CV is read again, its profile is that of an earlier pipeline version.
            pipeline_version = outline.versions.pipeline if outline.versions else UNKNOWN_PIPELINE
            outline.versions = assessor.versions.model_copy(update={"pipeline": pipeline_version})
            hits[document_id] = Hit(
                cv_id=cv_id, candidate_id=candidate_id, demo=demo, **dict(outline)
            )
    more = end < min(len(nearest), MAX_RESULTS)
    return Page(
        items=[hits[each] for each in shown if each in hits], next_cursor=str(end) if more else None
    )


def _find_unindexed(
    session: Session, assessor: Assessor, advert: Advert, count: int, pool: Select[int]
) -> list[int]:
    """Return documents with no vector of the current encoder, most shared skills first.

    They exist only while an upgrade that changed the encoder is being applied.
    """
    key = assessor.versions.key
    is_embedded = exists().where(
        Embedding.document_id == Document.id, Embedding.encoder == assessor.encoder.version
    )
    skill = func.unnest(Document.skills).column_valued()
    names = assessor.linker.names_in(advert.description)
    shared_count = select(func.count()).where(skill.in_(names)).scalar_subquery()
    # Two ranges can use the index on `versions`; `!=` cannot.
    outdated = (Document.versions < key) | (Document.versions > key)
    unindexed = pool.where(Document.status == "screened", outdated, ~is_embedded)
    return list(session.scalars(unindexed.order_by(shared_count.desc(), Document.id).limit(count)))


def _advert(session: Session, assessor: Assessor, sent: Search) -> Advert:
    if sent.query:
        return parse_advert(sent.query.splitlines()[0][:255], sent.query, assessor.linker)
    vacancy = find(session, Vacancy, sent.vacancy_id)
    return session.get_one(VacancyVersion, (vacancy.id, vacancy.version)).advert


def _has_any(skills: Collection[str]) -> ColumnElement[bool]:
    return Document.skills.bool_op("&&")(cast(sorted(skills), ARRAY(Text)))


def _filters(assessor: Assessor, sent: Search) -> list[ColumnElement[bool]]:
    filters: list[ColumnElement[bool]] = []
    if sent.domain:
        domains = {name.casefold(): name for name in assessor.model.card.domains}
        if sent.domain.casefold() not in domains:
            raise Problem(422, f"`domain` must be one of: {', '.join(domains.values())}.")
        filters.append(any_(Document.domains) == domains[sent.domain.casefold()])
    repository = assessor.linker.repository
    for place, asked in enumerate(sent.skills):
        skill = repository.get(asked)
        names = [skill.name] if skill else assessor.linker.names_in(asked)
        if not names:
            raise Problem(422, f"`skills[{place}]` is not in the skills repository.")
        filters += [_has_any(repository.supported_by(name)) for name in names]
    if sent.min_years:
        filters.append(Document.years >= sent.min_years)
    return filters

from datetime import date

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from evenhand.pipeline.embed import pack, unit
from evenhand.service.candidates.tables import Candidate
from evenhand.service.cvs.tables import Document, Embedding
from evenhand.service.search.index import PoolIndex
from evenhand.service.search.service import WINDOW
from tests import samples
from tests.waiting import eventually

BEEKEEPER = """Head Beekeeper

Experience
Head Beekeeper, Humming Meadow Apiary, 2012 - 2024
- Managed 400 hives, reared queen bees and harvested honey.
- Tracked hive yields in PostgreSQL.

Education
Diploma in Agriculture
"""


def found(api, **search):
    page = api.post("/search", json=search).raise_for_status().json()
    return [hit["cv_id"] for hit in page["items"]]


def test_a_new_cv_is_found_by_meaning_at_once_and_an_erased_one_never(api):
    api.upload(samples.ACCOUNTANT)
    query = "someone to look after bee colonies"
    assert found(api, query=query)

    cv = api.upload(BEEKEEPER)
    assert found(api, query=query)[0] == cv["id"]

    api.delete(f"/candidates/{cv['candidate_id']}").raise_for_status()
    assert cv["id"] not in found(api, query=query)


def test_filters_use_aliases_narrower_skills_domains_and_years(api):
    keeper, nurse = api.upload(BEEKEEPER), api.upload(samples.NURSE)
    everyone = {"query": "experienced worker", "limit": 200}

    assert found(api, **everyone, skills=["sql"], min_years=10) == [keeper["id"]]
    assert found(api, **everyone, skills=["postgres"], min_years=20) == []
    in_healthcare = found(api, **everyone, domain="healthcare")
    assert nurse["id"] in in_healthcare
    assert keeper["id"] not in in_healthcare
    for unknown in ({"skills": ["zzzz"]}, {"domain": "Bees"}):
        assert api.post("/search", json=everyone | unknown).status_code == 422
    api.delete(f"/candidates/{keeper['candidate_id']}")


def test_searching_by_a_vacancy_gives_its_own_scores_in_pages(api, vacancy):
    cvs = [api.upload(each, vacancy) for each in (samples.ACCOUNTANT, samples.CLERK, samples.NURSE)]
    search = {"vacancy_id": vacancy["id"]}
    hits = api.post("/search", json=search | {"limit": 200}).json()["items"]

    scores = {hit["cv_id"]: hit["score"] for hit in hits}
    assert [scores[cv["id"]] for cv in cvs] == [cv["score"] for cv in cvs]
    cursor = api.post("/search", json=search | {"limit": 1}).json()["next_cursor"]
    assert found(api, **search, limit=2, cursor=cursor) == list(scores)[1:3]


def test_a_tool_that_is_only_listed_is_found_among_many_nearer_cvs(api):
    for _ in range(WINDOW + 5):
        api.upload(samples.CLERK.partition("\n\n")[2], wait=False)
    listed = api.upload(f"{samples.NURSE}\nSkills\nTriage, Wound care, QuickBooks")
    eventually(lambda: all(each["status"] != "pending" for each in api.items("/cvs", limit=500)))
    assert listed["id"] in found(api, query="QuickBooks", limit=WINDOW)


def test_someone_who_asked_for_manual_review_is_not_scored_in_a_search(api, vacancy):
    cv = api.upload(BEEKEEPER, vacancy)
    assert cv["id"] in found(api, query="beekeeper")
    api.put(f"/screenings/{api.ranking(vacancy)[0]['id']}/manual-review").raise_for_status()
    assert cv["id"] not in found(api, query="beekeeper")
    api.delete(f"/candidates/{cv['candidate_id']}")


def test_the_nearest_who_pass_are_found_however_few_pass(engine, encoder):
    drawn = np.random.default_rng(0).standard_normal((2001, encoder.dimensions))
    query, *vectors = encoder.unpack(pack(unit(drawn)))
    # Never committed, so no other search finds them.
    with Session(engine) as session:
        session.add(owner := Candidate())
        session.flush()
        same = {"candidate_id": owner.id, "sha256": b"", "as_of": date(2026, 1, 1)}
        documents = [Document(years=years, **same) for years in range(len(vectors))]
        session.add_all(documents)
        session.flush()
        session.add_all(
            Embedding(document_id=each.id, encoder=encoder.version, passages=b"", pooled=pack(row))
            for each, row in zip(documents, vectors, strict=True)
        )
        index = PoolIndex(encoder)
        for passing in (2000, 400, 40, 3, 0):
            pool = select(Document.id).filter_by(candidate_id=owner.id)
            best = sorted(range(passing), key=lambda place: -vectors[place] @ query)[:10]
            nearest = index.nearest(session, query, 10, pool.where(Document.years < passing))
            assert nearest == [documents[place].id for place in best]

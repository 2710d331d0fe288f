from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from evenhand.pipeline.skills import Repository, SkillLinker
from evenhand.pipeline.skills.vector_cache import CACHES_KEPT, cached_vectors


def inferred(linker, passages, vectors):
    found = linker.link(passages, vectors)
    return [skill.name for skill in found if any(m.how == "meaning" for m in skill.mentions)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Closed the books each month", ["Month-end close"]),
        ("Closed the books at the end of every month", ["Month-end close"]),
        ("Opened and distributed the incoming post and mail", ["Mail handling"]),
        ("Eager to learn how to close the books each month", []),
        ("Never closed the books each month", []),
        ("Created monthly risk reports for management", []),
        ("Used a container orchestrator", []),
        ("Registered patients with the nurse", []),
    ],
)
def test_by_meaning(linker, cv, text, names):
    assert inferred(linker, *cv(text)) == names


def test_a_short_bullet_under_a_job_is_read_by_meaning(linker, cv):
    assert inferred(linker, *cv("Closed the books each month.", kind="list")) == ["Month-end close"]


def test_a_vector_that_is_only_an_estimate_neither_makes_nor_loses_a_link(linker, cv):
    passages, vectors = cv("Closed the books each month")
    others, _ = cv("Shelved the books by colour")
    assert inferred(linker, passages, vectors * 0.75) == ["Month-end close"]
    assert inferred(linker, others, vectors) == []


def test_doubts_are_near_misses_that_the_cv_lacks(linker, cv):
    text = "Followed standards and procedures to maintain a hazard-free workplace"
    (doubt,) = linker.doubtful(*cv("Enjoys long walks", text))
    assert doubt.passage == 1
    assert "Occupational safety" in [candidate.name for candidate in doubt.candidates]
    assert linker.doubtful(*cv("Occupational safety", text)) == []


def test_retrieve_gives_distinct_entries_best_first(linker, encoder):
    (nearest,) = linker.retrieve(encoder.encode(["paying suppliers' invoices"]), 5)
    assert nearest[0].name == "Accounts payable"
    assert len({each.name for each in nearest}) == 5
    assert nearest == sorted(nearest, key=lambda each: -each.similarity)


def test_search_finds_each_skill_of_a_sentence(linker):
    found = linker.search("You know k8s, can speak in public and will chase unpaid debts", 5)
    assert {"Kubernetes", "Public speaking", "Debt collection"} <= {each.name for each in found}


def test_nothing_to_link(linker, cv, encoder, tmp_path):
    assert linker.link(*cv()) == []
    empty = SkillLinker(Repository([]), encoder, tmp_path)
    assert empty.link(*cv("Wrote Python all day")) == empty.search("Python", 3) == []


def test_cache_encodes_each_text_once(encoder, tmp_path, monkeypatch):
    expected = encoder.encode(["glazing", "welding", "sewing"])
    encoded, encode = [], encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts: encoded.extend(texts) or encode(texts))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: cached_vectors(["welding", "sewing"], encoder, tmp_path), range(4)))
    grown = cached_vectors(["glazing", "welding", "sewing"], encoder, tmp_path)
    assert encoded == ["welding", "sewing", "glazing"]
    assert np.array_equal(grown, expected)


def test_cache_stays_small_and_mends_itself(encoder, tmp_path):
    for number in range(CACHES_KEPT + 2):
        vectors = cached_vectors([f"skill {number}"], encoder, tmp_path)
    files = list(tmp_path.rglob("*.npz"))
    assert len(files) == CACHES_KEPT
    for file in files:
        file.write_bytes(file.read_bytes()[:100])
    assert np.array_equal(cached_vectors([f"skill {number}"], encoder, tmp_path), vectors)

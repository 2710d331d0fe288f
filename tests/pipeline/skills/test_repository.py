import gc
import weakref
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.pipeline.skills import Repository, Skill, SkillLinker
from evenhand.pipeline.skills.words import Words

STARTER = Repository.starter()


def test_starter_covers_every_domain():
    counts = Counter(skill.domain for skill in STARTER if skill.domain)
    assert len(counts) == 8
    assert min(counts.values()) >= 200


def test_starter_links_lead_to_entries_and_never_round():
    for skill in STARTER:
        for name in skill.broader:
            assert STARTER[name].name not in STARTER.supported_by(skill.name)


def test_no_label_of_the_starter_belongs_to_two_skills():
    keys = {("".join(Words(label).plain), s.name) for s in STARTER for label in s.labels}
    assert [key for key, n in Counter(key for key, _ in keys).items() if n > 1] == []


def test_only_a_licence_supports_a_licence():
    for skill in STARTER:
        if skill.kind == "licence":
            assert {STARTER[name].kind for name in STARTER.supported_by(skill.name)} == {"licence"}


def test_support_runs_from_narrower_to_broader():
    assert {"SQL", "PostgreSQL", "T-SQL"} <= STARTER.supported_by("sql")
    assert "SQL" not in STARTER.supported_by("PostgreSQL")
    assert "Licensed Practical Nurse" not in STARTER.supported_by("Registered Nurse")
    assert "Nurse Practitioner" in STARTER.supported_by("Registered Nurse")


def test_a_cycle_of_links_ends():
    repository = Repository([Skill(name="A", broader=["B"]), Skill(name="B", broader=["A"])])
    assert repository.supported_by("A") == {"A", "B"}


def test_two_skills_cannot_share_a_name():
    with pytest.raises(ValueError, match="Two skills"):
        Repository([Skill(name="Go"), Skill(name="go")])


@given(st.permutations(STARTER.skills[:6]))
def test_version_follows_content_alone(skills):
    stored = [Skill.model_validate_json(skill.model_dump_json()) for skill in skills]
    assert Repository(stored).version == Repository(STARTER.skills[:6]).version
    assert Repository(stored[1:]).version != Repository(stored).version


def test_merging_extends_known_entries_once():
    new = [Skill(name="postgres", aliases=["pg cluster", "elephant"]), Skill(name="Glazing")]
    merged = STARTER.merged(new)
    assert len(merged) == len(STARTER) + 1
    assert merged.resolve("pg cluster").name == "PostgreSQL"
    assert merged.merged(new).version == merged.version != STARTER.version


def test_a_namesake_of_another_kind_stays_apart():
    assert STARTER.merged([Skill(name="Swift (banking)")])["Swift"] == STARTER["Swift"]


def test_an_outdated_linker_is_freed_though_a_worker_froze_it(encoder, settings):
    linker = SkillLinker(Repository(Repository.starter().skills), encoder, settings.cache_dir)
    assert linker.names_in("Python") == ["Python"]
    parts = [linker, linker.repository, *vars(linker._finder).values()]
    held = [weakref.ref(part) for part in parts if hasattr(part, "__weakref__")]
    gc.freeze()
    try:
        del linker, parts
        assert [part() for part in held if part()] == []
    finally:
        gc.unfreeze()

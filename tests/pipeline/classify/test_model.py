import subprocess
import sys
from datetime import date

import numpy as np
import pytest

from evenhand.pipeline.classify import DOMAINS, DomainModel
from evenhand.pipeline.profile import Profile, build_profile
from tests.training.cvs import WORK


@pytest.fixture
def classify(encoder, linker):
    def run(text, model=None):
        profile = build_profile(text, date(2025, 1, 1))
        vectors = encoder.skim([passage.neutral for passage in profile.passages])
        skills = linker.link(profile.passages, vectors)
        return (model or DomainModel.shipped()).classify(profile, vectors, skills)

    return run


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("titled", [True, False])
def test_each_domain_is_found_with_its_evidence(domain, titled, classify):
    title, duty = WORK[domain]
    head = f"{title}, 2019 - 2023\n" if titled else ""
    text = f"Experience\n{head}{duty}\nInterests\nWalking in the hills at the weekend"
    result = classify(text)
    assert result.domains[0].name == domain
    assert duty in result.domains[0].evidence[:2]
    assert sorted(entry.name for entry in result.domains) == sorted(DOMAINS)
    probabilities = [entry.probability for entry in result.domains]
    assert probabilities == sorted(probabilities, reverse=True)


@pytest.mark.parametrize("domain", DOMAINS)
def test_a_line_of_general_skills_does_not_drown_undated_work(domain, classify):
    text = f"Experience\n{WORK[domain][1]}\nSkills\nTeamwork, communication, Microsoft Office"
    best = classify(text).domains[0]
    assert (best.name, best.applies) == (domain, True)


def test_the_latest_career_counts_most(classify):
    jobs = "Experience\n{0[0]}, 2010 - 2020\n{0[1]}\n{1[0]}, 2020 - present\n{1[1]}"
    for earlier, later in (("Education", "IT"), ("IT", "Education")):
        assert classify(jobs.format(WORK[earlier], WORK[later])).domains[0].name == later


def test_two_domains_can_apply(classify):
    text = (
        "Nursing Instructor\nExperience\nProfessor of Nursing, 2015 - 2023\n"
        "Lectured nursing students and supervised their clinical practice with patients."
    )
    applying = {domain.name for domain in classify(text).domains if domain.applies}
    assert applying == {"Education", "Healthcare"}


def test_languages_do_not_move_a_domain(classify):
    text = f"Experience\n{WORK['Education'][1]}\nLanguages\n"
    spoken = ("Spanish, Portuguese", "Mandarin, Hindi")
    one, other = ([d.probability for d in classify(text + each).domains] for each in spoken)
    assert one == other


def test_nothing_to_go_on_is_unsure(encoder):
    result = DomainModel.shipped().classify(Profile(), encoder.encode([]), [])
    assert result.unsure
    assert not any(domain.applies for domain in result.domains)


def test_projection_closes_the_distance_between_sexes_and_not_between_jobs(encoder):
    raw = encoder.encode(["She repairs lifts.", "He repairs lifts.", "He teaches French."])
    projected = DomainModel.shipped().project(raw)

    def distance(vectors, other):
        return 1 - vectors[1] @ vectors[other]

    assert distance(projected, 0) < distance(raw, 0) / 2
    assert distance(projected, 2) > distance(raw, 2) * 0.9
    assert np.linalg.norm(projected, axis=1) == pytest.approx(np.linalg.norm(raw, axis=1))


def test_a_projected_row_does_not_depend_on_the_others():
    vectors = np.random.default_rng(0).normal(size=(70, 384)).astype(np.float32)
    model = DomainModel.shipped()
    alone = np.concatenate([model.project(row[None]) for row in vectors])
    assert np.array_equal(model.project(vectors), alone)


def test_a_saved_model_is_the_same_model(encoder, classify):
    shipped = DomainModel.shipped()
    loaded = DomainModel.from_bytes(shipped.to_bytes())
    text = "Experience\n" + "\n".join(WORK["Law"])
    assert (loaded.version, loaded.encoder_version) == (shipped.version, encoder.version)
    assert classify(text, loaded) == classify(text)


def test_serving_imports_no_training_library():
    code = (
        "import sys; from evenhand.pipeline.classify import DomainModel; DomainModel.shipped();"
        "print(*{'torch', 'sklearn', 'scipy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""

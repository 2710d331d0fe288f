from dataclasses import replace
from itertools import cycle
from random import Random

import numpy as np
import pytest

from evenhand.pipeline.classify import DOMAINS, DomainModel
from evenhand.pipeline.classify.evaluation import Gap
from evenhand.pipeline.passage import Passage
from evenhand.training.evaluate import evaluate
from evenhand.training.examples import Embeddings, Example
from evenhand.training.fairer import less_fair
from evenhand.training.fit import fit
from evenhand.training.objective import adversary, error, soft_gap
from evenhand.training.occupations import domains_of, written
from evenhand.training.options import NO_LEVEL, Levels
from evenhand.training.rows import Rows
from evenhand.training.synthetic import synthetic_cvs
from tests.training.cvs import WORK

DUTIES = {
    "Kitchen": ["Cooked soups", "Baked bread", "Planned menus", "Grilled fish", "Made sauces"],
    "Garden": ["Pruned trees", "Mowed lawns", "Planted bulbs", "Weeded beds", "Laid turf"],
}
PROXY = "Plays netball on Sundays"


def passages(*texts):
    return [Passage(text=text, neutral=text, kind="text", section="work") for text in texts]


@pytest.fixture(scope="module")
def embed(encoder):
    return Embeddings(encoder)


@pytest.fixture(scope="module")
def history():
    """An employer's own domains; half of the cooks of group b were filed under Garden."""
    random = Random(0)
    examples = []
    for index in range(240):
        domain, group = ("Kitchen", "Garden")[index % 2], "ab"[index // 2 % 2]
        texts = random.sample(DUTIES[domain], 2) + [PROXY] * (group == "b")
        label = "Garden" if group == "b" and random.random() < 0.5 else domain
        groups = {} if index % 11 == 0 else {"sex": group, "veteran": "yes" if index < 5 else "no"}
        examples.append(Example(passages(*texts), [label], groups=groups))
    return examples


@pytest.fixture(scope="module")
def rows(history, embed):
    return Rows(history, embed)


@pytest.fixture(scope="module")
def plain(rows):
    return fit(rows, list(DUTIES), "own", NO_LEVEL)


@pytest.fixture(scope="module")
def fair(rows):
    return fit(rows, list(DUTIES), "own")


def kitchen(model, embed, *texts):
    return model.probabilities(embed.views([Example(passages(*texts), [])])[0], {})[0]


def test_own_domains_are_learned(fair, embed):
    model = DomainModel.from_bytes(fair.to_bytes())
    assert model.card.domains == ["Kitchen", "Garden"]
    assert kitchen(model, embed, "Roasted meat") > 0.5 > kitchen(model, embed, "Trimmed hedges")


def test_the_levels_shrink_a_planted_gap(plain, fair, embed):
    def gap(model):
        cook = DUTIES["Kitchen"][:2]
        return kitchen(model, embed, *cook) - kitchen(model, embed, *cook, PROXY)

    assert gap(plain) > 0.3
    assert abs(gap(fair)) < gap(plain) / 2


def test_a_model_says_what_each_level_did(plain, fair):
    assert not any(level.applied for _, level in plain.card.fairness)
    assert len(plain.directions) == 0
    assert all(level.applied for _, level in fair.card.fairness)
    # Neither domain is rare, so neither was lifted.
    assert "rebalanced by sex." in fair.card.fairness.before.detail
    assert "two groups of 30 CVs: veteran" in fair.card.fairness.before.detail
    assert fair.card.fairness.during.detail.startswith(
        "10 group directions, learned from counterfactual pairs and declared sex,"
    )
    assert len(fair.directions) == 10


def test_a_model_claims_nothing_that_was_not_done(embed):
    """The groups write alike, one is too small, and the penalty has no weight."""
    groups = ["a", "a", "b", "b"] * 20 + ["c"] * 2
    alike = [
        Example(passages(DUTIES[domain][index // 4 % 5]), [domain], groups={"sex": group})
        for index, (group, domain) in enumerate(zip(groups, cycle(DUTIES)))
    ]
    said = fit(Rows(alike, embed), list(DUTIES), "own", Levels(gap_weight=0)).card.fairness
    assert "under 30 CVs count as undeclared, in sex" in said.before.detail
    assert said.during.detail.startswith("9 group directions, learned from counterfactual pairs,")
    assert "no gap penalty" in said.during.detail


def test_a_level_without_enough_data_is_not_applied(history, embed):
    after = fit(Rows(history[:20], embed), list(DUTIES), "own").card.fairness.after
    assert (after.applied, after.detail) == (
        False,
        "20 CVs are too few to calibrate on; it takes 100.",
    )


def test_the_evaluation_measures_declared_groups(rows, plain, fair):
    found = evaluate(fair, rows, plain, (plain, rows.embed))
    (gap,) = found.gaps
    assert (found.cvs, gap.attribute, found.compared_with) == (240, "sex", plain.version)
    assert gap.gap_of_active == gap.gap_before
    assert gap.thresholds.by_group < gap.thresholds.one_for_all
    assert evaluate(plain, rows).fairness_index is None


@pytest.mark.parametrize(
    ("gap", "significant", "of_active", "worse"),
    [
        (0.2, True, 0.05, True),
        (0.2, True, None, True),
        (0.2, False, 0, False),
        (0.1, True, 0.2, False),
    ],
)
def test_a_wider_significant_gap_is_less_fair(gap, significant, of_active, worse):
    active = DomainModel.shipped()
    card = active.card.model_copy(deep=True)
    measured = {"gap": gap, "significant": significant, "gap_of_active": of_active}
    card.evaluation.gaps = [Gap(attribute="sex", gap_before=0.3, index=None, **measured)]
    card.evaluation.compared_with = active.version
    assert bool(less_fair(card, active.version, active.card)) == worse


def test_the_penalties_ignore_groups_that_only_differ_in_their_domains():
    truth = np.array([[1], [1], [1], [0], [1], [0], [0], [0]], dtype=bool)
    groups, weights = np.repeat([0, 1], 4), np.ones((8, 1))
    even = np.where(truth, 1.0, -1.0)[:, None]
    uneven = even - (truth * groups[:, None])[:, None]
    assert soft_gap(even, truth, weights, groups)[0] == pytest.approx(0, abs=1e-6)
    assert soft_gap(uneven, truth, weights, groups)[0] > 0.2
    assert adversary(uneven, truth, weights, groups)[0] > adversary(even, truth, weights, groups)[0]


@pytest.mark.parametrize("term", [soft_gap, adversary, lambda *given: error(*given[:3])])
def test_each_gradient_is_the_slope_of_its_value(term):
    random = np.random.default_rng(0)
    scores, step = random.normal(0, 0.5, (2, 60, 2, 3))
    rest = (random.random((60, 3)) < 0.4, random.random((60, 2)), random.integers(3, size=60))
    rise = term(scores + 1e-5 * step, *rest)[0] - term(scores - 1e-5 * step, *rest)[0]
    assert (term(scores, *rest)[1] * step).sum() == pytest.approx(rise / 2e-5, rel=1e-3)


def test_an_adapted_model_keeps_the_domains_that_its_data_lacks(history, embed):
    labels = {"Kitchen": ["Other"], "Garden": ["Engineering"]}
    relabelled = [replace(example, labels=labels[example.labels[0]]) for example in history]
    model = fit(Rows(relabelled, embed), DOMAINS, "own", start=DomainModel.shipped())
    texts = [DUTIES["Garden"][0], WORK["Law"][1], WORK["Healthcare"][1]]
    views = embed.views([Example(passages(text), []) for text in texts])
    best = [DOMAINS[model.probabilities(own, {}).argmax()] for own in views]
    assert best == ["Engineering", "Law", "Healthcare"]


def test_cached_embeddings_are_the_encoders(encoder, tmp_path):
    texts = ["Baked bread", "Laid turf", "Baked bread"]
    Embeddings(encoder, tmp_path / "cache")(texts[:1])
    assert np.array_equal(Embeddings(encoder, tmp_path / "cache")(texts), encoder.skim(texts))
    assert b"bread" not in (tmp_path / "cache").read_bytes()


@pytest.mark.parametrize(
    ("code", "domains"),
    [
        ("15-1252.00", ["IT"]),
        ("25-1112.00", ["Education", "Law"]),
        ("35-1011.00", ["Other"]),
        ("19-2031.00", []),
    ],
)
def test_the_longest_prefix_of_a_code_names_its_domains(code, domains):
    assert domains_of("soc", code) == domains


def test_synthetic_cvs_are_weak_and_led_by_their_own_occupation():
    law = [occupation for occupation in written() if occupation.domains == ["Law"]]
    examples = synthetic_cvs(law, {"Law": 6}, lambda text: [])
    own = {text for occupation in law for text in occupation.titles + occupation.duties}
    assert len(examples) == 6
    assert all(example.weak and example.passages[0].text in own for example in examples)

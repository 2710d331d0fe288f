import numpy as np
import pytest
from fairlearn.metrics import (
    MetricFrame,
    equalized_odds_difference,
    false_positive_rate,
    true_positive_rate,
)

from evenhand.fairness.biased_labels import label_trust
from evenhand.fairness.counterfactuals import markers
from evenhand.fairness.measures import odds_gap, true_positive_gap
from evenhand.fairness.projection import declared_directions, orthonormal
from evenhand.fairness.rebalance import class_weights, group_weights
from evenhand.fairness.thresholds import calibrate, choose_threshold


def test_reweighing_makes_group_and_class_independent():
    classes = np.repeat([0, 0, 1, 1, 1], [80, 20, 30, 70, 50])
    groups = np.repeat([0, 1, 0, 1, -1], [80, 20, 30, 70, 50])
    weights = group_weights(classes, [groups], np.ones(len(classes)))
    shares = [np.average(classes[groups == g], weights=weights[groups == g]) for g in (0, 1)]
    assert shares[0] == pytest.approx(shares[1])


def test_rare_classes_weigh_more():
    weights = class_weights(np.repeat([0, 1], [150, 10]))
    assert weights[-1] / weights[0] == pytest.approx(2)


def test_the_direction_of_a_group_is_not_that_of_its_usual_class():
    classes = np.repeat([0, 0, 1, 1], [90, 10, 10, 90])
    groups = np.repeat([0, 1, 0, 1], [90, 10, 10, 90])
    vectors = np.stack([classes * 5, groups, np.ones(200)], axis=1).astype(np.float32)
    direction = declared_directions(vectors, groups, classes)
    assert np.abs(orthonormal([direction, 2 * direction])) == pytest.approx(
        np.array([[0, 1, 0]]), abs=1e-4
    )


def test_the_gap_leaves_out_the_undeclared_and_small_groups():
    truth = np.tile([True, False], 110)
    groups = np.repeat([0, 1, 2, -1], [100, 100, 10, 10])
    predicted = truth.copy()
    predicted[100:120] = predicted[200:] = False
    assert odds_gap(truth, predicted, [groups]) == pytest.approx(0.2)
    assert odds_gap(truth, predicted, [np.where(groups == 1, -1, groups)]) is None


def test_the_odds_gap_is_fairlearns():
    random = np.random.default_rng(0)
    truth, predicted = random.random((2, 300)) < 0.5
    groups = random.integers(3, size=300)
    theirs = equalized_odds_difference(truth, predicted, sensitive_features=groups)
    assert odds_gap(truth, predicted, [groups]) == pytest.approx(theirs)


def test_groups_that_only_differ_in_their_classes_have_no_true_positive_gap():
    classes = np.repeat([0, 0, 1, 1], [90, 10, 10, 90])
    groups = np.repeat([0, 1, 0, 1], [90, 10, 10, 90])
    found = (classes == 0) | (np.arange(200) % 2 == 0)
    assert true_positive_gap(found, classes, groups) == (pytest.approx(0), False)
    found = (groups == 0) | (np.arange(200) % 5 > 1)
    assert true_positive_gap(found, classes * 0, groups) == (pytest.approx(0.4), True)
    assert true_positive_gap(found[:100], classes[:100], groups[:100]) is None


def test_only_labels_that_are_biased_against_a_group_are_doubted():
    random = np.random.default_rng(0)
    truth, groups = random.integers(2, size=(2, 600))
    features = (truth[:, None] + random.normal(0, 0.3, (600, 4))).astype(np.float32)
    wrong = (truth == 1) & (random.random(600) < 0.3)
    assert (label_trust(features, truth * ~wrong, [groups]) == 1).all()
    wrong &= groups == 1
    doubted = label_trust(features, truth * ~wrong, [groups]) < 1
    assert doubted[wrong].all()
    assert doubted[~wrong].mean() < 0.02


def test_a_group_that_merely_has_more_of_a_class_is_not_doubted():
    random = np.random.default_rng(0)
    groups = random.integers(2, size=2000)
    classes = (random.random(2000) < np.where(groups, 0.6, 0.05)).astype(int)
    features = (classes[:, None] + random.normal(0, 1, (2000, 4))).astype(np.float32)
    assert (label_trust(features, classes, [groups]) == 1).all()


def test_a_difference_within_chance_is_not_removed():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(200, 16)).astype(np.float32)
    assert not len(declared_directions(vectors, *random.integers(2, size=(2, 200))))


def test_one_threshold_for_all_closes_a_gap():
    truth = np.tile([True, False], 100)
    groups = np.repeat([0, 1], 100)
    probabilities = np.where(truth, 0.9, 0.1)
    probabilities[100:140:2] = 0.42
    choice = choose_threshold(probabilities, truth, [groups])
    assert (choice.threshold, choice.gap_before, choice.gap_after) == (0.4, pytest.approx(0.4), 0)


def test_calibration_corrects_overconfidence():
    random = np.random.default_rng(0)
    logits = random.normal(size=(4000, 2)).astype(np.float32)
    truth = random.random(logits.shape) < 1 / (1 + np.exp(-logits))
    assert calibrate(logits * 4, truth, np.ones(4000)) == pytest.approx((0.25, 0), abs=0.05)


def test_a_counterfactual_changes_whole_words_of_the_group_only():
    text = "Hostess and captain of the women's team in Manchester"
    assert markers()["sex"].swapped(text, 1) == "host and captain of the men's team in Manchester"


@pytest.mark.parametrize("attribute", ["sex", "origin", "age"])
def test_every_marker_has_a_wording_for_every_group(attribute):
    marker = markers()[attribute]
    for row in marker.swaps + marker.frames + marker.sentences:
        assert len(set(row)) == len(marker.groups)


def test_gaps_equal_metric_frame_differences():
    rng = np.random.default_rng(4)
    groups, truth = rng.integers(3, size=900), rng.random(900) < 0.4
    predicted = rng.random(900) < 0.3 + 0.1 * groups + 0.3 * truth
    expected = MetricFrame(
        metrics={"tpr": true_positive_rate, "fpr": false_positive_rate},
        y_true=truth.astype(int),
        y_pred=predicted.astype(int),
        sensitive_features=groups,
    ).difference()
    gap, _ = true_positive_gap(predicted[truth], np.zeros(truth.sum(), dtype=int), groups[truth])
    assert gap == pytest.approx(expected["tpr"])
    assert odds_gap(truth, predicted, [groups]) == pytest.approx(expected.max())

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.audit.findings import compared, judge
from evenhand.audit.report import Row, Table


def table(*counts):
    rows = [Row(group=[str(i)], hits=h, applicants=n) for i, (h, n) in enumerate(counts)]
    return Table(stage="decision", measure="selection", by=["race"], unknown=0, rows=rows)


def judged(*counts, **options):
    made = table(*counts)
    judge([made], **options)
    return made.rows


def test_every_figure_of_a_row():
    _, row = judged((50, 92), (34, 76))
    assert (row.rate, row.impact_ratio) == pytest.approx((0.447, 0.823), abs=0.001)
    assert (*row.interval, row.p_value) == pytest.approx((0.6, 1.12, 0.28), abs=0.01)
    assert (row.below_four_fifths, row.shortfall, row.finding) == (False, 8, "inconclusive")


def test_bertrand_and_mullainathans_callbacks():
    white, black = judged((235, 2435), (157, 2435))
    assert black.impact_ratio == pytest.approx(0.668, abs=0.0005)
    assert (white.finding, black.finding) == ("no_adverse_impact", "adverse_impact")


def test_exactly_four_fifths_is_not_under_it():
    _, row = judged((20_000, 100_000), (16_000, 100_000))
    assert (row.below_four_fifths, row.significant_gap) == (False, True)
    assert (row.finding, row.applicants_needed) == ("inconclusive", None)


def test_a_significant_gap_above_four_fifths_is_pointed_out():
    _, row = judged((5000, 10_000), (4500, 10_000))
    assert (row.finding, row.significant_gap, row.gap.ratio) == ("no_adverse_impact", True, 0.9)


def test_a_tiny_perfect_group_neither_hides_nor_makes_a_gap():
    _, large, equal, low = judged((1, 1), (1000, 2000), (1000, 2000), (600, 2000))
    assert (low.finding, low.gap.against, low.p_value > 0.05) == ("adverse_impact", ["1"], True)
    assert large.below_four_fifths
    assert large.finding == equal.finding == "no_adverse_impact"


def test_undefined_is_null():
    nobody, _ = judged((0, 40), (0, 50))
    assert (nobody.rate, nobody.impact_ratio, nobody.below_four_fifths) == (0, None, None)
    alone, empty = judged((20, 50), (0, 0))
    assert (empty.rate, empty.interval, empty.p_value, empty.shortfall) == (None,) * 4
    assert nobody.finding == alone.finding == empty.finding == "inconclusive"


def test_small_groups_are_excluded_only_on_request():
    counts = (19, 19), (10, 20), (480, 961)
    assert judged(*counts)[2].below_four_fifths
    tiny, two_percent, large = judged(*counts, exclude_small=True)
    assert (tiny.excluded, tiny.rate, tiny.impact_ratio) == (True, 1, None)
    assert not two_percent.excluded and not large.below_four_fifths


def test_small_cells():
    rows = judged((2, 4), (0, 20), (5, 20), (0, 0))
    assert [row.small_cell for row in rows] == [True, True, False, False]


@pytest.mark.parametrize(("hits", "settled"), [(6, "adverse_impact"), (10, "no_adverse_impact")])
def test_the_applicants_needed_do_settle_it_and_fewer_do_not(hits, settled):
    growth = judged((10, 50), (hits, 50))[1].applicants_needed / 50
    for times, finding in ((math.ceil(growth), settled), (int(growth * 0.8), "inconclusive")):
        assert judged((10 * times, 50 * times), (hits * times, 50 * times))[1].finding == finding


def test_the_correction_covers_the_whole_report():
    tables = [table((40, 100), (25, 100)), table((5, 9), (5, 9), (1, 3)), table((1, 2), (1, 2))]
    tables[1].stage, tables[2].vacancy = "review", "Nurse"
    assert judged((40, 100), (24, 100))[1].finding == "adverse_impact"
    assert judge(tables) == 5
    assert sum(t.threshold * math.comb(len(compared(t)), 2) for t in tables) == pytest.approx(0.05)
    many = [table((40, 100), (24, 100)) for _ in range(10)]
    judge(many)
    assert many[0].rows[1].finding == "inconclusive"


def test_false_alarms_are_rare_and_a_real_gap_is_found():
    rng = np.random.default_rng(0)
    equal = [judged(*((hits, 50) for hits in rng.binomial(50, 0.2, 2))) for _ in range(400)]
    assert np.mean([any(row.below_four_fifths for row in rows) for rows in equal]) > 0.5
    assert np.mean([any(row.gap for row in rows) for rows in equal]) <= 0.05
    unequal = [judged(*((h, 500) for h in rng.binomial(500, [0.3, 0.18]))) for _ in range(200)]
    assert np.mean([rows[1].finding == "adverse_impact" for rows in unequal]) >= 0.9


@given(st.lists(st.integers(0, 300).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))))
def test_figures_hang_together(counts):
    for row in judged(*counts):
        if row.impact_ratio is not None:
            assert 0 <= row.interval[0] <= row.impact_ratio <= row.interval[1] < math.inf
            assert 0 <= row.shortfall <= row.applicants - row.hits
        assert row.below_four_fifths or row.finding != "adverse_impact"
        assert row.applicants_needed is None or row.applicants_needed > row.applicants

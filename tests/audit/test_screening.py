import pytest
from fairlearn import metrics

from evenhand.audit.applicant import Applicant, Replay
from evenhand.audit.replay import replays, vacancies_with_gaps
from evenhand.audit.report import Report
from evenhand.audit.screening import audit_applicants


def decided(vacancy, sex, hits, size):
    outcomes = ["advanced"] * hits + ["rejected"] * (size - hits)
    return [Applicant(vacancy=vacancy, groups={"sex": sex}, outcome=each) for each in outcomes]


def test_a_gap_is_traced_to_the_decisions(report):
    assert {table.stage for table, _ in report.adverse()} == {
        "decision",
        "decision_blind",
        "decision_revealed",
    }
    assert all(row.group[0] == "Female" for _, row in report.adverse())
    assert Report.model_validate_json(report.model_dump_json()) == report


def test_everyone_is_counted_once_in_each_table(report):
    for table in report.tables:
        if not table.stage.startswith("decision_"):
            in_rows = sum(row.applicants for row in table.rows)
            assert in_rows + table.unknown + sum(table.not_counted.values()) == 900


def test_unknowns_stay_distinct_and_count_towards_the_median(table_of):
    groups = [{"sex": "Male"}, {"sex": "Female"}, {"sex": "declined"}, {"sex": "unrecognised"}, {}]
    people = [Applicant(vacancy="v", groups=g, score=90 - 10 * i) for i, g in enumerate(groups)]
    report = audit_applicants(people)
    table = table_of(report, "score", "sex")
    assert (table.median, [row.hits for row in table.rows]) == (70, [1, 1])
    assert dict(table.unknowns) == {"declined": 1, "missing": 1, "unrecognised": 1}
    assert len(table_of(report, "score", "sex", "race").rows) == 14


def test_a_group_sent_to_review_more_often_is_found(table_of):
    people = [
        Applicant(
            vacancy="v", groups={"sex": sex}, needs_review=review, score=None if review else 5
        )
        for sex, reviews in (("Male", 60), ("Female", 4))
        for review in [True] * reviews + [False] * (150 - reviews)
    ]
    report = audit_applicants(people)
    assert table_of(report, "review", "sex").rows[0].finding == "adverse_impact"
    assert table_of(report, "score", "sex").not_counted == {"needs_review": 64}


def test_pooling_that_invents_a_gap(table_of):
    easy = decided("easy", "Male", 240, 400) + decided("easy", "Female", 60, 100)
    hard = decided("hard", "Male", 10, 100) + decided("hard", "Female", 40, 400)
    table = table_of(audit_applicants(easy + hard), "decision", "sex")
    assert (table.rows[1].finding, table.pooling) == ("adverse_impact", ["invents_gap"])
    assert table.rows[1].within_vacancies.ratio == pytest.approx(1)


def test_pooling_that_hides_a_gap(table_of):
    easy = decided("easy", "Male", 80, 100) + decided("easy", "Female", 160, 400)
    hard = decided("hard", "Male", 80, 400) + decided("hard", "Female", 10, 100)
    report = audit_applicants(easy + hard)
    assert table_of(report, "decision", "sex").pooling == ["hides_gap"]
    assert [(table.vacancy, row.group) for table, row in report.adverse()] == [("easy", ["Female"])]


def test_agreement_is_fairlearns_on_the_rows_themselves(applicants, report):
    rows = [
        (one.outcome != "rejected", one.recommended, one.groups["sex"])
        for one in applicants
        if one.outcome not in (None, "withdrawn")
        if one.recommended is not None and one.groups["sex"] != "declined"
    ]
    truth, predicted, sex = zip(*rows, strict=True)
    found = report.agreement[0]
    for ours, theirs in (
        (found.demographic_parity_difference, metrics.demographic_parity_difference),
        (found.equalised_odds_difference, metrics.equalized_odds_difference),
        (found.accuracy_difference, metrics.accuracy_score_difference),
    ):
        assert ours == pytest.approx(theirs(truth, predicted, sensitive_features=sex))


def test_odds_are_null_where_nobody_was_advanced():
    people = decided("v", "Male", 2, 4) + decided("v", "Female", 0, 4)
    report = audit_applicants([one.model_copy(update={"recommended": True}) for one in people])
    assert report.agreement[0].groups[1].true_positive_rate is None
    assert report.agreement[0].equalised_odds_difference is None


def test_free_text_is_not_audited_as_categories():
    report = audit_applicants([Applicant(vacancy="v", groups={"town": f"T{i}"}) for i in range(60)])
    assert "town" in report.notes[0]
    assert ["town"] not in [table.by for table in report.tables]


def test_past_the_limit_only_the_largest_vacancies_get_tables(monkeypatch, table_of):
    monkeypatch.setattr("evenhand.audit.tables.MAX_VACANCIES_SHOWN", 1)
    report = audit_applicants(decided("a", "Male", 1, 2) + decided("b", "Male", 1, 3))
    assert {table.vacancy for table in report.vacancy_tables} == {"b"}
    assert table_of(report, "decision", "sex").rows[0].applicants == 5
    assert "of 2 vacancies" in report.notes[0]


def test_a_replay_shows_who_moves():
    scores = [("Male", 70, 70), ("Male", 62, 50), ("Female", 61, 61), ("Female", 56, 66)]
    people = [
        Applicant(
            vacancy="v",
            groups={"sex": sex},
            replay=Replay(cutoff=60, score=score, without={"Degree": without}),
        )
        for sex, score, without in scores
    ]
    tried = replays([*people, Applicant(vacancy="v", groups={"sex": "Female"})])
    found = {
        each.without or each.cutoff: (
            each.added,
            each.dropped,
            [r.impact_ratio for r in each.ratios],
        )
        for each in tried
    }
    assert found[60] == (0, 0, [1, 0.5])
    assert found[55] == (1, 0, [1, 1])
    assert found[70] == (0, 2, [1, 0])
    assert found["Degree"] == (1, 1, [0.5, 1])
    assert [(r.added, r.dropped) for r in tried[-1].ratios] == [(0, 1), (1, 0)]


def test_cutoffs_by_group_are_shown_as_a_comparison():
    # People advance the top 40 of each sex, and the tool gives women 20 points less.
    people = [
        Applicant(
            vacancy="v",
            groups={"sex": sex},
            outcome="advanced" if place >= 60 else "rejected",
            replay=Replay(cutoff=60, score=place / 2 + offset),
        )
        for sex, offset in (("Male", 30), ("Female", 10))
        for place in range(100)
    ]
    real, *_, by_sex = replays(people)
    assert [r.hits for r in real.ratios] == [40, 0]
    assert (by_sex.cutoffs_by, [r.hits for r in by_sex.ratios]) == ("sex", [40, 40])
    assert (by_sex.added, by_sex.dropped) == (40, 0)
    undecided = [one.model_copy(update={"outcome": None}) for one in people]
    assert not any(each.cutoffs_by for each in replays(undecided) + replays(people, [50]))


def test_a_replay_does_not_depend_on_the_order_of_the_rows(applicants, report):
    assert any(each.cutoffs_by for each in report.alternatives)
    assert replays(applicants[::-1]) == report.alternatives


def test_vacancies_with_a_gap_are_replayed_significant_ones_first():
    shortlists = {"even": (30, 30), "low": (30, 22), "significant": (50, 10)}
    people = [
        Applicant(vacancy=vacancy, groups={"sex": sex}, recommended=at < hits)
        for vacancy, counts in shortlists.items()
        for sex, hits in zip(("Male", "Female"), counts, strict=True)
        for at in range(100)
    ]
    people.append(Applicant(vacancy="even", groups={"sex": "Other"}, recommended=False))
    assert vacancies_with_gaps(audit_applicants(people), only="") == ["significant", "low"]


def test_imported_decisions_are_not_reported_as_blind(table_of):
    history = [one.model_copy(update={"imported": True}) for one in decided("v", "Male", 1, 5)]
    report = audit_applicants(history + decided("v", "Male", 1, 2))
    assert table_of(report, "decision", "sex").rows[0].applicants == 7
    assert table_of(report, "review", "sex").not_counted == {"imported": 5, "not_scored": 2}
    assert report.reveals.decisions == 2
    assert "did not screen these at the time" in report.notes[0]


def test_a_group_of_one_is_not_the_reference_of_a_replay():
    scores = {"White": [70] * 20 + [50] * 20, "Black or African American": [70] * 10 + [50] * 30}
    people = [
        Applicant(
            vacancy="v",
            groups={"race": race},
            replay=Replay(
                cutoff=60, score=score, without={"Degree": 0 if race == "Asian" else score}
            ),
        )
        for race, group_scores in (scores | {"Asian": [70]}).items()
        for score in group_scores
    ]
    actual, without_degree = replays(people, [60])
    assert [ratio.impact_ratio for ratio in actual.ratios] == [1, 0.5, None]
    assert [ratio.impact_ratio for ratio in without_degree.ratios] == [1, 0.5, 0]


def test_a_group_of_one_sets_no_agreement_gap():
    people = [
        Applicant(vacancy="v", groups={"sex": sex}, outcome="rejected", recommended=index < hits)
        for sex, hits, size in (("Male", 20, 40), ("Female", 16, 40), ("Other", 1, 1))
        for index in range(size)
    ]
    assert audit_applicants(people).agreement[0].demographic_parity_difference == pytest.approx(0.1)


@pytest.mark.parametrize("by", [["sex"], ["race"], ["sex", "race"]])
def test_rates_equal_metric_frame_on_the_rows(applicants, report, table_of, by):
    rows = [
        (one.outcome != "rejected", one.recommended, ", ".join(one.groups[name] for name in by))
        for one in applicants
        if one.outcome not in (None, "withdrawn")
        if all(one.groups.get(name, "declined") != "declined" for name in by)
    ]
    truth, _, groups = zip(*rows, strict=True)
    expected = metrics.MetricFrame(
        metrics=metrics.selection_rate, y_true=truth, y_pred=truth, sensitive_features=groups
    )
    table_rows = [row for row in table_of(report, "decision", *by).rows if row.applicants]
    rates = {", ".join(row.group): row.rate for row in table_rows}
    assert rates == pytest.approx(expected.by_group.to_dict())
    assert min(row.impact_ratio for row in table_rows) == pytest.approx(expected.ratio())

    truth, predicted, groups = zip(*(row for row in rows if row[1] is not None), strict=True)
    names = ["selection_rate", "true_positive_rate", "false_positive_rate"]
    expected = metrics.MetricFrame(
        metrics={name: getattr(metrics, name) for name in names},
        y_true=list(map(int, truth)),
        y_pred=list(map(int, predicted)),
        sensitive_features=groups,
    )
    for group in next(each for each in report.agreement if each.by == by).groups:
        actual = [getattr(group, name) or 0 for name in names]
        assert actual == pytest.approx(expected.by_group.loc[", ".join(group.group)].tolist())

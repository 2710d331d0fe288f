from evenhand.audit.applicant import Applicant, Replay, StageResult
from evenhand.audit.disclosure import is_too_small, mask_rare_stages, restrict_report, restrict_rows
from evenhand.audit.screening import audit_applicants

SECRET_SCORE = 61.37


def build_applicants():
    """Forty cooks, and one applicant to a second vacancy who is alone in her group."""
    cooks = [
        Applicant(vacancy="Cook", groups={"sex": "Male"}, score=index, recommended=index > 20)
        for index in range(40)
    ]
    replay = Replay(cutoff=55, score=SECRET_SCORE, without={"Treasury": 70})
    fields = {"score": SECRET_SCORE, "cutoff": 55.5, "recommended": True, "replay": replay}
    return [*cooks, Applicant(vacancy="Treasurer", groups={"sex": "Female"}, **fields)]


def test_a_small_group_has_no_score_and_a_small_vacancy_no_table():
    report = audit_applicants(build_applicants())

    restricted = restrict_report(report)

    for secret in (str(SECRET_SCORE), "Treasur"):
        assert secret in report.model_dump_json()
        assert secret not in restricted.model_dump_json()
    assert restricted.tables == report.tables
    assert [item.group for item in restricted.distributions] == [["Male"]]
    assert {table.vacancy for table in restricted.vacancy_tables} == {"Cook"}


def test_the_median_of_a_few_scores_is_not_shown():
    unscored = [Applicant(vacancy="Treasurer", needs_review=True)] * 20
    report = restrict_report(audit_applicants([*unscored, build_applicants()[-1]]))

    assert str(SECRET_SCORE) not in report.model_dump_json()


def test_rows_name_no_small_vacancy_and_give_the_same_tables():
    applicants = build_applicants()

    rows = restrict_rows(applicants)

    assert "Treasur" not in repr(rows)
    assert "55.5" not in repr(rows)
    recomputed, expected = (restrict_report(audit_applicants(each)) for each in (rows, applicants))
    assert (recomputed.tables, recomputed.vacancy_tables) == (
        expected.tables,
        expected.vacancy_tables,
    )


def test_a_scope_needs_ten_distinct_people_and_respondents():
    declared = Applicant(vacancy="Cook", groups={"sex": "Male"})
    declined = Applicant(vacancy="Cook", groups={"sex": "declined"})

    assert not is_too_small(enumerate([declared] * 10))
    assert not is_too_small(enumerate([declined] * 10))
    assert is_too_small(enumerate([declared] * 9))
    assert is_too_small(enumerate([declared] + [declined] * 30))
    assert is_too_small([(1, declared)] * 30)


def test_a_stage_of_a_small_vacancy_only_is_renamed():
    applicants = build_applicants()
    applicants[0].stages = [StageResult(stage="Phone", outcome="rejected")]
    applicants[-1].stages = [
        StageResult(stage=stage, outcome="advanced") for stage in ("Phone", "Treasury test")
    ]

    mask_rare_stages(applicants)

    assert [result.stage for result in applicants[-1].stages] == ["Phone", "Small stage 1"]

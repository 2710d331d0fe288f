import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.audit.categories import (
    ATTRIBUTES,
    CATEGORIES,
    DECLINED,
    HISPANIC,
    UNRECOGNISED,
    normalise,
    with_ethnicity,
)

NATIVE = "Native American or Alaska Native"


@pytest.mark.parametrize(
    ("attribute", "raw", "expected"),
    [
        ("sex", " f ", "Female"),
        ("sex", "NON-BINARY", "Non-binary"),
        ("sex", {"id": 1, "description": "Male"}, "Male"),
        ("sex", {"id": 1}, UNRECOGNISED),
        ("sex", "DECLINE_TO_SELF_IDENTIFY", DECLINED),
        ("sex", "Prefer not to say", DECLINED),
        ("sex", "Prefer to self-describe", "Other"),
        ("sex", 1, UNRECOGNISED),
        ("sex", None, None),
        ("sex", "N/A", None),
        ("race", "White (Not Hispanic or Latino)", "White"),
        ("race", "White, non-Hispanic", "White"),
        ("race", "Asian (Not Hispanic or Latino) (United States of America)", "Asian"),
        ("race", "Not Hispanic or Latino", UNRECOGNISED),
        ("race", "Non-White", UNRECOGNISED),
        ("race", "Indian", "Asian"),
        ("race", "AMERICAN_INDIAN_OR_ALASKAN_NATIVE", NATIVE),
        ("race", "American Indian/Alaska Native", NATIVE),
        ("race", "Black/African-American", "Black or African American"),
        ("race", "Asian; White", "Two or more races"),
        ("race", ["White", "Hispanic"], "Hispanic or Latino"),
        ("veteran", {"id": 3, "message": "I don't wish to answer"}, DECLINED),
        ("veteran", "I_AM_NOT_A_PROTECTED_VETERAN", "Not a protected veteran"),
        (
            "veteran",
            "I_IDENTIFY_AS_ONE_OR_MORE_OF_THE_CLASSIFICATIONS_OF_A_PROTECTED_VETERAN",
            "Protected veteran",
        ),
        (
            "disability",
            "No, I don’t have a disability, or a history/record of having a disability",
            "No disability",
        ),
        ("disability", "YES_I_HAVE_A_DISABILITY_OR_PREVIOUSLY_HAD_A_DISABILITY", "Disability"),
        ("disability", "1.0", "Disability"),
        ("disability", False, "No disability"),
        ("age_band", 39, "Under 40"),
        ("age_band", "40", "40 and over"),
        ("age_band", "40+", "40 and over"),
        ("age_band", "40_OR_OLDER", "40 and over"),
        ("age_band", "25 – 34 years", "25-34"),
        ("age_band", "1985", UNRECOGNISED),
        ("religion", "HINDU", "Hindu"),
        ("religion", "None", "None"),
        ("religion", "I'd rather not say", DECLINED),
    ],
)
def test_spellings(attribute, raw, expected):
    assert normalise(attribute, raw) == expected


@pytest.mark.parametrize(
    ("race", "ethnicity", "expected"),
    [
        ("White", "Yes, Hispanic or Latino", HISPANIC),
        ("White", True, HISPANIC),
        ("Prefer not to say", {"id": 1, "description": "Hispanic/Latino"}, HISPANIC),
        ("White", "NOT_HISPANIC_OR_LATINO", "White"),
        ("White", "Prefer not to say", "White"),
        (None, "Not Hispanic or Latino", None),
        (None, "Prefer not to say", DECLINED),
        (None, "Asian (Not Hispanic or Latino)", "Asian"),
        (None, "Martian", UNRECOGNISED),
    ],
)
def test_a_separate_question_on_hispanic_origin(race, ethnicity, expected):
    assert with_ethnicity(normalise("race", race), normalise("ethnicity", ethnicity)) == expected


def test_stored_values_mean_themselves():
    for attribute, names in CATEGORIES.items():
        for name in (*names, DECLINED, UNRECOGNISED):
            assert normalise(attribute, name) == name


@given(st.sampled_from([*ATTRIBUTES, "caste"]), st.text("mfx 12345-+;aUnder", max_size=9))
def test_normalising_twice_changes_nothing(attribute, raw):
    once = normalise(attribute, raw)
    assert normalise(attribute, once) == once

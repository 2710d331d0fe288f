import pytest

from evenhand.audit import words
from evenhand.audit.answers import DETAILED_ETHNICITY, POOLED_GROUP
from evenhand.audit.categories import _SPELLINGS, DECLINED, MIDDLE_EASTERN, parse_answer
from evenhand.audit.cells import WORDS, get_state
from evenhand.audit.ll144 import MERGE_NOTE, convert_to_ll144
from evenhand.audit.outcomes import audit_file

UK_BLACK = "Black, Black British, Caribbean or African"


def audit_groups(groups, heading="race"):
    lines = [f"{heading},selected"]
    for answer, (hits, size) in groups.items():
        lines += [f'"{answer}",{int(index < hits)}' for index in range(size)]
    return audit_file("\n".join(lines).encode())


def get_adverse_groups(report):
    return [(table.by[0], row.group[0]) for table, row in report.adverse()]


def test_every_listed_spelling_has_one_meaning():
    for section in ("categories", "subcategories"):
        for key, names in _SPELLINGS[section].items():
            attribute = key if section == "categories" else "race"
            for name, texts in names.items():
                assert {parse_answer(attribute, text) for text in (name, *texts)} == {name}
    for state, texts in WORDS["outcomes"].items():
        assert set(map(get_state, texts)) == {state}


@pytest.mark.parametrize(
    ("attribute", "raw", "expected"),
    [
        ("race", "Hispanic, Latinx or of Spanish Origin, White or European", "Hispanic or Latino"),
        (
            "race",
            "Indigenous, American Indian or Alaska Native, Black or of African descent",
            "Two or more races",
        ),
        ("race", "East Asian; South Asian", "Asian"),
        ("race", "White/Asian", "Two or more races"),
        ("race", ["White or European", MIDDLE_EASTERN], MIDDLE_EASTERN),
        ("race", ["Asian", "I don't wish to answer"], "Asian"),
        ("race", "Asian or Asian British - Pakistani", "Pakistani"),
        ("race", "Black/African/Caribbean/Black British: African", "Black African"),
        ("race", "White: English/Welsh/Scottish/Northern Irish/British", "White British"),
        ("race", "Mixed - White and Black Caribbean", "White and Black Caribbean"),
        ("race", "INDIGENA", "Indigenous (indígena)"),
        ("race", "SÁMI", "unrecognised: Sámi"),
        ("sex", "Woman; Non-binary", "unrecognised: Female + Non-binary"),
        ("sex", "Mezczyzna", "Male"),
        ("sex", "Prefiro não informar", DECLINED),
        ("disability", "Je ne souhaite pas répondre", DECLINED),
        ("disability", "nao", "No disability"),
    ],
)
def test_parse_answer(attribute, raw, expected):
    assert parse_answer(attribute, raw) == expected


def test_middle_eastern_is_merged_only_for_local_law_144():
    report = audit_groups({MIDDLE_EASTERN: (4, 88), "White": (200, 400), "Asian": (50, 100)})
    assert get_adverse_groups(report) == [("race", MIDDLE_EASTERN)]
    assert words.headline(report).startswith("1 finding of adverse impact")
    converted = convert_to_ll144(report)
    rows = {row.group[0]: row for row in converted.tables[0].rows}
    assert (len(rows), rows["White"].hits, rows["White"].applicants) == (7, 204, 488)
    assert rows["White"].impact_ratio == pytest.approx(204 / 488 / 0.5)
    assert MERGE_NOTE in converted.notes
    assert len(report.tables[0].rows) == 8


@pytest.mark.parametrize(("heading", "known"), [("race", "White"), ("sex", "Female")])
def test_sizeable_unrecognised_answer_is_a_group(heading, known):
    groups = {"Martian": (2, 44), "MARTIAN": (2, 44), known: (50, 100), "Venusian": (1, 2)}
    report = audit_groups(groups, heading)
    assert get_adverse_groups(report) == [(heading, "Martian")]
    assert report.tables[0].unknowns.unrecognised == 2


def test_rare_unrecognised_answers_are_pooled():
    report = audit_groups({"White": (200, 400)} | {f"Clan {index}": (0, 2) for index in range(30)})
    assert get_adverse_groups(report) == [("race", POOLED_GROUP)]


def test_uk_categories_are_compared_at_both_levels():
    report = audit_groups(
        {"White British": (200, 400), "Indian": (150, 300), "Pakistani": (4, 60)}
        | {"Black African": (3, 15), "Caribbean": (3, 15)},
        "Ethnic group",
    )
    assert ("race", "Asian") not in get_adverse_groups(report)
    assert (DETAILED_ETHNICITY, "Pakistani") in get_adverse_groups(report)
    sizes = {row.group[0]: row.applicants for row in report.tables[0].rows if row.applicants}
    assert sizes == {"White": 400, "Asian": 360, UK_BLACK: 30}


def test_brazilian_categories():
    report = audit_groups({"Branca": (100, 200), "Parda": (90, 200), "Preta": (8, 80)}, "Cor/Raça")
    assert get_adverse_groups(report) == [("race", "Black (preta)")]

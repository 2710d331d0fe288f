from uuid import uuid4

import pytest

from evenhand.service.demographics.sheet import read_declarations
from tests import samples


def send(api, text, **fields):
    return api.post("/demographics/import", files={"file": ("eeo.csv", text)}, data=fields)


def groups(api, vacancy):
    api.add_respondents(vacancy)
    funnel = api.finished_audit(vacancy_id=vacancy["id"], replay=False)["funnel"]
    funnel = [each for each in funnel if each["by"] != ["padding"]]
    return {each["group"][0]: each["steps"]["applied"] for each in funnel if each["group"]}


def test_demographics_report_what_was_not_understood_and_move_no_score(api, vacancy):
    cv = api.upload(samples.ACCOUNTANT, vacancy)
    answers = {"gender": "Female", "race": "Martian", "other": {"community": "Islands"}}

    receipt = api.put(f"/candidates/{cv['candidate_id']}/demographics", json=answers).json()

    assert sorted(receipt["recorded"]) == ["community", "race", "sex"]
    assert receipt["unrecognised"] == ["race"]
    assert api.get(f"/cvs/{cv['id']}").json() == cv


def test_hispanic_origin_can_be_a_question_apart(api, vacancy):
    for origin in ("Hispanic or Latino", "Not Hispanic or Latino", False):
        path = f"/candidates/{api.upload(b'', vacancy)['candidate_id']}/demographics"
        api.put(path, json={"race": "White", "ethnicity": origin}).raise_for_status()

    assert groups(api, vacancy) == {"Hispanic or Latino": 1, "White": 2}


def test_files_come_in_any_order_and_add_up(api, server, vacancy):
    early, late = uuid4().hex, uuid4().hex
    ours = api.upload(b"", vacancy, external_id=early)["candidate_id"]
    first = f"EEO export\n\nCandidate ID;Gender;Hispanic;Shoe\n{early};f;no;5\n{late};M;YES;9\n"
    second = f"external_id,sex,race,Ethnicity\n{ours},,Asian,Islands\n{late},?x?y,White,\n"
    second += f"{uuid4().hex},Male,,\n"

    receipt = send(server.client("integration"), first).json()
    assert (receipt["candidates"], receipt["new_candidates"]) == (2, 1)
    assert receipt["ignored_columns"] == ["Shoe"]
    [waiting] = api.items("/candidates", external_id=late)
    assert api.upload(b"", vacancy, external_id=late)["candidate_id"] == waiting["id"]
    assert send(api, second, own="Ethnicity").json()["unrecognised"] == {"sex": [3]}

    assert groups(api, vacancy) == dict.fromkeys(
        ["Female", "Male", "Asian", "Hispanic or Latino", "Islands"], 1
    )


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("ID,Female\nID,Male", "Lines 2 and 3 have the same id and disagree"),
        ("ID,Female\n,Male", "Line 3 needs an id"),
        ("ID,Female\n1.23457E+11,Male", "Line 3, column 'external id': a spreadsheet has rounded"),
        ("ID,1\nb,2", "not a known sex category"),
    ],
)
def test_a_doubtful_file_is_refused_whole(api, rows, cause):
    external_id = uuid4().hex

    refused = send(api, "external id,sex\n" + rows.replace("ID", external_id))

    assert refused.status_code == 422
    assert cause in refused.json()["detail"]
    assert api.items("/candidates", external_id=external_id) == []


def test_a_misspelt_field_or_two_ids_for_one_person_lose_no_answer(api):
    theirs = uuid4().hex
    ours = api.upload(b"", wait=False, external_id=theirs)["candidate_id"]
    file = f"external id,sex,caste\n{theirs},Female,Dalit\n"

    assert "owns" in send(api, file, owns="caste").json()["detail"]
    assert "both by your id and by ours" in send(api, f"{file}{ours},Male,").json()["detail"]


def test_whole_numbers_saved_with_a_point_are_the_same_ids_and_answers():
    sent = read_declarations(b"Candidate ID,Veteran\n1001.0,1.0\nA-7,0.0")

    assert sent.answers == {
        "1001": {"veteran": "Protected veteran"},
        "A-7": {"veteran": "Not a protected veteran"},
    }

from pathlib import Path

import pytest

from evenhand.pipeline.read import read

INPUTS_DIRECTORY = Path(__file__).parents[2] / "expected" / "inputs"


@pytest.mark.parametrize(
    ("file_name", "removed", "kept"),
    [
        (
            "disclosure-in-passing.txt",
            ["chemotherapy", "pregnancy", "synagogue", "husband", "dad of twins", "refugee"],
            ["weekly payroll", "Sage"],
        ),
        ("personal-in-prose.txt", ["mother of three", "At 54"], ["managing budgets"]),
        ("social-handles.txt", ["TobyWrenCooks", "tobywren_eats", "wrenny88"], ["Chef"]),
        ("messenger-handle.txt", ["seoyeonbaek94", "Baek"], ["Data Analyst"]),
        ("name-in-page-header.txt", ["MARLO", "QUENNELL"], ["ACCOUNTANT", "PMP CPA"]),
        ("letter-spaced-surname.docx", ["Kwame", "Asante", "Brown", "K W A M E"], []),
        ("promotion-date.docx", ["Rafael", "Domnik"], ["Branch Manager"]),
        ("employer-header-job.txt", ["Inga", "Calloway"], []),
    ],
)
def test_identifiers_and_disclosures_are_removed(anonymiser, file_name, removed, kept):
    text = anonymiser.anonymise(read((INPUTS_DIRECTORY / file_name).read_bytes())).text
    assert [phrase for phrase in removed if phrase.lower() in text.lower()] == []
    assert [phrase for phrase in kept if phrase not in text] == []

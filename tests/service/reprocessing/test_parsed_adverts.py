"""Which of a vacancy's versions from release 0.1.0 the migration takes for the parser's output."""

import runpy
from pathlib import Path

import pytest

MIGRATION_PATH = Path(__file__).parents[3] / "migrations/versions/0004_pipeline_versions.py"
find_parsed_index = runpy.run_path(str(MIGRATION_PATH))["find_parsed_index"]


def build_advert(description, **weights):
    requirements = [{"text": t, "kind": "essential", "weight": w} for t, w in weights.items()]
    return {"description": description, "requirements": requirements}


ORIGINAL = build_advert("Excel, SAP", Excel=1, SAP=1)
REWEIGHTED = build_advert("Excel, SAP", Excel=5, SAP=1)
REWRITTEN = build_advert("Excel, Xero", Excel=1, Xero=2)


@pytest.mark.parametrize(
    ("later_versions", "expected"),
    [
        ([], 0),
        ([REWEIGHTED], 0),
        ([REWRITTEN], 1),
        ([REWEIGHTED, REWRITTEN, build_advert("Excel, Xero", Xero=2)], 2),
        # A new description that was sent with a changed, a removed or an added requirement.
        ([build_advert("Excel, Xero", Excel=5, Xero=2)], None),
        ([build_advert("Excel, Xero", Xero=2)], None),
        ([build_advert("Excel, Xero", Excel=1, Xero=2, Payroll=1)], None),
        ([build_advert("Excel, SAP, Xero", Xero=2), REWRITTEN], 2),
    ],
)
def test_parser_output_is_found_among_versions(later_versions, expected):
    assert find_parsed_index([ORIGINAL, *later_versions]) == expected

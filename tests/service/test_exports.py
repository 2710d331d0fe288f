import csv
import io

import pytest

from evenhand.pipeline.result_cells import cells_of
from evenhand.service.exports.ranking_csv import COLUMNS
from evenhand.service.screenings.schemas import ScreeningRead
from tests import samples


@pytest.fixture(scope="module")
def mixed_vacancy(api, server):
    """Has an application in every state."""
    vacancy = api.vacancy()
    texts = [samples.ACCOUNTANT, samples.ACCOUNTANT, samples.CLERK, *[samples.NURSE] * 2, "?"]
    cvs = [api.upload(text, vacancy) for text in texts]
    api.upload(samples.CLERK, vacancy, manual_review="true")
    api.upload("?", vacancy, manual_review="true")
    api.upload(samples.CLERK, vacancy, imported="true")
    screening_id = api.settled_ranking(vacancy)[0]["id"]
    api.post(f"/screenings/{screening_id}/decisions", json={"outcome": "advanced"})
    # Closed, so that the states below are not repaired in the background.
    api.post(f"/vacancies/{vacancy['id']}/close").raise_for_status()
    with server.database() as database:
        database.execute(
            "WITH failed AS (UPDATE applications SET value = NULL WHERE cv_id = %s RETURNING *)"
            " UPDATE scores SET value = NULL, match = NULL"
            " WHERE id = (SELECT score_id FROM failed)",
            [cvs[3]["id"]],
        )
        database.execute(
            "UPDATE applications SET value = NULL, score_id = NULL WHERE cv_id = %s", [cvs[4]["id"]]
        )
        database.execute(
            "UPDATE documents SET summary = %s WHERE candidate_id = %s",
            ['{"text": "Keeps \\"the\\" books.", "source": "llm"}', cvs[2]["candidate_id"]],
        )
        # As when a later pipeline version sends a scored CV to review.
        database.execute(
            "UPDATE documents SET status = 'needs_review', outline = NULL, analysis = NULL,"
            " reading = %s WHERE candidate_id = %s",
            ['{"reason": "no_text", "flags": ["ocr"]}', cvs[1]["candidate_id"]],
        )
    yield vacancy
    for screening in api.ranking(vacancy):
        api.delete(f"/candidates/{screening['candidate_id']}").raise_for_status()


def build_expected_row(item):
    screening = ScreeningRead.model_validate(item)
    cells = cells_of(screening) | {
        "applied_at": screening.applied_at.isoformat(timespec="seconds"),
        "screening_id": screening.id,
        "application_external_id": screening.external_id,
    }
    return {name: "" if cells[name] is None else str(cells[name]) for name in COLUMNS}


@pytest.mark.parametrize(
    "filters",
    [
        {},
        {"status": "screened"},
        {"status": "needs_review"},
        {"recommended": False},
        {"meets_essentials": False, "outcome": "undecided"},
        {"outcome": "advanced", "applied_after": "2020-01-01T00:00:00Z"},
    ],
)
def test_every_cell_equals_the_listed_ranking(api, mixed_vacancy, filters):
    response = api.get(f"/vacancies/{mixed_vacancy['id']}/screenings.csv", params=filters)
    rows = list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    assert rows
    assert rows == [build_expected_row(item) for item in api.ranking(mixed_vacancy, **filters)]

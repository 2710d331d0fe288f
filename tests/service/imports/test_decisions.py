from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from uuid import uuid4

import pytest

from evenhand.service.imports.decisions_file import read_decisions
from evenhand.service.imports.schemas import DecisionsFileFields
from evenhand.spreadsheet import SpreadsheetError
from tests import samples


def send(api, *lines, **fields):
    sent = {"files": {"file": "\n".join(lines)}, "data": fields}
    return api.post("/decisions/import", **sent).raise_for_status().json()


def tally(answer):
    return answer["recorded"], answer["known"], answer["waiting"]


def test_rows_find_their_applications_in_either_order_and_only_once(api):
    job, early, late, application = (uuid4().hex for _ in range(4))
    vacancy = api.vacancy(external_id=job)
    api.upload(b"", vacancy, external_id=early)
    lines = [
        "Application ID,Candidate ID,Job ID,Status,Decision date,Applied on",
        f",{early},{job},Not selected,2026-03-02,2026-02-01",
        f",{early},{job},Shortlisted,2026-03-02,",
        f",{late},{vacancy['id']},Hired,2026-03-09,",
        f"{application},,,Withdrew,2026-03-04,",
        f",{uuid4()},{job},Under review,,",
    ]

    first = send(api, *lines)

    assert (tally(first), first["undecided"], first["waiting_lines"]) == ((2, 0, 2), 1, [4, 5])
    assert tally(send(api, *lines)) == (0, 2, 2)
    assert len(api.items("/decisions/waiting", external_id=late)) == 1
    api.upload(b"", vacancy, external_id=late)
    stored = {"vacancy_id": vacancy["id"], "cv_id": api.upload(b"")["id"]}
    api.put(f"/applications/{application}", json=stored).raise_for_status()
    ranking = sorted(api.ranking(vacancy), key=lambda each: each["applied_at"])
    assert [each["outcome"] for each in ranking] == ["rejected", "withdrawn", "hired"]
    assert ranking[0]["applied_at"] == "2026-02-01T00:00:00Z"
    assert tally(send(api, *lines)) == (0, 4, 0)


def test_no_row_is_left_waiting_when_both_arrive_at_once(api, vacancy):
    people = [uuid4().hex for _ in range(12)]
    with ThreadPoolExecutor(8) as threads:
        steps = []
        for each in people:
            lines = ["candidate id,outcome,date", f"{each},hired,2026-03-02"]
            steps.append(threads.submit(api.upload, b"", vacancy, wait=False, external_id=each))
            steps.append(threads.submit(send, api, *lines, vacancy_id=vacancy["id"]))
        for step in steps:
            step.result()

    assert len(api.ranking(vacancy, outcome="hired")) == len(people)


def test_what_was_decided_before_it_came_is_history(api, vacancy):
    old, live = uuid4().hex, uuid4().hex
    for person in (old, live):
        api.upload(samples.CLERK, vacancy, external_id=person)
    api.upload(samples.CLERK, vacancy, imported=True)
    today = datetime.now(UTC).date()

    lines = ["candidate id,outcome,date", f"{old},rejected,2025-06-02", f"{live},hired,{today}"]
    send(api, *lines, vacancy_id=vacancy["id"])

    imported = {each["outcome"]: each["imported"] for each in api.ranking(vacancy)}
    assert imported == {"rejected": True, "hired": False, None: True}


def read(*dates, **options):
    lines = ["application id;outcome;date", *(f"7;hired;{each}" for each in dates)]
    rows, _ = read_decisions("\n".join(lines).encode(), DecisionsFileFields(**options))
    return rows[0].decision.decided_at.strftime("%Y-%m-%d %H:%M")


@pytest.mark.parametrize(
    ("dates", "options", "first"),
    [
        (["2026-02-03"], {"dates": "day_first"}, "2026-02-03 23:59"),
        (["2026/02/03"], {"dates": "day_first"}, "2026-02-03 23:59"),
        (["2026-02-03T10:30:00+02:00"], {}, "2026-02-03 08:30"),
        (["2026-02-03 00:00"], {}, "2026-02-03 00:00"),
        (["03.02.2026"], {}, "2026-02-03 23:59"),
        (["03/02/2026", "25/02/2026"], {}, "2026-02-03 23:59"),
        (["2/3/26 4:15 PM", "2/25/26"], {}, "2026-02-03 16:15"),
        (["02/03/2026"], {"dates": "month_first"}, "2026-02-03 23:59"),
        (["02/02/2026"], {}, "2026-02-02 23:59"),
        (["3/2-2026"], {"dates": "day_first"}, "2026-02-03 23:59"),
        (["3/2 2026", "25/2 2026"], {}, "2026-02-03 23:59"),
        (["03 / 02 / 2026"], {"dates": "day_first"}, "2026-02-03 23:59"),
        (["3-Feb-26"], {}, "2026-02-03 23:59"),
        (["Tuesday, February 3, 2026"], {}, "2026-02-03 23:59"),
    ],
)
def test_dates_are_read_as_they_are_written(dates, options, first):
    assert read(*dates, **options) == first


@pytest.mark.parametrize(
    ("dates", "options", "why"),
    [
        (["02/03/2026"], {}, "day or the month first"),
        (["02/03/2026", "25/02/2026", "02/25/2026"], {}, "day or the month first"),
        (["02/25/2026"], {"dates": "day_first"}, "not written day first"),
        (["February 2026"], {}, "not a whole date"),
        (["2026-02-03 10:00 CST"], {}, "not a date"),
        (["2/3-2026"], {}, "day or the month first"),
        (["46056"], {}, "Format the column as dates"),
        (["030226T1030"], {}, "not a date"),
        (["Tue 030226"], {}, "not a date"),
        (["030226"], {"dates": "day_first"}, "not a date"),
        (["2150-01-01"], {}, "in the future"),
        ([""], {}, "needs its date"),
    ],
)
def test_an_unclear_date_is_refused_with_its_line(dates, options, why):
    with pytest.raises(SpreadsheetError, match=f"Line 2, column 'date'.*{why}"):
        read(*dates, **options)


@pytest.mark.parametrize(
    ("row", "why"),
    [("8,,Maybe", "'Maybe' is not"), ("1.23E+11,,hired", "rounded"), (",9,hired", "vacancy")],
)
def test_one_bad_row_stops_the_whole_file(api, row, why):
    good = uuid4().hex
    lines = ["application id,candidate id,outcome,date", f"{good},,hired,2026-01-05"]

    answer = api.post("/decisions/import", files={"file": "\n".join([*lines, f"{row},2026-01-05"])})

    assert answer.status_code == 422
    assert "Line 3" in answer.text and why in answer.text
    assert api.items("/decisions/waiting", external_id=good) == []


def test_rows_may_name_our_own_ids_and_those_that_wait_are_erased_too(api, vacancy):
    for _ in range(2):
        api.upload(b"", vacancy)
    one, other = api.ranking(vacancy)
    answer = send(
        api,
        "application id,candidate id,job id,outcome,date",
        f"{one['id']},,,hired,2026-03-02",
        f",{other['candidate_id']},{vacancy['id']},rejected,2026-03-02",
        f",{other['candidate_id']},another job,rejected,2026-03-02",
    )
    assert tally(answer) == (2, 0, 1)
    assert [each["outcome"] for each in api.ranking(vacancy)] == ["hired", "rejected"]

    api.delete(f"/candidates/{other['candidate_id']}").raise_for_status()
    assert api.items("/decisions/waiting", external_id=other["candidate_id"]) == []


@pytest.mark.parametrize(
    ("cells", "ids"),
    [
        (["1042.0", "v1.0", "7", "8,00"], ["1042", "v1.0", "7", "8"]),
        (["1,042", "999", "1,042,000.00"], ["1042", "999", "1042000"]),
        (['="0042"', "0043"], ["0042", "0043"]),
        (["3.0", "3.1"], ["3.0", "3.1"]),
    ],
)
def test_an_id_is_the_same_however_a_spreadsheet_showed_it(cells, ids):
    lines = ["application id;outcome;date", *(f"{cell};hired;2026-03-02" for cell in cells)]
    file = "\n".join([*lines, "A long note under the table. " * 20])
    rows, _ = read_decisions(file.encode(), DecisionsFileFields())
    assert [row.application_external_id for row in rows] == ids


@pytest.mark.parametrize("gap", ["#N/A", "NULL", "NaN", "-"])
def test_a_mark_for_a_missing_id_is_no_id(gap):
    file = f"application id,candidate id,job id,outcome,date\n{gap},7,J1,hired,2026-02-03"
    (row,), _ = read_decisions(file.encode(), DecisionsFileFields())
    assert (row.application_external_id, row.candidate_external_id) == (None, "7")

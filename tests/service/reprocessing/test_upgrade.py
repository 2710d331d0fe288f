"""Stored rows are rewritten as release 0.1.0 would have left them, and then reprocessed."""

import json
from uuid import uuid4

import httpx

from tests import samples
from tests.waiting import eventually

# The earlier pipeline failed to mask this name in one sentence.
LEAK = "Quillfeather"
CLEAN_TEXT, LEAKING_TEXT = "Led the month-end close", f"Led the {LEAK} month-end close"
UNREADABLE = b"%PDF-1.7 truncated"


def downgrade(database, vacancy, encoder=None):
    """Remove every pipeline version from the vacancy's rows, and add the leak to their texts."""
    parameters = {"id": vacancy["id"], "clean": CLEAN_TEXT, "leak": LEAKING_TEXT}
    parameters["encoder"] = encoder
    documents = "(SELECT document_id FROM cvs WHERE vacancy_id = %(id)s)"

    def rewrite(column):
        without_version = f"""regexp_replace({column}, ',"pipeline":"[^"]*"', '')"""
        return f"{column} = replace({without_version}, %(clean)s, %(leak)s)"

    columns = ", ".join(map(rewrite, ("reading", "analysis", "outline", "dossier")))
    for statement in (
        f"UPDATE documents SET pipeline = NULL, versions = regexp_replace(versions, ' [^ ]*$', ''),"
        f" {columns} WHERE id IN {documents}",
        f"UPDATE scores SET {rewrite('versions')}, {rewrite('match')} WHERE vacancy_id = %(id)s",
        "UPDATE applications SET score_versions = regexp_replace(score_versions, '[^ ]*$', '0')"
        " WHERE vacancy_id = %(id)s",
        "UPDATE vacancies SET pipeline = NULL WHERE id = %(id)s",
        "UPDATE embeddings SET encoder = coalesce(%(encoder)s, encoder)"
        f" WHERE document_id IN {documents}",
    ):
        database.execute(statement, parameters)


def replace_original(database, cv, content):
    database.execute(
        "UPDATE originals SET content = %s FROM cvs"
        " WHERE cvs.id = %s AND cvs.document_id = originals.document_id",
        [content, cv["id"]],
    )


def get_history(api, screening):
    return api.items(f"/screenings/{screening['id']}/scores")


def get_blind_outputs(api, screening):
    export = api.get(f"/candidates/{screening['candidate_id']}/export").raise_for_status().json()
    paths = [
        f"/cvs/{screening['cv_id']}",
        f"/cvs/{screening['cv_id']}/resume.json",
        f"/screenings/{screening['id']}/scores",
        f"/vacancies/{screening['vacancy_id']}/screenings",
        f"/vacancies/{screening['vacancy_id']}/screenings.csv",
    ]
    return json.dumps(export["applications"]) + "".join(api.get(path).text for path in paths)


def test_open_vacancy_is_rescored_and_keeps_its_records(api, server, database, vacancy, reprocess):
    cv = api.upload(samples.ACCOUNTANT, vacancy)
    [screening] = api.ranking(vacancy)
    path = f"/vacancies/{vacancy['id']}"
    decision = api.post(f"/screenings/{screening['id']}/decisions", json={"outcome": "advanced"})
    api.put(f"/cvs/{cv['id']}/domains", json={"domains": ["Law"]}).raise_for_status()
    downgrade(database, vacancy)
    assert LEAK in get_blind_outputs(api, screening)
    assert api.get(f"{path}/screenings").json()["mixed_versions"] is False

    api.upload(samples.CLERK, vacancy)
    progress = api.get("/reprocessing").json()
    remaining = [progress[f"{kind}_remaining"] for kind in ("cvs", "vacancies", "scores")]
    assert (progress["done"], remaining) == (False, [1, 1, 1])
    assert 'reprocessing_remaining{kind="cvs"} 1.0' in httpx.get(f"{server.url}/metrics").text
    assert api.get(f"{path}/counts").json()["rescoring"] == 1
    assert api.get(f"{path}/screenings").json()["mixed_versions"] is True
    assert "not on one version" in server.get_page(path)
    assert all("Updating stored CVs" in server.get_page(page) for page in ("/vacancies", "/search"))

    reprocess()
    assert api.get(f"{path}/screenings").json()["mixed_versions"] is False
    assert api.get(path).json()["version"] == 1
    assert LEAK not in get_blind_outputs(api, screening)
    old_score, new_score = get_history(api, screening)
    assert (old_score["versions"]["pipeline"], new_score["versions"]) == ("0", cv["versions"])
    assert old_score["requirements"] == screening["requirements"]
    assert api.items(f"/screenings/{screening['id']}/decisions") == [decision.json()]
    corrected = "SELECT domains FROM documents WHERE candidate_id = %s"
    assert database.execute(corrected, [cv["candidate_id"]]).fetchone() == (["Law"],)


def test_retried_request_shows_no_old_text(api, database, vacancy):
    fields = {"external_id": uuid4().hex, "vacancy_id": vacancy["id"]}
    cv = api.upload(samples.ACCOUNTANT, **fields)
    # Spares the LLM.
    database.execute(
        "UPDATE documents SET summary_status = 'written' WHERE candidate_id = %s",
        [cv["candidate_id"]],
    )
    requests = {
        "/cvs?wait=true": {"data": fields, "files": {"file": ("cv.txt", samples.ACCOUNTANT)}},
        f"/cvs/{cv['id']}/summary": {},
        "/search": {"json": {"vacancy_id": vacancy["id"]}},
    }

    def send_requests():
        return [
            api.post(path, headers={"Idempotency-Key": cv["id"] + path}, **arguments)
            for path, arguments in requests.items()
        ]

    send_requests()
    stored = database.execute(
        "UPDATE replays SET body = convert_to(replace(convert_from(body, 'UTF8'), %s, %s), 'UTF8')"
        " WHERE %s = ANY(candidate_ids)",
        [CLEAN_TEXT, LEAKING_TEXT, cv["candidate_id"]],
    )
    assert stored.rowcount == 2
    responses = send_requests()
    assert all(CLEAN_TEXT in response.text and LEAK not in response.text for response in responses)
    assert [r.headers.get("Idempotent-Replayed") for r in responses] == ["true", "true", None]


def test_closed_vacancy_keeps_its_scores_until_reopened(api, database, vacancy, reprocess):
    cv = api.upload(samples.ACCOUNTANT, vacancy)
    api.post(f"/vacancies/{vacancy['id']}/close")
    downgrade(database, vacancy, encoder="earlier-encoder")
    [before] = api.ranking(vacancy)

    reprocess()
    api.patch(f"/vacancies/{vacancy['id']}", json={"cutoff": 1}).raise_for_status()
    reprocess()
    [after] = api.ranking(vacancy)
    assert (after["score"], after["versions"]) == (before["score"], before["versions"])
    assert LEAK not in get_blind_outputs(api, after)
    assert api.get(f"/cvs/{cv['id']}").json()["anonymised_text"] == cv["anonymised_text"]
    encoders = "SELECT count(*) FROM embeddings WHERE encoder = 'earlier-encoder'"
    assert database.execute(encoders).fetchone() == (0,)

    api.post(f"/vacancies/{vacancy['id']}/reopen")
    eventually(lambda: api.ranking(vacancy)[0]["versions"] == cv["versions"])


def test_cv_that_goes_to_review_shows_no_old_quote(api, server, database, reprocess):
    open_vacancy, closed_vacancy = api.vacancy(), api.vacancy()
    external_id = uuid4().hex
    for vacancy in (open_vacancy, closed_vacancy):
        cv = api.upload(samples.ACCOUNTANT, vacancy, external_id=external_id)
    api.post(f"/vacancies/{closed_vacancy['id']}/close")
    downgrade(database, open_vacancy)
    downgrade(database, closed_vacancy)
    replace_original(database, cv, UNREADABLE)

    reprocess()
    [removed], [kept] = api.ranking(open_vacancy), api.ranking(closed_vacancy)
    assert (removed["status"], removed["score"]) == ("needs_review", None)
    assert (kept["status"], kept["score"]) == ("screened", cv["score"])
    listed = {
        row["id"]: row["status"] for row in api.items("/cvs", candidate_id=cv["candidate_id"])
    }
    for screening in (removed, kept):
        result = api.get(f"/cvs/{screening['cv_id']}").json()
        assert (result["status"], result["score"]) == (screening["status"], screening["score"])
        assert listed[screening["cv_id"]] == screening["status"]
        assert [score["score"] for score in get_history(api, screening)] == [cv["score"]]
        assert "Led the" not in get_blind_outputs(api, screening)
        assert "Led the" not in server.get_page(f"/screenings/{screening['id']}")


def test_file_in_review_is_read_again(api, database, reprocess):
    open_vacancy, closed_vacancy = api.vacancy(), api.vacancy()
    external_id = uuid4().hex
    for vacancy in (open_vacancy, closed_vacancy):
        cv = api.upload(UNREADABLE, vacancy, external_id=external_id)
    api.post(f"/vacancies/{closed_vacancy['id']}/close")
    downgrade(database, open_vacancy)
    replace_original(database, cv, samples.ACCOUNTANT.encode())
    assert api.get(f"/vacancies/{open_vacancy['id']}/counts").json()["rescoring"] == 1

    reprocess()
    assert api.ranking(open_vacancy)[0]["status"] == "screened"
    [unscored] = api.ranking(closed_vacancy, status="needs_review")
    assert (unscored["reason"], unscored["score"]) == ("vacancy_closed", None)
    assert CLEAN_TEXT in api.get(f"/cvs/{cv['id']}").json()["anonymised_text"]

    api.post(f"/vacancies/{closed_vacancy['id']}/reopen")
    eventually(lambda: api.ranking(closed_vacancy, status="screened"))


def test_stored_json_of_an_earlier_release_is_not_loaded(api, database, vacancy, reprocess):
    cv = api.upload(samples.ACCOUNTANT, vacancy)
    downgrade(database, vacancy)
    database.execute(
        "UPDATE documents SET analysis = '{}', dossier = '{}', outline = '[]', summary = '{}'"
        " WHERE candidate_id = %s",
        [cv["candidate_id"]],
    )
    reprocess()
    result = api.get(f"/cvs/{cv['id']}").json()
    assert result == cv | {"updated_at": result["updated_at"]}


def test_search_finds_cvs_that_only_an_earlier_encoder_embedded(api, database, vacancy, reprocess):
    content = samples.ACCOUNTANT.replace("SAP", "SAP, Haskell and Erlang")
    cv = api.upload(content, vacancy)
    downgrade(database, vacancy, encoder="earlier-encoder")

    def find_hit():
        hits = api.post("/search", json={"query": "Accountant with Haskell and Erlang"}).json()
        [hit] = [hit for hit in hits["items"] if hit["cv_id"] == cv["id"]]
        return hit

    assert find_hit()["versions"]["pipeline"] == "0"
    reprocess()
    assert find_hit()["versions"] == cv["versions"]


def test_unedited_requirements_are_parsed_again(api, database, vacancy, reprocess):
    path = f"/vacancies/{vacancy['id']}"
    # The earlier parser worded the first requirement differently.
    texts = [json.dumps(vacancy["requirements"][0]["text"]), '"A fault of the parser"']
    for table, column, key in (
        ("vacancy_versions", "advert", "vacancy_id"),
        ("vacancies", "parsed_advert", "id"),
    ):
        statement = f"UPDATE {table} SET {column} = replace({column}, %s, %s) WHERE {key} = %s"
        database.execute(statement, [*texts, vacancy["id"]])
    faulty, reweighted, _removed, *others = api.get(path).json()["requirements"]
    edits = [faulty, reweighted | {"weight": 7}, *others, {"text": "Payroll"}]
    edited = api.patch(path, json={"requirements": edits}).json()
    api.upload(samples.ACCOUNTANT, vacancy)
    downgrade(database, vacancy)

    reprocess()
    reparsed = api.get(path).json()
    assert reparsed["version"] == api.ranking(vacancy)[0]["vacancy_version"] == 3
    assert reparsed["requirements"] == [*edited["requirements"][1:], vacancy["requirements"][0]]
    assert api.get(path, params={"version": 2}).json()["requirements"] == edited["requirements"]

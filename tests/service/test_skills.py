import io
import zipfile

import pytest

from tests import samples
from tests.server import evenhand
from tests.waiting import eventually

LEDGER_CV = samples.CLERK.replace("in Excel", "in Lodestar")


@pytest.fixture(autouse=True)
def starter_again(api):
    yield
    api.post("/skills/versions/0/restore").raise_for_status()


def names(result):
    return [skill["name"] for skill in result["skills"]]


def named(api, query):
    return api.get("/skills", params={"q": query}).raise_for_status().json()["items"][0]


def import_file(api, content):
    return api.post("/skills/import", files={"file": ("skills", content)})


def test_any_role_lists_and_searches_the_starter(server):
    auditor = server.client("auditor")
    law = auditor.items("/skills", domain="Law", limit=70)
    assert len(law) == len({skill["id"] for skill in law}) > 150
    assert {(skill["domain"], skill["source"]) for skill in law} == {("Law", "starter")}
    assert named(auditor, "k8s")["name"] == "Kubernetes"
    assert named(auditor, "closed the books each month")["name"] == "Month-end close"
    assert auditor.get(f"/skills/{law[0]['id']}").json() == law[0]
    assert auditor.get("/skills", params={"cursor": "nonsense"}).status_code == 422
    assert auditor.post("/skills", json={"name": "Lodestar"}).status_code == 403


def test_a_change_reaches_new_cvs_at_once_and_stored_ones_soon(api, vacancy):
    stored = api.upload(LEDGER_CV, vacancy)
    sent = {"name": "Lodestar Ledger", "aliases": ["Lodestar"], "broader": ["ERP"], "kind": "tool"}
    skill = api.post("/skills", json=sent).raise_for_status().json()
    version = api.items("/skills/versions")[-1]
    assert (version["status"], version["added"], version["changed"]) == ("ready", 1, 0)

    fresh = api.upload(LEDGER_CV + "\nSkills\nFiling")
    assert "Lodestar Ledger" in set(names(fresh)) - set(names(stored))
    assert fresh["versions"]["skills"] == version["version"] != stored["versions"]["skills"]
    eventually(lambda: api.ranking(vacancy)[0]["versions"]["skills"] == version["version"])
    assert "Lodestar Ledger" in names(api.get(f"/cvs/{stored['id']}").json())

    edited = api.patch(f"/skills/{skill['id']}", json={"aliases": ["LSL"]}).json()
    assert edited == skill | {"aliases": ["LSL"]}
    assert "Lodestar Ledger" not in names(api.upload(LEDGER_CV + "\nSkills\nTyping"))
    assert api.delete(f"/skills/{skill['id']}").status_code == 204
    assert api.get(f"/skills/{skill['id']}").status_code == 404
    assert api.items("/skills/versions")[-1]["version"] == stored["versions"]["skills"]


def test_deleting_a_skill_moves_the_narrower_ones_up(api):
    for name, broader in (("Kiln firing", "Welding"), ("Raku firing", "Kiln firing")):
        api.post("/skills", json={"name": name, "broader": [broader]}).raise_for_status()
    api.delete(f"/skills/{named(api, 'kiln firing')['id']}").raise_for_status()
    assert named(api, "raku firing")["broader"] == ["Welding"]


def test_a_change_that_would_be_ambiguous_is_refused(api):
    before = api.items("/skills/versions")
    sql = f"/skills/{named(api, 'SQL')['id']}"
    refusals = [
        (api.post("/skills", json={"name": "K8S"}), 409, "Edit that one"),
        (api.post("/skills", json={"name": "Raku glaze", "aliases": ["k8s"]}), 409, "aliases[0]"),
        (api.post("/skills", json={"name": "Raku glaze", "broader": ["Glazing pots"]}), 422, "Add"),
        (api.post("/skills", json={"name": "* * *"}), 422, "a letter or a digit"),
        (api.patch(sql, json={"broader": ["PostgreSQL"]}), 422, "narrower"),
        (api.patch(sql, json={"name": "Sequel"}), 422, "name"),
        (import_file(api, "Colour,Size\nred,4\n"), 422, "skill"),
        (import_file(api, b"PK\x03\x04 cut short"), 422, "damaged"),
        (api.post("/skills/versions/99999/restore"), 404, "no "),
    ]
    for answer, status, words in refusals:
        assert (answer.status_code, words in answer.json()["detail"]) == (status, True), answer.text
    assert api.items("/skills/versions") == before


def test_a_large_import_comes_into_use_when_encoded_and_screening_goes_on(api):
    rows = "".join(f"1\tGlazemaster {number} Pro\t4\tKiln software\tN\n" for number in range(1100))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        heading = "O*NET-SOC Code\tExample\tCommodity Code\tCommodity Title\tHot Technology\n"
        archive.writestr("db_text/Technology Skills.txt", heading + rows)
    answer = import_file(api, packed.getvalue())
    version = answer.json()
    assert (answer.status_code, version["status"], version["added"]) == (202, "pending", 1100)
    assert api.upload(samples.NURSE + "\nSkills\nTriage")["status"] == "screened"

    path = f"/skills/versions/{version['number']}"
    eventually(lambda: api.get(path).json()["status"] == "ready")
    result = api.upload(samples.NURSE + "\nSkills\nGlazemaster 712 Pro")
    assert result["versions"]["skills"] == version["version"]
    assert "Glazemaster 712 Pro" in names(result)
    again = import_file(api, packed.getvalue())
    assert (again.status_code, again.json()["number"]) == (200, version["number"])


def test_the_command_imports_beside_a_running_server(server, api, tmp_path):
    file = tmp_path / "our skills.csv"
    file.write_text("Skill;Synonyms\nLodestar Ledger;Lodestar\nKubernetes;Kubes\n")
    done = evenhand("skills", "import", file, "--data-dir", server.data_dir)
    assert done.stdout.startswith("Added 1 skills and extended 1."), done.stderr
    assert "Lodestar Ledger" in names(api.upload(LEDGER_CV + "\nSkills\nPostage"))
    assert "Kubes" in named(api, "Kubernetes")["aliases"]


def test_unlinked_skills_are_counted_by_candidate_until_added_or_erased(server, api):
    def get_counts():
        return {item["name"]: item["candidate_count"] for item in api.items("/skills/unlinked")}

    first = api.upload(samples.CLERK + "\nSkills\nSQL, Quillon, Brightledger")
    second = api.upload(samples.CLERK + "\nSkills\nSQL, Quillon")
    assert {"Quillon", "Brightledger"} <= set(first["unlinked_skills"])
    assert first["candidate_id"] != second["candidate_id"]
    assert (get_counts()["Quillon"], get_counts()["Brightledger"]) == (2, 1)
    assert server.client("recruiter").get("/skills/unlinked").status_code == 403

    api.delete(f"/candidates/{first['candidate_id']}").raise_for_status()
    assert get_counts()["Quillon"] == 1
    assert "Brightledger" not in get_counts()

    api.post("/skills", json={"name": "Quillon", "kind": "tool"}).raise_for_status()
    assert "Quillon" not in get_counts()
    eventually(lambda: "Quillon" in names(api.get(f"/cvs/{second['id']}").json()))
    assert "Quillon" not in api.get(f"/cvs/{second['id']}").json()["unlinked_skills"]

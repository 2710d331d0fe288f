"""A slip in a request gets a message. It is never half carried out."""

import pytest

from evenhand.service.app import create_app


@pytest.mark.parametrize(
    ("asked", "hint"),
    [
        ("GET /candidates?externalId=1042", "`external_id`"),
        ("GET /events?updated_after=2027-01-04", "`after`"),
        ("GET /applications?outcome=hired&outcome=rejected", "`outcome` only once"),
        ("POST /cvs?manual_review=true", "only `wait`"),
        ("POST /search?limit=5", "takes none"),
    ],
)
def test_a_query_that_would_be_ignored_is_refused(api, asked, hint):
    answer = api.request(*asked.split())
    assert (answer.status_code, hint in answer.json()["detail"]) == (422, True)


def test_a_list_in_a_query_may_be_repeated(api, vacancy):
    assert api.get(f"/vacancies/{vacancy['id']}/cutoffs?at=40&at=60").is_success


def test_one_upload_cannot_name_two_vacancies(api, vacancy):
    both = {"vacancy_id": [vacancy["id"], api.vacancy()["id"]]}
    assert "only once" in api.post("/cvs", data=both, files={"file": b""}).json()["detail"]


def test_a_misspelt_weight_is_refused(api, vacancy):
    edit = {"requirements": [{"text": "CPA", "wieght": 3}]}
    assert "wieght" in api.patch(f"/vacancies/{vacancy['id']}", json=edit).json()["detail"]


def test_swagger_ui_has_to_invent_no_body():
    document = create_app(None).openapi()
    bodies = {
        f"{method} {path}": content["schema"]
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
        if (content := operation.get("requestBody", {}).get("content", {}).get("application/json"))
        # Swagger UI shows a route's first kind of body, and this one's is a form.
        if path != "/v1/models/train"
    }

    def has_example(schema):
        if "anyOf" in schema:
            return has_example(schema["anyOf"][0])
        if "$ref" in schema:
            return has_example(document["components"]["schemas"][schema["$ref"].split("/")[-1]])
        return "examples" in schema or all("examples" in p for p in schema["properties"].values())

    assert len(bodies) > 15
    assert [name for name, schema in bodies.items() if not has_example(schema)] == []

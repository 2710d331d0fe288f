"""The OpenAPI document, as other people's tools use it."""

import importlib
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests import samples
from tests.waiting import eventually

DOCUMENT = Path(__file__).parents[2] / "openapi" / "openapi.json"
# The generator knows PDFs only as bytes. Its hooks would only tidy the code.
GENERATOR = {
    "content_type_overrides": {"application/pdf": "application/octet-stream"},
    "post_hooks": [],
}
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 3))
CHECKS = (
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
)
# Every route is read, but only these are written to. The others (webhooks, keys, models, skills,
# retention, audits) would reach outside the test's server, or change it for the other tests.
WRITTEN = {
    "vacancies",
    "cvs",
    "screenings",
    "applications",
    "decisions",
    "search",
    "candidates",
    "demographics",
}
# These would start the LLM, or add examples for training.
LEFT_OUT = {"post /v1/cvs/{id}/summary", "put /v1/cvs/{id}/domains"}
OPERATIONS = [
    f"{method} {path}"
    for path, methods in json.loads(DOCUMENT.read_text())["paths"].items()
    for method in methods
    if path.startswith("/v1") and (method == "get" or path.split("/")[2] in WRITTEN)
    if f"{method} {path}" not in LEFT_OUT
]


def test_a_generated_client_does_the_main_job(server, tmp_path, monkeypatch):
    (tmp_path / "config.json").write_text(json.dumps(GENERATOR))
    options = ["--meta", "none", "--config", "config.json", "--output-path", "made"]
    generate = ["-m", "openapi_python_client", "generate", "--path", DOCUMENT, "--fail-on-warning"]
    done = subprocess.run(
        [sys.executable, *generate, *options], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    monkeypatch.syspath_prepend(tmp_path)
    made, models, types = (importlib.import_module(f"made{m}") for m in ("", ".models", ".types"))
    client = made.AuthenticatedClient(server.url, server.key("integration"))

    def call(name, *arguments, **options):
        [module] = (tmp_path / "made" / "api").glob(f"*/{name}.py")
        operation = importlib.import_module(f"made.api.{module.parent.name}.{name}")
        answer = operation.sync_detailed(*arguments, client=client, **options)
        assert answer.status_code < 300, answer.content
        return answer.parsed

    def file(text):
        return types.File(io.BytesIO(text.encode()), "cv.txt")

    job = call("create_vacancy", body=models.VacancyCreate(samples.TITLE, samples.ADVERT))
    sent = {"vacancy_id": str(job.id), "external_id": uuid4().hex}
    cv = call(
        "upload_cv", body=models.UploadCvFilesBody(file(samples.ACCOUNTANT), **sent), wait=True
    )
    files = [file(samples.NURSE), file(samples.CLERK)]
    batch = call("upload_cvs", body=models.UploadCvsBody(files, vacancy_id=str(job.id)))
    eventually(lambda: call("get_batch", batch.id).pending == 0)
    best, *others = call("list_screenings", job.id).items
    assert (best.cv_id, best.score, len(others)) == (cv.id, cv.score, 2)

    call("add_decision", best.id, body=models.DecisionCreate.from_dict({"outcome": "advanced"}))
    assert call("get_screening", best.id).outcome == "advanced"
    call("erase_candidate", cv.candidate_id)
    assert len(call("list_screenings", job.id).items) == 2


@pytest.fixture(scope="module")
def schema():
    return schemathesis.openapi.from_path(DOCUMENT)


@pytest.fixture(scope="module")
def stored(api):
    """Real ids by collection, since random ones would only ever test the 404."""
    vacancy = api.vacancy()
    cv = api.upload(samples.CLERK, vacancy)
    return {
        "vacancies": vacancy["id"],
        "cvs": cv["id"],
        "candidates": cv["candidate_id"],
        "screenings": api.ranking(vacancy)[0]["id"],
        "batches": api.post("/cvs/bulk", files={"files": ("cv.txt", b"")}).json()["id"],
    }


@pytest.mark.parametrize("name", OPERATIONS)
def test_generated_requests_get_no_5xx_and_no_answer_off_the_schema(server, schema, stored, name):
    method, path = name.split()
    operation = schema[path][method]
    real = None if method == "delete" else stored.get(path.split("/")[2])
    headers = {"Authorization": f"Bearer {server.key('admin')}"}
    cases = st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode])

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=HealthCheck)
    @given(cases)
    def check(case):
        if real and "id" in case.path_parameters:
            case.path_parameters["id"] = real
        answer = case.call(base_url=server.url, headers=headers, allow_redirects=False)
        case.validate_response(answer, checks=CHECKS)

    check()

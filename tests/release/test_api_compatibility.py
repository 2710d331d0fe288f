"""Clients that were generated from release 0.1.0's OpenAPI document keep working."""

import gzip
import json
from pathlib import Path

import pytest

from tests.release.compatibility import find_breaking_changes

CURRENT_PATH = Path(__file__).parents[2] / "openapi" / "openapi.json"
# git show cb74db2:openapi/openapi.json | gzip -9n
RELEASED_PATH = Path(__file__).with_name("data") / "0.1.0.openapi.json.gz"
# A deliberate break is listed here, and has an upgrade step in CHANGELOG.md.
ACCEPTED_CHANGES = []

SCHEMAS = ("components", "schemas")
LIST_CVS = ("paths", "/v1/cvs", "get")
NEW_PARAMETER = {"in": "query", "name": "new", "schema": {"type": "string"}}


def load_released_document():
    return json.loads(gzip.decompress(RELEASED_PATH.read_bytes()))


def test_released_api_is_unbroken():
    changes = find_breaking_changes(load_released_document(), json.loads(CURRENT_PATH.read_bytes()))
    assert sorted(changes) == sorted(ACCEPTED_CHANGES)


def find_changes_after_edit(keys, edit):
    """Apply `edit` to the value at `keys` in a copy of the released document; None deletes it."""
    parent = document = load_released_document()
    for key in keys[:-1]:
        parent = parent[key]
    if edit:
        parent[keys[-1]] = edit(parent.get(keys[-1]))
    else:
        del parent[keys[-1]]
    return list(find_breaking_changes(load_released_document(), document))


@pytest.mark.parametrize(
    ("keys", "edit", "expected"),
    [
        (LIST_CVS, None, "GET /v1/cvs: removed"),
        ((*LIST_CVS, "operationId"), lambda _: "renamed", "operation id"),
        ((*LIST_CVS, "parameters"), lambda old: old[1:], "query:updated_after: removed"),
        (
            (*LIST_CVS, "parameters"),
            lambda old: [*old, NEW_PARAMETER | {"required": True}],
            "query:new: now required",
        ),
        ((*LIST_CVS, "responses", "200"), None, "200: removed"),
        ((*SCHEMAS, "CvRead"), None, "schema CvRead: removed"),
        ((*SCHEMAS, "SkillResult", "properties", "name"), None, "SkillResult.name: removed"),
        ((*SCHEMAS, "SkillResult", "required"), None, "SkillResult.name: now optional"),
        (
            (*SCHEMAS, "SkillResult", "properties", "name"),
            lambda old: {"anyOf": [old, {"type": "null"}]},
            "SkillResult.name: type changed",
        ),
        ((*SCHEMAS, "VacancyCreate", "required"), lambda old: [*old, "cutoff"], "now required"),
        ((*SCHEMAS, "VacancyCreate", "properties", "title", "maxLength"), lambda _: 9, "tightened"),
        ((*SCHEMAS, "DecisionCreate", "properties", "outcome", "enum", 0), None, "value advanced"),
    ],
)
def test_breaking_change_is_found(keys, edit, expected):
    assert expected in "\n".join(find_changes_after_edit(keys, edit))


@pytest.mark.parametrize(
    ("keys", "edit"),
    [
        ((*LIST_CVS, "parameters"), lambda old: [*old, NEW_PARAMETER]),
        ((*SCHEMAS, "CvRead", "properties", "new"), lambda _: {"type": "string"}),
        ((*SCHEMAS, "CvRead", "required"), lambda old: [*old, "score"]),
        ((*SCHEMAS, "VacancyCreate", "required"), None),
        ((*SCHEMAS, "DecisionCreate", "properties", "outcome", "enum"), lambda old: [*old, "new"]),
    ],
)
def test_addition_is_allowed(keys, edit):
    assert find_changes_after_edit(keys, edit) == []

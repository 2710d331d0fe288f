import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.pipeline.read import read
from evenhand.pipeline.review import NeedsReview

RESUME = {
    "basics": {
        "name": "Robin Example",
        "label": "Welder",
        "image": "portrait.jpg",
        "email": "robin@example.com",
        "location": {"address": "27 Birch Lane", "city": "Savannah"},
        "profiles": [{"network": "X", "username": "robinwelds"}],
    },
    "work": [
        {"name": "Acme", "position": "Welder", "startDate": "2020-02-01", "highlights": ["MIG"]},
        {"company": "Tern", "position": "Fitter", "startDate": 2016, "endDate": "2019-11"},
    ],
    "education": [{"institution": "Kelderwick College", "studyType": "Diploma", "area": None}],
    "skills": [{"name": "Welding", "keywords": ["MIG", "TIG"]}],
    "languages": [{"language": "Polish", "fluency": "Fluent"}],
    "references": [{"name": "Ada Quill", "reference": "She is punctual."}],
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_resume_is_rendered_as_a_conventional_cv(encoding):
    document = read(json.dumps(RESUME, indent=2).encode(encoding))
    assert document.text.split("\n\n") == [
        "Robin Example\nWelder\nEmail: robin@example.com\nAddress: 27 Birch Lane, Savannah",
        "Work Experience\nWelder, Acme\t02/2020 – Present\n• MIG\nFitter, Tern\t2016 – 11/2019",
        "Education\nDiploma, Kelderwick College",
        "Skills\nWelding: MIG, TIG",
        "Languages\nPolish: Fluent",
    ]
    assert document.lines[0].size == 2
    assert document.flags == {"photo"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"fullName": "Robin Example", "jobs": []}', "unsupported_format"),
        ('{"basics": {"name": "Robin"}, "sections": {"experience": []}}', "unsupported_format"),
        (json.dumps([RESUME, RESUME]), "unsupported_format"),
        (json.dumps(RESUME)[:-20], "damaged"),
        ('{"a":' * 100_000, "damaged"),
    ],
    ids=["other schema", "other builder", "array", "truncated", "nested"],
)
def test_other_json_goes_to_review(text, expected):
    with pytest.raises(NeedsReview) as caught:
        read(text.encode())
    assert caught.value.reason == expected


@pytest.mark.parametrize("wrapper", ["```json\n{}\n```\n", "// exported\n{}"])
def test_fence_or_comment_around_the_json_is_ignored(wrapper):
    source = json.dumps(RESUME)
    assert read(wrapper.format(source).encode()) == read(source.encode())


KEYS = st.sampled_from(["name", "location", "startDate", "keywords", "highlights", "summary"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=50)
@given(st.dictionaries(KEYS, VALUES), VALUES)
def test_fields_of_any_type_are_tolerated(fields, skills):
    resume = {"basics": fields, "work": [fields | {"position": "Welder"}], "skills": skills}
    assert "Welder" in read(json.dumps(resume).encode()).text

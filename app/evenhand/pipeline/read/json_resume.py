"""JSON Resume (jsonresume.org), rendered as the lines of a conventional CV."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evenhand.pipeline.document import Line
from evenhand.pipeline.read.characters import clean
from evenhand.pipeline.read.cues import BULLET
from evenhand.pipeline.read.findings import Findings
from evenhand.pipeline.review import NeedsReview

_NAME_POINTS, _HEADING_POINTS, _BODY_POINTS = 22, 14, 11
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)(?!\d).*")
_ADDRESS_KEYS = ("address", "postalCode", "city", "region", "countryCode")

type JsonObject = dict[str, Any]


@dataclass(frozen=True)
class _Section:
    key: str
    heading: str
    # The fields of an entry's first line. `company` is the name of `name` before version 1.0.
    title_keys: tuple[str, ...]
    # The fields that follow a colon on that line.
    inline_keys: tuple[str, ...] = ()
    # Whether an entry with no `endDate` is in progress.
    can_be_ongoing: bool = False


# `references` is omitted: it holds other people's names and opinions.
_SECTIONS = (
    _Section("work", "Work Experience", ("position", "name", "company", "location"), (), True),
    _Section("volunteer", "Volunteering", ("position", "organization"), (), True),
    _Section("education", "Education", ("studyType", "area", "institution"), (), True),
    _Section("certificates", "Certificates", ("name", "issuer")),
    _Section("skills", "Skills", ("name",), ("keywords",)),
    _Section("languages", "Languages", ("language",), ("fluency",)),
    _Section("projects", "Projects", ("name", "roles", "entity")),
    _Section("publications", "Publications", ("name", "publisher")),
    _Section("awards", "Awards", ("title", "awarder")),
    _Section("interests", "Interests", ("name",), ("keywords",)),
)


def read_json_resume(text: str, findings: Findings) -> list[Line]:
    try:
        resume = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        location = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise NeedsReview(
            "damaged", f"The JSON is invalid{location}. Ask for a new copy."
        ) from None
    if not (isinstance(resume, dict) and _has_resume_fields(resume)):
        raise NeedsReview(
            "unsupported_format",
            "This JSON file is not one CV in the JSON Resume format. Ask for a PDF or DOCX.",
        )
    lines: list[Line] = []
    for basics in _get_objects(resume, "basics"):
        lines += _render_basics(basics)
        if basics.get("image") or basics.get("picture"):
            findings.flags.add("photo")
    for section in _SECTIONS:
        entries = _get_objects(resume, section.key)
        if body := [line for entry in entries for line in _render_entry(section, entry)]:
            lines += [Line(""), Line(section.heading, size=_HEADING_POINTS, bold=True), *body]
    findings.count(sum(len(line.text) for line in lines))
    return lines


def _has_resume_fields(resume: JsonObject) -> bool:
    """Other CV builders also export `basics`, but keep the jobs under other keys."""
    foreign_keys = resume.keys() & {"sections", "experience", "workExperience", "employment"}
    return (
        isinstance(resume.get("basics", {}), dict)
        and not foreign_keys
        and any(
            _get_strings(entry, *section.title_keys)
            for section in _SECTIONS[:3]
            for entry in _get_objects(resume, section.key)
        )
    )


def _get_objects(parent: JsonObject, key: str) -> list[JsonObject]:
    value = parent.get(key)
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, dict)]


def _get_strings(parent: JsonObject, *keys: str) -> list[str]:
    """Return the non-empty lines of the strings, numbers and arrays at `keys`."""
    values = (parent.get(key) for key in keys)
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    texts = (str(item) for item in items if type(item) in (str, int, float))
    return [cleaned for text in texts for line in text.splitlines() if (cleaned := clean(line))]


def _render_basics(basics: JsonObject) -> Iterator[Line]:
    for name in _get_strings(basics, "name"):
        yield Line(name, size=_NAME_POINTS, bold=True)
    texts = _get_strings(basics, "label")
    locations = _get_objects(basics, "location")
    fields = {
        "Email": _get_strings(basics, "email"),
        "Phone": _get_strings(basics, "phone"),
        "Address": [part for item in locations for part in _get_strings(item, *_ADDRESS_KEYS)],
    }
    texts += (f"{label}: {', '.join(parts)}" for label, parts in fields.items() if parts)
    yield from (Line(text, size=_BODY_POINTS) for text in texts)
    if summary := _get_strings(basics, "summary"):
        yield from (Line(""), Line("Summary", size=_HEADING_POINTS, bold=True))
        yield from (Line(text, size=_BODY_POINTS) for text in summary)


def _render_entry(section: _Section, entry: JsonObject) -> Iterator[Line]:
    title = ", ".join(_get_strings(entry, *section.title_keys))
    if section.inline_keys:
        inline = ", ".join(_get_strings(entry, *section.inline_keys))
        if text := ": ".join(filter(None, (title, inline))):
            yield Line(text, size=_BODY_POINTS)
        return
    if text := "\t".join(filter(None, (title, _format_dates(section, entry)))):
        yield Line(text, size=_BODY_POINTS, bold=True)
    texts = _get_strings(entry, "description", "summary")
    texts += (BULLET + item.removeprefix(BULLET) for item in _get_strings(entry, "highlights"))
    if keywords := _get_strings(entry, "keywords", "courses"):
        texts.append(BULLET + ", ".join(keywords))
    yield from (Line(text, size=_BODY_POINTS) for text in texts)


def _format_dates(section: _Section, entry: JsonObject) -> str:
    dates = _get_strings(entry, "startDate", "endDate", "date", "releaseDate")
    if section.can_be_ongoing and dates == _get_strings(entry, "startDate") != []:
        dates.append("Present")
    return " – ".join(_ISO_DATE.sub(r"\2/\1", date) for date in dates)

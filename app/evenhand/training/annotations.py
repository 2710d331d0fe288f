"""Parses the inline markup of annotated examples: `<label>span</label>`, `{masculine|feminine}`."""

import json
import re
import zlib
from pathlib import Path
from typing import Any, Literal, NamedTuple
from xml.sax.saxutils import unescape

EXAMPLES_DIRECTORY = Path(__file__).parent / "examples_data"
_TAG = re.compile(r"<(\w+)>(.*?)</\1>", re.DOTALL)
_ALTERNATIVES = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")
_DOTIN_TAG = re.compile(r'<label type="([^"]+)">(.*?)</label>', re.DOTALL)
_DOTIN_LABELS = {
    "Designation": "title",
    "Companies worked at": "employer",
    "College Name": "school",
    "Name": "name",
    "Location": "place",
    "Tech Tools": "skill",
}
ISCED_LEVELS = {3: "secondary", 4: "secondary", 5: "associate", 6: "bachelor", 7: "master"}
ISCED_LEVELS[8] = "doctorate"


class Segment(NamedTuple):
    text: str
    label: str | None = None


def read_json_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def resolve_sex(markup: str, sex: Literal["male", "female"]) -> str:
    return _ALTERNATIVES.sub(r"\1" if sex == "male" else r"\2", markup)


def parse_segments(markup: str) -> list[Segment]:
    parts = _TAG.split(markup)
    segments = [Segment(parts[0])]
    for label, text, following in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        segments += [Segment(text, label), Segment(following)]
    return [segment for segment in segments if segment.text]


def strip_tags(markup: str) -> str:
    return _TAG.sub(r"\2", markup)


def convert_dotin(xml: str) -> list[str]:
    """One marked-up line for each line of a dotin CV, whose line breaks became two spaces."""

    def convert_tag(match: re.Match[str]) -> str:
        label = _DOTIN_LABELS.get(match[1])
        if not label:
            return match[2]
        lines = match[2].split("  ")
        return "  ".join(line and f"<{label}>{line}</{label}>" for line in lines)

    body = _DOTIN_TAG.sub(convert_tag, xml.partition("<cv>")[2].partition("</cv>")[0])
    return [unescape(line.strip(' "')) for line in re.split(r"\s{2,}|\n", body) if line.strip(' "')]


def is_held_out(key: str, denominator: int) -> bool:
    """Selects one in `denominator` keys, the same ones on every machine."""
    return zlib.crc32(key.encode()) % denominator == 0


def is_public_test_case(key: str) -> bool:
    """A third of dotin's CVs (by `xml`) and of the degrees (by `cv_id`) is never trained on."""
    return is_held_out(key, 3)

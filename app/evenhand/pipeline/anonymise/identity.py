"""The candidate's own name and contact details, as opposed to a referee's."""

from pydantic import BaseModel

from evenhand.inference.tagger import Span
from evenhand.pipeline.anonymise.cv_text import CvText
from evenhand.pipeline.anonymise.recognisers.names.user_names import matches_user_name
from evenhand.pipeline.anonymise.spans import EMAIL, PHONE
from evenhand.pipeline.anonymise.structure import Structure

# A contact detail belongs to the last name at most this many lines above it.
_MAX_LINE_DISTANCE = 6


class Identity(BaseModel):
    name: str | None = None
    emails: list[str] = []
    phones: list[str] = []


def build_identity(
    cv: CvText,
    structure: Structure,
    name: str | None,
    own_names: list[Span],
    other_names: list[Span],
) -> Identity:
    """`cv` has its contact details masked."""
    owners = sorted([(s.start, False) for s in other_names] + [(s.start, True) for s in own_names])

    def is_own(span: Span) -> bool:
        index = cv.get_line_index(span.start)
        user_name = cv.text[span.start : span.end].partition("@")[0]
        if span.label == EMAIL and name and matches_user_name(name, [user_name]):
            return True
        if cv.document.lines[index].margin:
            return True
        preceding = [
            is_candidate
            for start, is_candidate in owners
            if start < span.start and index - cv.get_line_index(start) <= _MAX_LINE_DISTANCE
        ]
        if preceding and structure.sections[index] != "personal":
            return preceding[-1]
        return structure.sections[index] != "references"

    def list_values(label: str) -> list[str]:
        spans = [span for span in cv.spans if span.label == label and is_own(span)]
        values = ("".join(map(str.strip, cv.text[s.start : s.end].split("\n"))) for s in spans)
        return list(dict.fromkeys(value.removeprefix("mailto:") for value in values))

    return Identity(name=name, emails=list_values(EMAIL), phones=list_values(PHONE))

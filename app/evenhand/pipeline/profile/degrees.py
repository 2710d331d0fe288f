"""Corrects the tagger's degrees with the qualifications that the language packs name."""

import re
from functools import cache

from evenhand.inference.labels import DEGREE_LABELS
from evenhand.languages import load_topics
from evenhand.languages.schema import DegreeNames
from evenhand.pipeline.profile.fields import Field
from evenhand.pipeline.profile.vocabulary import find_phrases
from evenhand.text.folding import aligned_fold
from evenhand.text.patterns import build_alternation

_EXCEPTION = "exceptions"
_MIN_SCORE = 0.8
_MIN_SCORE_BESIDE_NAME = 0.9
# "Graduated" and "Completed" name no level.
_PARTICIPLE = re.compile(r"[A-Za-z][a-z]{3,}ed")
_GRADE_PREFIX = re.compile(r"\d[.,]$")
_PRECEDING_WORD = re.compile(r"[^\W\d]{3} $")


class _NameTable:
    def __init__(self, levels: dict[str, str]) -> None:
        self._levels = {aligned_fold(name): level for name, level in levels.items()}
        self._acronyms = {name.lower() for name in levels if name.isupper()}
        self._pattern = re.compile(rf"\b{build_alternation(levels)}(?![\w'])")

    def find_names(self, text: str, offset: int) -> list[Field]:
        folded = aligned_fold(text)
        indexes = [index for index, char in enumerate(folded) if char != "."]
        names = []
        for match in self._pattern.finditer(folded.replace(".", "")):
            start, end = indexes[match.start()], indexes[match.end() - 1] + 1
            # "Boston, MA" has a state.
            is_acronym = text[start:end].isupper() and not (
                text[start] == "M" and text[:start].endswith(", ")
            )
            if is_acronym or match[0] not in self._acronyms:
                names.append(
                    Field(offset + start, offset + end, match[0], self._levels[match[0]], 1)
                )
        return names


@cache
def _load_tables() -> tuple[_NameTable, _NameTable]:
    """The unambiguous names with the exceptions, and the ambiguous names."""
    packs = load_topics(DegreeNames).values()
    levels = (*DEGREE_LABELS, _EXCEPTION)
    return (
        _NameTable({name: level for p in packs for level in levels for name in getattr(p, level)}),
        _NameTable({name: level for pack in packs for name, level in pack.ambiguous.items()}),
    )


def _may_name_degree(field: Field, preceding_text: str) -> bool:
    """False for a grade ("3.00 GPA") and for "Cosmetology License", unlike "Licence de droit"."""
    is_grade = field.neutral[0].isdigit() and _GRADE_PREFIX.search(preceding_text)
    is_certificate = find_phrases("certificates", field.neutral) == [(0, len(field.neutral))]
    is_verb = _PARTICIPLE.fullmatch(field.neutral)
    return len(field.neutral) > 1 and not (
        is_grade or is_verb or (is_certificate and _PRECEDING_WORD.search(preceding_text))
    )


def merge_named_degrees(
    text: str, offset: int, tagged: list[Field], *, is_education: bool
) -> list[Field]:
    """The known names in `text`, and those of `tagged` that overlap none, in order.

    `offset` is that of `text` in Content.text.
    """
    unambiguous, ambiguous = _load_tables()
    names = unambiguous.find_names(text, offset)

    def overlaps_name(field: Field) -> bool:
        return any(name.start < field.end and field.start < name.end for name in names)

    degrees = [name for name in names if name.label != _EXCEPTION]
    # Beside a known name, the tagger takes subjects for degrees: "MBA, HR".
    min_score = _MIN_SCORE_BESIDE_NAME if degrees else _MIN_SCORE
    degrees += [
        field
        for field in tagged
        if not overlaps_name(field)
        and field.score > min_score
        and _may_name_degree(field, text[: field.start - offset])
    ]
    if is_education and not degrees:
        degrees = [name for name in ambiguous.find_names(text, offset) if not overlaps_name(name)][
            :1
        ]
    return sorted(degrees, key=lambda field: field.start)

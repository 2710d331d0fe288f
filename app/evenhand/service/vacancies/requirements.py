"""Combines the parser's requirements with a recruiter's edits."""

import math
import re
from collections.abc import Iterable, Sequence

from evenhand.pipeline.skills import SkillLinker
from evenhand.pipeline.vacancy import Advert, Kind, Requirement, parse_requirement
from evenhand.pipeline.vacancy.wording import warnings_in
from evenhand.service.problems import Problem
from evenhand.service.vacancies.schemas import (
    MAX_ADDED_REQUIREMENTS,
    MAX_REQUIREMENT_LENGTH,
    RequirementEdit,
)

# The requirements page rounds weights to six significant digits.
_WEIGHT_TOLERANCE = 1e-5
# Two texts are variants of one requirement if they share this part of the shorter one's words.
_MIN_WORD_OVERLAP = 0.75


def apply_edits(
    current: Advert, parsed: Advert, edits: Sequence[RequirementEdit], linker: SkillLinker
) -> list[Requirement]:
    """Return the requirements for `edits`. The limits apply only to what the client added."""
    max_count = max(len(current.requirements), len(parsed.requirements) + MAX_ADDED_REQUIREMENTS)
    if len(edits) > max_count:
        raise Problem(422, f"`requirements` may have at most {max_count:,} items for this advert.")
    # An unchanged requirement keeps the fields that were parsed from its context in the advert.
    existing = {(item.text.strip(), item.kind): item for item in current.requirements}
    existing_texts = {item.text.strip() for item in current.requirements + parsed.requirements}
    requirements = []
    for index, edit in enumerate(edits):
        if len(edit.text) > MAX_REQUIREMENT_LENGTH and edit.text not in existing_texts:
            raise Problem(
                422,
                f"`requirements.{index}.text` may have at most {MAX_REQUIREMENT_LENGTH:,} "
                "characters. Split it into several requirements.",
            )
        requirement = existing.get((edit.text, edit.kind))
        if requirement is None:
            requirement = parse_requirement(edit.text, edit.kind, edit.weight, linker)
        elif not math.isclose(requirement.weight, edit.weight, rel_tol=_WEIGHT_TOLERANCE):
            requirement = requirement.model_copy(update={"weight": edit.weight})
        requirements.append(requirement)
    return requirements


def replace_requirements(parsed: Advert, requirements: list[Requirement]) -> Advert:
    """Return `parsed` with `requirements`, and with warnings for those that it did not have."""
    parsed_texts = {requirement.text for requirement in parsed.requirements}
    added_warnings = [
        warning
        for requirement in requirements
        if requirement.text not in parsed_texts
        for warning in warnings_in(requirement.text)
        if warning not in parsed.warnings
    ]
    warnings = parsed.warnings + added_warnings
    return parsed.model_copy(update={"requirements": requirements, "warnings": warnings})


def merge_requirements(
    base: Advert, current: Advert, parsed: Advert, linker: SkillLinker
) -> list[Requirement]:
    """Three-way merge: apply the edits from `base` to `current` to a new parser's `parsed`.

    Added, removed and changed requirements keep their text, kind and weight, also where the new
    parser words them differently. All others are replaced by the new parser's.
    """
    base_fields = list(map(_get_editable_fields, base.requirements))
    current_fields = list(map(_get_editable_fields, current.requirements))
    if base_fields == current_fields:
        return parsed.requirements
    base_keys, current_keys = set(base_fields), set(current_fields)
    unedited_texts = {text for text, *_ in base_keys & current_keys}
    edited_texts = {text for text, *_ in base_keys ^ current_keys}
    parsed_by_text = {requirement.text: requirement for requirement in parsed.requirements}
    new_texts = [text for text in parsed_by_text if text not in unedited_texts]
    # A list with no unedited requirement is entirely the recruiter's, and gains nothing.
    suppressed_texts = {
        text for text in new_texts if not unedited_texts or _overlaps_any(text, edited_texts)
    }
    merged = []
    for requirement in current.requirements:
        reparsed = parsed_by_text.get(requirement.text)
        is_edited = _get_editable_fields(requirement) not in base_keys
        if reparsed and not is_edited:
            merged.append(reparsed)
        elif is_edited or _overlaps_any(requirement.text, suppressed_texts):
            if reparsed is None or reparsed.kind != requirement.kind:
                reparsed = parse_requirement(*_get_editable_fields(requirement), linker)
            update = {"weight": requirement.weight}
            same_kind = reparsed.kind == requirement.kind
            merged.append(reparsed.model_copy(update=update) if same_kind else requirement)
    return merged + [parsed_by_text[text] for text in new_texts if text not in suppressed_texts]


def _get_editable_fields(requirement: Requirement) -> tuple[str, Kind, float]:
    return requirement.text, requirement.kind, requirement.weight


def _overlaps_any(text: str, other_texts: Iterable[str]) -> bool:
    words = _split_words(text)
    return any(
        len(words & other_words) >= _MIN_WORD_OVERLAP * min(len(words), len(other_words)) > 0
        for other_words in map(_split_words, other_texts)
    )


def _split_words(text: str) -> set[str]:
    return set(re.findall(r"[\w+#]+", text.casefold()))

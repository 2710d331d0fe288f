"""Resolves whole columns of demographic answers into the groups that an audit compares."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from evenhand.audit.applicant import Applicant, answers_of
from evenhand.audit.categories import (
    DECLINED,
    PARENT_CATEGORIES,
    UNRECOGNISED,
    UNRECOGNISED_PREFIX,
    is_unrecognised,
    parse_answer,
)

Answers = Sequence[str | None]

# The attribute that holds race subcategories, such as Pakistani within Asian.
DETAILED_ETHNICITY = "detailed_ethnicity"
POOLED_GROUP = "Unrecognised answers"
MAX_UNRECOGNISED_GROUPS = 20
MAX_GROUP_NAME_LENGTH = 80
_WORD = re.compile(r"[^\W\d_]{3}|[^\x00-\x7f]")


def parse_column(attribute: str, cells: Sequence[str]) -> list[str | None]:
    """Apply `parse_answer` to each distinct cell."""
    parsed = {text: parse_answer(attribute, text) for text in set(cells)}
    # H is homme or hombre. It is safe beside F, but beside M the M could be mujer.
    if attribute == "sex" and "Female" in parsed.values() and not parsed.keys() & {"M", "m"}:
        parsed |= dict.fromkeys(("H", "h"), "Male")
    return list(map(parsed.__getitem__, cells))


def has_unknown_coding(attribute: str, answers: Answers) -> bool:
    """Whether too many sex or race answers are codes (1, 2, H) or rare text to be interpreted."""
    if attribute not in ("sex", "race"):
        return False
    counts = _count_given(answers)
    total = counts.total()
    uninterpretable = sum(
        count
        for answer, count in counts.items()
        if is_unrecognised(answer)
        and not (_is_sizeable(count, total) and _WORD.search(answer.removeprefix(UNRECOGNISED)))
    )
    # Even in a short file, M may be such a code when no answer is "Female".
    tolerance = 1 if attribute == "sex" and "Female" not in counts else 10
    return uninterpretable > 0 and (
        uninterpretable == total or uninterpretable > max(total / 3, tolerance)
    )


def resolve_columns(columns: Mapping[str, Answers]) -> dict[str, Answers]:
    """Name the sizeable unrecognised answers, and move race subcategories to their own column."""
    resolved = {name: _group_unrecognised(answers) for name, answers in columns.items()}
    races = resolved.get("race", ())
    distinct_races = set(races)
    if not distinct_races.isdisjoint(PARENT_CATEGORIES):
        parents = {race: PARENT_CATEGORIES.get(race or "", race) for race in distinct_races}
        resolved["race"] = list(map(parents.__getitem__, races))
        # Unless a category has two subcategories, the second table would repeat the first.
        if len(set(parents.values())) < len(parents):
            resolved[DETAILED_ETHNICITY] = races
    return resolved


def resolve_groups(applicants: Sequence[Applicant]) -> None:
    """Apply `resolve_columns` to each applicant's `groups`, in place."""
    columns = resolve_columns(answers_of(applicants))
    for index, applicant in enumerate(applicants):
        applicant.groups = {
            name: answer for name, answers in columns.items() if (answer := answers[index])
        }


def _count_given(answers: Answers) -> Counter[str]:
    counts = Counter(answers)
    return Counter({key: count for key, count in counts.items() if key and key != DECLINED})


def _is_sizeable(count: int, total: int) -> bool:
    return count >= 10 or (count >= 5 and count * 50 >= total)


def _group_unrecognised(answers: Answers) -> Answers:
    """Give each sizeable unrecognised answer a group, and pool the rest if they are sizeable.

    Release 0.1.0 stored UNRECOGNISED without the text, so those answers can only be pooled.
    """
    if not any(map(is_unrecognised, set(answers))):
        return answers
    counts = _count_given(answers)
    total = counts.total()
    unrecognised = sorted(filter(is_unrecognised, counts), key=lambda key: (-counts[key], key))
    names: dict[str | None, str] = {}
    pooled = []
    for answer in unrecognised:
        has_group = answer != UNRECOGNISED and _is_sizeable(counts[answer], total)
        if has_group and len(names) < MAX_UNRECOGNISED_GROUPS:
            names[answer] = answer.removeprefix(UNRECOGNISED_PREFIX)[:MAX_GROUP_NAME_LENGTH]
        else:
            pooled.append(answer)
    is_pool_compared = _is_sizeable(sum(counts[answer] for answer in pooled), total)
    names |= dict.fromkeys(pooled, POOLED_GROUP if is_pool_compared else UNRECOGNISED)
    return [names.get(answer, answer) for answer in answers]

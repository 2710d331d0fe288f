"""The demographic attributes, and the many spellings of their categories."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from importlib.resources import files

ATTRIBUTES = ("sex", "race", "age_band", "disability", "veteran")
DECLINED = "declined"
UNRECOGNISED = "unrecognised"
UNRECOGNISED_PREFIX = f"{UNRECOGNISED}: "
ETHNICITY = "ethnicity"
HISPANIC, NOT_HISPANIC = "Hispanic or Latino", "Not Hispanic or Latino"
MIDDLE_EASTERN = "Middle Eastern or North African"
MAX_ANSWER_LENGTH = 200
# US age discrimination law protects people from this age, so a bare age is banded there.
PROTECTED_AGE = 40

_SPELLINGS = tomllib.loads(files(__package__).joinpath("spellings.toml").read_text("utf-8"))
CATEGORIES: dict[str, tuple[str, ...]] = {
    attribute: tuple(names) for attribute, names in _SPELLINGS["categories"].items()
}
PARENT_CATEGORIES: dict[str, str] = {
    name: parent for parent, names in _SPELLINGS["subcategories"].items() for name in names
}
EEO1_CATEGORIES = CATEGORIES["race"][:7]
# Local Law 144 wants these shown even when nobody is in them.
ALWAYS_SHOWN = {"sex": ("Male", "Female"), "race": EEO1_CATEGORIES}


def tidy(text: str) -> str:
    """One form for text that looks the same."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def whole_number(text: str) -> str | None:
    """12 for 12.0, as data frames write a column of whole numbers that has a gap."""
    found = re.fullmatch(r"(\d+)[.,]00?", text)
    return found[1] if found else None


def fold_text(text: str) -> str:
    """Remove case and the accents of Latin letters."""
    decomposed = unicodedata.normalize("NFKD", text.casefold().replace("ł", "l"))
    return re.sub("[\u0300-\u036f]", "", decomposed)


def _key(text: str) -> str:
    return "".join(word for word in re.findall(r"[^\W_]+", fold_text(text)) if word != "or")


def _index_subcategories() -> dict[str, str]:
    """Index each subcategory's spellings, alone and after a spelling of its category."""
    return {
        _key(f"{prefix} {text}"): name
        for parent, names in _SPELLINGS["subcategories"].items()
        for prefix in ("", parent, *_SPELLINGS["categories"]["race"][parent])
        for name, texts in names.items()
        for text in (name, *texts)
    }


_MISSING = {"", *map(_key, _SPELLINGS["missing"])}
_DECLINED = set(map(_key, _SPELLINGS["declined"]))
_DECLINING = tuple(map(_key, _SPELLINGS["declining"]))
_KNOWN = {
    attribute: {_key(text): name for name, texts in names.items() for text in (name, *texts)}
    for attribute, names in _SPELLINGS["categories"].items()
}
_KNOWN["race"] = _index_subcategories() | _KNOWN["race"]
# Lever and Ashby add the first after a race, and Workday the second.
_RACE_SUFFIX = re.compile(
    r"(?:no[tn](?:of)?hispanic(?:latin[oax])?(?:origin)?)?(?:unitedstatesofamerica)?$"
)
_AGE_UNITS = re.compile(rf"\b(?:{'|'.join(_SPELLINGS['age_units'])})\b")
_ANSWER_SEPARATOR = re.compile(r"[;,|/+&\n]")


def normalise(attribute: str, raw: object) -> str | None:
    """Return `parse_answer`'s result without its detail: a top-level category or UNRECOGNISED."""
    answer = parse_answer(attribute, raw)
    if is_unrecognised(answer):
        return UNRECOGNISED
    is_race = attribute in ("race", ETHNICITY)
    return PARENT_CATEGORIES.get(answer, answer) if answer and is_race else answer


def is_unrecognised(answer: str | None) -> bool:
    return answer is not None and (answer == UNRECOGNISED or answer.startswith(UNRECOGNISED_PREFIX))


def parse_answer(attribute: str, raw: object) -> str | None:
    """Return the most specific category, DECLINED, or None when there is no answer.

    An unrecognised answer keeps its text after UNRECOGNISED_PREFIX, so that audits can compare it.
    Any attribute but ATTRIBUTES and ETHNICITY is an employer's own: its answers are its categories.
    """
    if isinstance(raw, Mapping):  # Greenhouse
        text = raw.get("description") or raw.get("message")
        if text is None and any(value is not None for value in raw.values()):
            return UNRECOGNISED
        raw = text
    if raw is None:
        return None
    if isinstance(raw, list | tuple):
        return _combine_answers(attribute, {parse_answer(attribute, answer) for answer in raw})
    text = tidy(str(raw))
    text = whole_number(text) or text
    key = _key(text)
    if len(text) > MAX_ANSWER_LENGTH or key == UNRECOGNISED:
        return UNRECOGNISED
    if key in _MISSING or (key == "none" and attribute in ("sex", "race", "age_band")):
        return None
    if key in _DECLINED or key.startswith(_DECLINING):
        return DECLINED
    # One case, or "Hindu" and "HINDU" would be audited as two groups.
    label = text.lower().capitalize()
    if attribute not in (*ATTRIBUTES, ETHNICITY):
        return label
    if attribute == "age_band":
        category = _age_band(text)
    else:
        category = _KNOWN[attribute].get(key) or _parse_multiple_answers(attribute, str(raw))
    return category or UNRECOGNISED_PREFIX + label


def with_ethnicity(race: str | None, ethnicity: str | None) -> str | None:
    """The EEO-1 category, from the normalised answers on race and on Hispanic origin."""
    if ethnicity == HISPANIC or (race is None and ethnicity != NOT_HISPANIC):
        return ethnicity
    return race


def _combine_answers(attribute: str, answers: set[str | None]) -> str | None:
    """Return one category for `answers`. EEO-1 puts Hispanic or Latino before any race."""
    given = {answer for answer in answers if answer and answer != DECLINED}
    if len(given) <= 1:
        return next(iter(given), DECLINED if DECLINED in answers else None)
    if attribute in ("race", ETHNICITY):
        if HISPANIC in given:
            return HISPANIC
        parents = {PARENT_CATEGORIES.get(answer, answer) for answer in given} - {NOT_HISPANIC}
        # EEO-1 counts both of these as White, so together they are not two races.
        if parents == {"White", MIDDLE_EASTERN}:
            return MIDDLE_EASTERN
        if not any(map(is_unrecognised, parents)):
            return parents.pop() if len(parents) == 1 else "Two or more races"
    label = " + ".join(sorted(answer.removeprefix(UNRECOGNISED_PREFIX) for answer in given))
    return label if attribute not in (*ATTRIBUTES, ETHNICITY) else UNRECOGNISED_PREFIX + label


def _parse_multiple_answers(attribute: str, text: str) -> str | None:
    """Split `text` into known answers, longest first, since an answer may contain a separator."""
    attribute = "race" if attribute == ETHNICITY else attribute
    parts = list(map(_key, _ANSWER_SEPARATOR.split(text)))
    answers: set[str | None] = set()
    start = 0
    while start < len(parts):
        for end in range(len(parts), start, -1):
            key = "".join(parts[start:end])
            key = _RACE_SUFFIX.sub("", key) if attribute == "race" else key
            if not key or key in _KNOWN[attribute]:
                answers.add(_KNOWN[attribute].get(key))
                start = end
                break
        else:
            return None
    return _combine_answers(attribute, answers)


def _age_band(text: str) -> str | None:
    """An employer's bands are kept, in one spelling."""
    words = re.sub(r"\s", "", _AGE_UNITS.sub("", text.casefold().replace("_", " ")))
    if found := re.fullmatch(r"(\d\d)(?:[.,]\d+)?", words):
        if int(found[1]) < 14:  # a code, not an age
            return None
        young = int(found[1]) < PROTECTED_AGE
        return f"Under {PROTECTED_AGE}" if young else f"{PROTECTED_AGE} and over"
    if found := re.fullmatch(r"(\d\d)(?:[-–—]|to)(\d\d)", words):
        return f"{found[1]}-{found[2]}" if found[1] < found[2] else None
    if found := re.fullmatch(r"(?:under|below|lessthan|youngerthan|<)(\d\d)", words):
        return f"Under {found[1]}"
    if found := re.fullmatch(r"(\d\d)(?:and|or|&)(?:under|below|younger)", words):
        return f"Under {int(found[1]) + 1}"
    # Forms offer "Over 40" as the other half of "Under 40".
    older = r"(?:over|above|>=?|≥)(\d\d)|(\d\d)(?:\+|plus|(?:and|or|&)(?:over|above|older|up))"
    if found := re.fullmatch(older, words):
        return f"{found[1] or found[2]} and over"
    return None

"""Turns one statement into a requirement with fields that can be checked."""

import re

from evenhand.pipeline.profile import EDUCATION_LEVELS
from evenhand.pipeline.skills import SkillLinker
from evenhand.pipeline.vacancy.advert import Demand, Kind, Requirement
from evenhand.pipeline.vacancy.education import education_asked
from evenhand.pipeline.vacancy.jurisdictions import jurisdictions_in
from evenhand.pipeline.vacancy.names import names_asked
from evenhand.pipeline.vacancy.wording import fair
from evenhand.pipeline.vacancy.words import phrases, tidy, word_set, words_of
from evenhand.pipeline.vacancy.years import YEARS, years_asked

_OR = re.compile(r"[,;]? (?:and/)?or,? ", re.I)
# "MBA, CPA or CMA"
_ANY_ONE = re.compile(r"(?:.*: )?(?:[\w.]+[,/] ?)+[\w.]+,? or \w+(?: \w+)?")
_PENDING = re.compile(
    r"\bor\b.{0,30}\b(?:candida|eligib|pursuing|progress|towards?|studying|part[- ]qualified)"
    r"|\b(?:candidates?|eligible) or\b|[- ]eligible\W*$",
    re.I,
)
# Past this, a statement is prose and not a choice of qualifications.
MAX_CHOICES = 600
_MAX_ORS = 8


def parse_requirement(text: str, kind: Kind, weight: float, linker: SkillLinker) -> Requirement:
    """Parse a recruiter's own wording. What must never be scored becomes `ask_candidate`."""
    unscored = Requirement(text=text, kind="ask_candidate", weight=weight)
    said = fair(text.replace("’", "'"))
    if kind == "ask_candidate" or not content_words(said):
        return unscored
    first, *others = _routes(said, linker)
    if is_circumstance(said) and not (first.licences or first.education or first.years):
        return unscored
    fields = first.model_dump(exclude={"text"})
    return Requirement(text=text, kind=kind, weight=weight, alternatives=others, **fields)


def _demand(said: str, linker: SkillLinker) -> Demand:
    education, study_fields, or_experience = education_asked(said)
    years, years_field = years_asked(said)
    # "A degree in accounting" asks for a degree, not for accounting as a skill as well.
    studied = linker.names_in(", ".join(study_fields)) if study_fields else []
    subject = _subject(said) or said
    # Alone, a word such as "Helm" is plainly a name.
    names = names_asked(said if linker.spans_in(said) else subject, linker, studied)
    if re.search(r"\bbi-?lingual", said, re.I):
        # "Bilingual (English/Spanish)" offers no choice of English.
        others = [[name for name in group if name != "English"] for group in names["language"]]
        names["language"] = [a or b for a, b in zip(others, names["language"], strict=True)]
    return Demand(
        text=said,
        subject=subject,
        skills=names["skill"],
        licences=names["licence"],
        languages=names["language"],
        jurisdictions=sorted(jurisdictions_in(said)) if names["licence"] else [],
        or_pending=bool(names["licence"] and _PENDING.search(said)),
        years=years,
        years_field=None if years_field is None else _field(years_field),
        education=education,
        study_fields=list(study_fields),
        or_experience=or_experience,
    )


def _routes(text: str, linker: SkillLinker) -> list[Demand]:
    """The separate ways to qualify, as in "a BSc and 2 years, or a diploma and 5 years"."""
    joints = list(_OR.finditer(text))
    for joint in joints if len(text) <= MAX_CHOICES and len(joints) <= _MAX_ORS else ():
        after = text[joint.end() :]
        opening = _demand(re.split(r"(?i)[,;(]| (?:and|with|plus|in|or) ", after)[0], linker)
        if opening.years or opening.education or opening.licences:
            left, right = _demand(text[: joint.start()], linker), _demand(after, linker)
            if re.fullmatch("[A-Z]{3,5}", left.subject) and not (left.education or left.skills):
                # An abbreviation that stands in for a degree is a credential.
                left.licences = left.licences or [[left.subject]]
            if _stands_in_for(left, right):
                return [left, *_routes(after, linker)]
    whole = _demand(text, linker)
    if whole.licences and whole.education and not whole.years and _ANY_ONE.fullmatch(whole.subject):
        no_degree: dict[str, object] = {"education": None, "study_fields": []}
        return [whole.model_copy(update=no_degree), whole.model_copy(update={"licences": []})]
    return [whole]


def _stands_in_for(left: Demand, right: Demand) -> bool:
    if left.years and right.years:
        return True
    if left.education and right.education:
        # Years make up for the lower degree; "a bachelor's or a master's and 3 years" needs both.
        lower = EDUCATION_LEVELS.index(left.education) - EDUCATION_LEVELS.index(right.education)
        return bool(left.years if lower < 0 else right.years and lower)
    sides = {(bool(side.licences), bool(side.education)) for side in (left, right)}
    return sides == {(True, False), (False, True)} and not (left.years or right.years)


def is_circumstance(text: str, at_work: bool = False) -> bool:
    """Whether this is about the body, the hours or the papers of whoever takes the job."""
    if phrases("circumstance").search(text):
        return True
    topic = at_work or phrases("know_how").search(text)
    return not topic and bool(phrases("circumstance_or_topic").search(text))


def content_words(text: str) -> list[str]:
    empty = word_set("filler", "function_words")
    return [word for word in words_of(text) if word not in empty]


def _subject(text: str) -> str:
    for pattern in (YEARS, phrases("desirable"), phrases("lead_in")):
        text = pattern.sub(" ", text)
    return tidy(text)


def _field(text: str) -> str:
    """What the years must be in, or "" for "relevant experience" and "a similar role"."""
    field = tidy(phrases("vague_field").sub(" ", _subject(text)))
    return field if content_words(field) and not education_asked(field)[0] else ""

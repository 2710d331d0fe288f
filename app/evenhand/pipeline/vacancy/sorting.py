"""Sorts a statement of an advert into what is scored, what is asked, and what is dropped."""

import re

from evenhand.pipeline.skills import SkillLinker
from evenhand.pipeline.vacancy.advert import Kind, Requirement
from evenhand.pipeline.vacancy.education import education_asked
from evenhand.pipeline.vacancy.jurisdictions import jurisdictions_in
from evenhand.pipeline.vacancy.names import is_commonplace, is_proper_name
from evenhand.pipeline.vacancy.requirement import content_words, is_circumstance, parse_requirement
from evenhand.pipeline.vacancy.topics import Topic, topic_of
from evenhand.pipeline.vacancy.wording import fair
from evenhand.pipeline.vacancy.words import phrases
from evenhand.pipeline.vacancy.years import YEARS, years_asked

# A longer statement is prose, not two requirements joined.
_MAX_MIXED = 300
_MAX_JOINTS = 12
_NEXT_DEMAND = re.compile(
    rf"(?:,? and|,? with|,? plus|,? including|,? of which|,) "
    rf"(?=(?:at least |(?:a )?minimum (?:of )?)?(?:{YEARS.pattern}))"
    r"|,? and (?=(?:an? )?(?:strong|advanced|excellent|proficien|valid|current|bachelor|degree))",
    re.I,
)
# What can be got after starting is not needed to apply.
_LATER = re.compile(
    r"\b(?:obtain|acquire|achieve|become)\w*\b.{0,60}\b(?:within|after|upon)\b"
    r"|\b(?:ability|able|willing\w*) to (?:obtain|acquire) .{0,40}\b(?:licen[cs]|certif)",
    re.I,
)
_JOINT = re.compile(r"(?:,? and|,? with|,? plus|,) (?!or\b)", re.I)


def classify_requirement(text: str, kind: Kind, linker: SkillLinker) -> list[Requirement]:
    """The requirement in a statement of an advert, if it holds one, of the kind that it is."""
    said = fair(text)
    requirement = parse_requirement(said, kind, 1, linker)
    if kind != "ask_candidate" and not requirement.alternatives and (two := _halves(said, linker)):
        return [found for half in two for found in classify_requirement(half, kind, linker)]
    named = requirement.skills or requirement.licences or requirement.languages
    counted = requirement.education or requirement.years
    # Little is left of "Young graduates wanted", and that little is not a requirement.
    if len(content_words(said)) < (1 if named or counted or len(said) >= len(text) else 3):
        return []
    if not counted and not content_words(YEARS.sub("", said)):
        return []
    topic = "know-how" if counted else _topic(requirement, linker)
    if topic != "know-how":
        return [parse_requirement(said, "ask_candidate", 1, linker)] if topic == "personal" else []
    if requirement.kind == "essential" and _LATER.search(said):
        requirement.kind = "desirable"
    requirement.weight = _weight(requirement, linker)
    return [requirement]


def _weight(asked: Requirement, linker: SkillLinker) -> float:
    """Years and licences decide more than other demands do, and what most people have less."""
    groups = asked.skills + asked.licences + asked.languages
    telling = [g for g in groups if not any(is_commonplace(name, linker.repository) for name in g)]
    if asked.years or any(group in telling for group in asked.licences):
        return 2
    if telling or asked.education not in (None, "secondary"):
        return 1
    return 0.5 if groups or asked.education else 1


def _halves(text: str, linker: SkillLinker) -> list[str]:
    """Parts two demands in one sentence: "A BSc and 3 years in audit", "Excel and weekends"."""
    if len(text) > _MAX_MIXED or len(_JOINT.findall(text)) > _MAX_JOINTS:
        return []
    for joint in _NEXT_DEMAND.finditer(text):
        halves = [text[: joint.start()], text[joint.end() :]]
        # "Python, with 3 years of experience" is one demand; with "3 years in banking", two.
        own_field = content_words(years_asked(halves[1])[1] or "")
        first = _credentials(halves[0], linker) or (own_field and linker.names_in(halves[0]))
        if first and is_checkable(halves[1], linker):
            return halves
    for joint in _JOINT.finditer(text):
        halves = [text[: joint.start()], text[joint.end() :]]
        opening = _JOINT.split(halves[1])[0]
        left, right = (_credentials(half, linker) for half in (halves[0], opening))
        whole = halves[0].count("(") == halves[0].count(")") and " or " not in opening
        # In "a Texas RN licence and BLS" the state is that of one licence only.
        local = jurisdictions_in(halves[0]) != jurisdictions_in(halves[1])
        if left and right and whole and (left.isdisjoint(right) or local):
            return halves
    if is_circumstance(text):
        for joint in re.finditer(r",? and |, ", text):
            halves = [text[: joint.start()], text[joint.end() :]]
            plain = [half for half in halves if not is_circumstance(half)]
            if len(plain) == 1 and is_checkable(plain[0], linker):
                # "Excel, Word and able to travel" is cut at the last joint that leaves both whole.
                if plain[0] is halves[0] and (later := _halves(halves[1], linker)):
                    return [text.removesuffix(later[1]).removesuffix(" and ").strip(", "), later[1]]
                return halves
    return []


def _credentials(text: str, linker: SkillLinker) -> set[str]:
    """Which of the demands that stand alone the text makes."""
    found: set[str] = {linker.repository[name].kind for name in linker.names_in(text)}
    counted = {"education": education_asked(text)[0], "years": years_asked(text)[0]}
    return found & {"licence", "language"} | {name for name in counted if counted[name]}


def is_checkable(text: str, linker: SkillLinker) -> bool:
    """Whether the text plainly asks for something that a CV can show."""
    kinds = {linker.repository[name].kind for name in linker.names_in(text)}
    sure = "tool" in kinds or _credentials(text, linker)
    return bool(sure or (kinds and phrases("know_how").search(text)))


def _topic(requirement: Requirement, linker: SkillLinker) -> Topic:
    text = requirement.text
    if requirement.kind == "ask_candidate" or _is_personal(requirement, linker):
        return "personal"
    named = requirement.skills or requirement.licences or requirement.languages
    # The encoder makes nothing of a bare name such as "Zerto".
    bare = len(content_words(text)) <= 2 and is_proper_name(requirement.subject)
    if is_checkable(text, linker) or phrases("know_how").search(text) or bare:
        return "know-how"
    if named and not phrases("quality").search(text):
        return "know-how"
    return topic_of(text, linker)


def _is_personal(requirement: Requirement, linker: SkillLinker) -> bool:
    """ "Experience of a fast-paced kitchen" is on a CV; "thrives in a fast-paced team" is not."""
    rest, qualities = phrases("quality").subn(" ", requirement.text)
    if not qualities:
        return False
    if (
        phrases("know_how").search(rest)
        and len(content_words(phrases("know_how").sub("", rest))) > 1
    ):
        return False
    return qualities >= len(requirement.skills) * 2 and not is_checkable(rest, linker)

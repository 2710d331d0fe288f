"""Reads an advert as a recruiter would: what is required, what the job is, what to ignore."""

import html
import re
from collections.abc import Iterator

from evenhand.errors import UserError
from evenhand.pipeline.profile import is_job_title
from evenhand.pipeline.skills import SkillLinker
from evenhand.pipeline.skills.words import is_ordinary
from evenhand.pipeline.vacancy.advert import Advert, Requirement
from evenhand.pipeline.vacancy.clauses import (
    clauses,
    could_be_asked,
    demands,
    with_alternatives_joined,
)
from evenhand.pipeline.vacancy.headings import Part, heading
from evenhand.pipeline.vacancy.jurisdictions import jurisdictions_in
from evenhand.pipeline.vacancy.requirement import content_words, is_circumstance, parse_requirement
from evenhand.pipeline.vacancy.sorting import classify_requirement, is_checkable
from evenhand.pipeline.vacancy.statements import statements
from evenhand.pipeline.vacancy.wording import fair, warnings_in
from evenhand.pipeline.vacancy.words import is_duty_verb, phrases, tidy, word_set, words_of

_DESCRIBES_WORK = re.compile(
    r"\b(?:responsible for|you will|you'll|duties|will (?:be|\w+ (?:the|and|with))|role|position"
    r"|seek(?:s|ing)|looking for|hiring)\b",
    re.I,
)
MAX_ADVERT_LENGTH = 50_000
# The least and the most.
_TITLE_LICENCE_WEIGHT = (3, 10)
# In an advert for a licensed profession, these words mean that licence.
_LICENSED = re.compile(
    r"\b(?:(?:state|nursing|professional|current|valid|active|unrestricted) licen[cs](?:e|ure)\b"
    r"|licen[cs](?:ed?|ure) (?:to practi[cs]e|in |by ))",
    re.I,
)
_TITLE_PARTS = re.compile(r"\s[-–—]|[-–—]\s|[|:()]")


def parse_advert(title: str, description: str, linker: SkillLinker) -> Advert:
    """Also takes a search query, given as both title and description."""
    if max(len(title), len(description)) > MAX_ADVERT_LENGTH:
        raise UserError(f"An advert can have at most {MAX_ADVERT_LENGTH:,} characters.")

    def is_name(word: str) -> bool:
        return bool(linker.names_in(word))

    lines = statements(description, is_name)
    if len(lines) > 1:
        lines = [line for line in lines if words_of(line) != words_of(title)]
    role = _role(title, linker)
    requirements: list[Requirement] = []
    duties: list[str] = []
    unplaced: list[str] = []
    for text, part in _in_parts(with_alternatives_joined(lines)):
        text = phrases("waiver").sub("", text).strip()
        if not words_of(text) or _is_noise(text, part):
            continue
        if is_circumstance(text, at_work=_is_task(text)) and not _is_requirement(text, part):
            if part != "other" and not phrases("prose").search(text):
                requirements += classify_requirement(text, "ask_candidate", linker)
        elif part == "conditions" and not (_asks_know_how(text, linker) or _is_task(text)):
            requirements += classify_requirement(text, "ask_candidate", linker)
        elif _is_requirement(text, part):
            for clause, kind in clauses(text, "desirable" if part == "desirable" else "essential"):
                requirements += classify_requirement(clause, kind, linker)
        elif _is_duty(text, part):
            duties += [fair(duty) for duty in text.split("; ")]
        elif part == "summary" and _is_trait(text):
            requirements += classify_requirement(text, "essential", linker)
        elif part == "summary" and _could_be_work(text, linker):
            unplaced.append(text)
    if all(requirement.kind == "ask_candidate" for requirement in requirements):
        # Nothing is asked for in so many words, so the work itself is the requirement.
        for text in duties or unplaced:
            requirements += classify_requirement(text, "essential", linker)
    if role and all(requirement.kind == "ask_candidate" for requirement in requirements):
        requirements.append(parse_requirement(role, "essential", 1, linker))
    requirements = _with_title_licence(requirements, role, linker)
    warnings = [warning for text in [title, *lines] for warning in warnings_in(text)]
    return Advert(
        title=title,
        description=description,
        role=role,
        requirements=list({r.text.lower(): r for r in requirements}.values()),
        duties=list(dict.fromkeys(duty for duty in duties if words_of(duty))),
        warnings=list({warning.text.lower(): warning for warning in warnings}.values()),
    )


def _with_title_licence(
    requirements: list[Requirement], role: str, linker: SkillLinker
) -> list[Requirement]:
    """The licence in a title such as "Registered Nurse" weighs as much as all else together."""
    # A post for an "LPN / Medical Assistant" is open to people without the licence.
    choices = [part for part in re.split(r"/| or ", role) if is_job_title(part)] or [role]
    titled = [parse_requirement(part, "essential", 1, linker).licences for part in choices]
    if not all(titled):
        return requirements
    names = sorted({name for groups in titled for group in groups for name in group})
    for each in requirements:
        if each.kind != "ask_candidate" and not each.licences and _LICENSED.search(each.text):
            each.licences, each.jurisdictions = [names], sorted(jurisdictions_in(each.text))
    asking = [r for r in requirements if any(set(names) & set(group) for group in r.licences)]
    if not asking:
        text = " or ".join(names)
        asking = [Requirement(text=text, kind="essential", subject=text, licences=[names])]
        requirements = [*asking, *requirements]
    asking.sort(key=lambda each: (each.kind != "essential", not each.jurisdictions))
    if asking[0].kind == "essential":
        others = sum(r.weight for r in requirements if r.kind == "essential" and r is not asking[0])
        asking[0].weight = min(max(others, _TITLE_LICENCE_WEIGHT[0]), _TITLE_LICENCE_WEIGHT[1])
    return requirements


def _role(title: str, linker: SkillLinker) -> str:
    """The title without its terms, and without parts that are only a place or a code."""
    title = fair(" ".join(html.unescape(title).strip("#*_ \ufeff").split()))
    # A query goes on after its title: "nurse with 5 years in oncology".
    opening = re.split(r" (?:with|who|that|having) ", title)[0]
    title = opening if is_job_title(opening) else title
    title = phrases("title_noise").sub(" ", re.sub(r"\([$£€][^()]*\)|[$£€]\S*", " ", title))
    parts = [part for each in _TITLE_PARTS.split(title) if (part := tidy(each))]
    meant = [
        part
        for part in parts
        if is_job_title(part) or linker.names_in(part) or all(map(is_ordinary, words_of(part)))
    ]
    return ", ".join(meant or parts)


def _in_parts(lines: list[str]) -> Iterator[tuple[str, Part]]:
    part: Part = "summary"
    listed = 0
    ended = False
    for line in lines:
        if opened := heading(line):
            part = part if part == "desirable" and _is_subheading(line) else opened
            listed, ended = 0, False
            continue
        if part in ("requirements", "desirable") and not could_be_asked(line):
            # No heading marks where the last list ends and the employer's own story begins.
            aside = bool(phrases("prose").search(line)) or _is_noise(line, part)
            ended = ended or (aside and listed > 1 and not line.endswith(":"))
            if aside or ended:
                yield line, "other"
                continue
        listed += 1
        yield line, part


def _is_subheading(line: str) -> bool:
    """ "Education:" under "Preferred qualifications" is still preferred."""
    return words_of(line) in (["education"], ["experience"], ["certifications"])


def _is_noise(text: str, part: Part) -> bool:
    if phrases("boilerplate").search(text) or (text.endswith("?") and not demands(text)):
        return True
    if re.search(r"\b(?:following|below)(?: \w+)?\W*$", text) and len(text.split()) < 10:
        return True
    if text.endswith(":") and not re.search(r"\d|degree", text):
        return True
    # A payroll job may well ask for experience of 401(k) plans, or have them among its duties.
    about_the_work = _starts_with_verb(text) and part == "duties"
    asked = re.search(r"\b(?:experience|knowledge|familiar\w*) (?:in|with|of|\w+ing)\b", text, re.I)
    return bool(phrases("offer").search(text) or "$" in text) and not (
        about_the_work or (asked and part != "other" and not text.startswith("We "))
    )


def _is_requirement(text: str, part: Part) -> bool:
    if part in ("requirements", "desirable"):
        # Duties are often listed among the requirements; but "write Go" goes on from "if you:".
        return not _starts_with_verb(text) or could_be_asked(text) or text[0].islower()
    if _starts_with_verb(text) and not phrases("desirable").search(text):
        return False
    if part == "other" and phrases("prose").search(text) and not phrases("essential").search(text):
        return False
    return demands(text)


def _is_duty(text: str, part: Part) -> bool:
    if part == "other" or len(words_of(text)) < 2:
        return False
    return part == "duties" or _starts_with_verb(text) or bool(_DESCRIBES_WORK.search(text))


def _is_trait(text: str) -> bool:
    """A personal quality that stands alone, as in "Friendly team player."."""
    rest, qualities = phrases("quality").subn("", text)
    return qualities >= max(len(content_words(rest)), 1) and not phrases("prose").search(text)


def _could_be_work(text: str, linker: SkillLinker) -> bool:
    if linker.names_in(text) or is_checkable(text, linker):
        return True
    plain_words = [word for word in text.split() if word.islower()]
    return len(plain_words) > 2 and not phrases("prose").search(text)


def _asks_know_how(text: str, linker: SkillLinker) -> bool:
    return is_checkable(text, linker) or bool(phrases("know_how").match(text))


def _is_task(text: str) -> bool:
    return _starts_with_verb(text) and not text.lower().startswith("work")


def _starts_with_verb(text: str) -> bool:
    """ "Manage budgets" does; "Design experience" and "Testing skills" do not."""
    words = words_of(text)
    words = words[1:] if words[0].endswith("ly") and words[0] != "supply" else words
    if len(words) < 3 or not is_duty_verb(words[0]):
        return False
    nouns = word_set("requirement_heads") | {"background", "degree"}
    uses = (
        re.match("utili[sz]e|appl(?:y|ies)$|uses?$|maintains|ensure", words[0]) and words[1] != "of"
    )
    return bool(uses) or nouns.isdisjoint([*words[1:3], words[-1]])

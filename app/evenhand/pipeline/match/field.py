"""Counts a CV's years in the field that a requirement names."""

from collections.abc import Callable

from evenhand.pipeline.embed import Vectors
from evenhand.pipeline.match.checks import HALF, NOT_STATED, SAME_JOB, Finding
from evenhand.pipeline.match.claims import LISTED, Claims
from evenhand.pipeline.match.ranks import MANAGER, rank_of
from evenhand.pipeline.profile import years_in
from evenhand.pipeline.skills import SkillLinker
from evenhand.pipeline.skills.words import stems_in
from evenhand.pipeline.vacancy import Demand
from evenhand.pipeline.vacancy.names import supporting, tools_among
from evenhand.pipeline.vacancy.requirement import content_words
from evenhand.pipeline.vacancy.words import phrases
from evenhand.pipeline.vacancy.years import years_asked

# How near a job must be to the field for its years to count in full, and for half.
_CLOSE = 0.47
_NEAR = 0.41
# A field that the repository knows would be linked by name, unless the wording is all but its own.
_ANOTHER_NAME = 0.62


class Field:
    def __init__(
        self, asked: Demand, role: str, linker: SkillLinker, row: Callable[[str], int]
    ) -> None:
        repository = linker.repository
        field, subject = asked.years_field or "", asked.subject or asked.text
        self._row, self._role_row = row(field or role or subject), row(role)
        self._stems = stems_in(field or role or subject)
        self._any_work = bool(asked.years) and asked.years_field is None
        # When only the management of people is asked for, a manager's title is enough.
        self.managing = _is_managing(field if asked.years else subject)
        # "5 years in B2B sales for a software firm" is not met by five years of software.
        linked = linker.names_in(field)
        groups = asked.skills + asked.licences
        named = [g for g in groups if any(name in linked or name in field for name in g)]
        exact = tools_among(named, repository) + asked.licences
        # Years of something like Java are not years of Java. The first name decides: in "3 years
        # of sales and Salesforce" the years are those in sales.
        self.strict = bool(named) and named[0] in exact
        named = [group for group in named if (group in exact) == self.strict]
        # A job that names any of these is in the field.
        self.marks = supporting([["People management"]] if self.managing else named, repository)

    def years(self, cv: Claims, similarities: Vectors, needed: float) -> Finding:
        if self._any_work:
            return _count(cv, needed, {job: lines[0] for job, lines in cv.of_job.items()}, {})
        marks = [mention for names in self.marks for mention in cv.mentions(names)]
        held = [passage for passage, state, _ in marks if state == "held"]
        if not held and (self.strict or (marks and len(self.marks) == 1)):
            return Finding("no", 0, [passage for passage, _, _ in marks]) if marks else NOT_STATED
        similarity: list[float] = [
            0 if near >= _NEAR and cv.disclaims(index, self._stems) else near
            for index, near in enumerate(similarities[self._row].tolist())
        ]
        close: dict[int, int] = {}
        related: dict[int, int] = {}
        for job, passages in cv.of_job.items():
            ranked = sorted(passages, key=similarity.__getitem__, reverse=True)
            titles = [index for index in passages[:3] if cv.kinds[index] == "title"]
            # One line can be an aside; a title, or two lines, is what the job was.
            best = max([*titles, *ranked[1:2]] or ranked, key=similarity.__getitem__)
            if self.managing and titles and rank_of(cv.neutral[titles[0]]) >= MANAGER:
                close[job] = titles[0]
            elif named := [index for index in ranked if index in held]:
                close[job] = named[0]
            elif similarity[best] >= (_ANOTHER_NAME if self.marks else _CLOSE):
                (related if self.strict or self.managing else close)[job] = best
            elif similarity[ranked[0]] >= _NEAR:
                related[job] = ranked[0]
            elif titles and similarities[self._role_row, titles[0]] >= SAME_JOB:
                related[job] = titles[0]
        found = _count(cv, needed, close, related)
        if found.met == "yes":
            return found
        about = held or [i for i, near in enumerate(similarity) if near >= _CLOSE]
        return max(found, _stated(cv, needed, about, found), key=Finding.merit)


def _is_managing(text: str) -> bool:
    """Whether this asks for the management of people, in no field in particular."""
    rest, count = phrases("managing").subn(" ", phrases("vague_field").sub(" ", text))
    return bool(count) and not content_words(rest)


def _stated(cv: Claims, needed: float, about: list[int], counted: Finding) -> Finding:
    """What the CV says of the field outside its jobs: in a summary, a project or a course."""
    for index in about:
        if {"years", "yrs"}.intersection(cv.words[index]):
            years, _ = years_asked(cv.neutral[index], most=60)
            if years and years >= needed:
                # A claim stands unless the CV's own dates fall short of it.
                worked = cv.dossier.years_of_experience
                if worked is None or (worked >= needed and counted.met != "not_stated"):
                    return Finding("yes", LISTED, [index])
                return Finding("partly", HALF / 2, [index])
    return Finding("partly", HALF / 2, about) if about and counted == NOT_STATED else NOT_STATED


def _count(cv: Claims, needed: float, close: dict[int, int], related: dict[int, int]) -> Finding:
    """`close` and `related` map jobs to the passages that show them to be so.

    Years beyond those asked for earn nothing: they would stand in for age.
    """
    if not (close or related):
        return NOT_STATED
    work = cv.dossier.work
    years = years_in(work[job] for job in close)
    if (years or 0) >= needed:
        return Finding("yes", 1, list(close.values()))
    shown = [*close.values(), *related.values()]
    wider = years_in(work[job] for job in related | close) if related else years
    if wider is None or (close and years is None):
        return Finding("partly", HALF if close else HALF / 2, shown)
    years = years or 0
    credit = (years + HALF * (min(wider, needed) - years)) / needed
    if wider >= needed / 2:
        return Finding("partly", credit, shown)
    return Finding("no", credit, shown) if close else NOT_STATED

"""Decides whether a CV meets one requirement."""

import re
from collections.abc import Callable

from evenhand.pipeline.embed import Vectors
from evenhand.pipeline.match import checks
from evenhand.pipeline.match.checks import Finding
from evenhand.pipeline.match.claims import Claims
from evenhand.pipeline.match.dossier import tokens
from evenhand.pipeline.match.field import Field
from evenhand.pipeline.match.licence import Licence
from evenhand.pipeline.skills import SkillLinker
from evenhand.pipeline.skills.words import stems_in
from evenhand.pipeline.vacancy import Demand
from evenhand.pipeline.vacancy.names import is_proper_name, supporting, tools_among
from evenhand.pipeline.vacancy.requirement import content_words
from evenhand.pipeline.vacancy.words import phrases, table

# The years that stand in for a degree when the advert gives no number.
_YEARS_FOR = {"secondary": 1, "associate": 2, "bachelor": 4, "master": 6, "doctorate": 8}
_LITERAL_WORDS = 3
# What naming a suite is worth, for one of its programs.
_SUITE = 0.5


class Judge:
    """`row` gives the row of the similarity matrix in which a text will be compared."""

    def __init__(
        self, asked: Demand, role: str, linker: SkillLinker, row: Callable[[str], int]
    ) -> None:
        repository = linker.repository

        self._asked = asked
        names = [name for group in asked.skills + asked.licences for name in group]
        # Names that the repository lacks, and how to find each in a text.
        self.unknown = {name: _spelling(name) for name in names if not repository.get(name)}
        self._licences = [
            Licence(each, asked, repository) for each in supporting(asked.licences, repository)
        ]
        # A nursing licence is all the evidence of nursing that is needed.
        self._skills = [
            s
            for s in supporting(asked.skills, repository)
            if all(map(s.isdisjoint, asked.licences))
        ]
        # Something like a tool is not that tool, whereas a skill can be shown in other words.
        self._tools = supporting(tools_among(asked.skills, repository), repository)
        self._suites = {
            group: frozenset([suite])
            for suite in table("words")["skills"]["suites"]
            for group in self._tools
            if group < repository.supported_by(suite)
        }
        self._languages = supporting(asked.languages, repository)
        spoken = [names for names in self._languages if "English" not in names]
        self.names_needed = self._tools + supporting(asked.licences, repository) + spoken
        self._fluent = bool(re.search(r"fluen|bilingual|proficien|\bC[12]\b", asked.text, re.I))
        self._wants_certificate = checks.names_certificate(tokens(asked.text)) and not (
            phrases("know_how").search(asked.text)
        )
        subject = asked.subject or asked.text
        self._subject = row(subject)
        self._studies = [row(field) for field in asked.study_fields]
        content = set(tokens(" ".join(content_words(phrases("vague_field").sub(" ", subject)))))
        self._stems = stems_in(subject)
        self._literal = frozenset(content if len(content) <= _LITERAL_WORDS else ())
        # To the encoder IEC 60601 is IEC 61010, and one product is much like another.
        codes = [word for word in subject.split() if any(map(str.isdigit, word)) and len(word) > 3]
        proper = [word for word in subject.split() if word[0].isupper() and is_proper_name(word)]
        self._proper = frozenset(tokens(" ".join(codes or proper)))
        self._field = Field(asked, role, linker, row)
        if self._field.strict and len(self._field.marks) == 1:
            # Its years say all there is to say of it.
            self._tools = [names for names in self._tools if names not in self._field.marks]

    def judge(self, cv: Claims, similarities: Vectors) -> Finding:
        asked = self._asked
        found = [licence.check(cv) for licence in self._licences]
        # The CV is in English, and those who grew up with it seldom say that they speak it.
        found += [
            checks.language(cv, names, self._fluent)
            for names in self._languages
            if "English" not in names or cv.mentions(names)
        ]
        if asked.education:
            in_field = similarities[self._studies].max(axis=0) if self._studies else None
            degree = checks.education(cv, asked.education, asked.study_fields, in_field)
            if asked.or_experience and degree.met != "yes":
                years = asked.years or _YEARS_FOR[asked.education]
                degree = max(degree, self._field.years(cv, similarities, years), key=Finding.merit)
            found.append(degree)
        if asked.education and asked.or_experience:
            return _all(found)
        if asked.years or self._field.managing:
            found.append(self._field.years(cv, similarities, asked.years or 0.5))
        elif self._wants_certificate and not found:
            return checks.certificate(cv, self._skills, similarities[self._subject])
        elif self._skills and not asked.education:
            return _all([*found, self._by_skills(cv, similarities[self._subject])])
        found += [self._by_name(cv, names) for names in self._tools]
        if found:
            return _all(found)
        if self._languages:
            return Finding("not_stated", 1)
        meant = checks.by_meaning(cv, similarities[self._subject], self._stems, self._literal)
        if meant.met == "yes" and self._proper and all(map(self._proper.isdisjoint, cv.words)):
            return Finding("partly", meant.credit * checks.HALF, meant.passages)
        return meant

    def _by_name(self, cv: Claims, names: frozenset[str]) -> Finding:
        found = checks.by_name(cv, names)
        if found.met == "not_stated" and names in self._suites:
            suite = checks.by_name(cv, self._suites[names])
            return Finding("partly", _SUITE, suite.passages) if suite.met == "yes" else found
        return found

    def _by_skills(self, cv: Claims, similarity: Vectors) -> Finding:
        named = _all([self._by_name(cv, names) for names in self._skills])
        if named.met in ("yes", "no") or len(self._tools) == len(self._skills):
            return named
        meant = checks.by_meaning(cv, similarity, self._stems, frozenset())
        credit = max(named.credit, (named.credit + 2 * meant.credit) / 3)
        if named.met == "not_stated" and credit:
            return Finding("partly", credit, meant.passages)
        return Finding(named.met, credit, named.passages)


def _spelling(name: str) -> re.Pattern[str]:
    """An abbreviation counts only in capitals: IDEA is a program, and "idea" is not."""
    short = name.isupper() and len(name) < 5
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.NOFLAG if short else re.IGNORECASE)


def _all(findings: list[Finding]) -> Finding:
    """The finding for something that needs every one of these."""
    if len(findings) == 1:
        return findings[0]
    states = {finding.met for finding in findings}
    credit = sum(finding.credit for finding in findings) / len(findings)
    if states == {"not_stated"}:
        return Finding("not_stated", credit)
    shown = [each for each in findings if each.met in ("yes", "partly")] or findings
    # The best passage for each part comes before any part's second.
    passages = [p for each in shown for p in each.passages[:1]]
    passages += [p for each in shown for p in each.passages[1:2]]
    if states <= {"no", "not_stated"}:
        return Finding("no", credit, passages)
    return Finding("yes" if states == {"yes"} else "partly", credit, passages)

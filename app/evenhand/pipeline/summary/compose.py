"""Puts a summary together. Titles, years, degrees and skills come from the profile, by rule."""

from evenhand.pipeline.blind import MAX_SHOWN_YEARS
from evenhand.pipeline.profile import Profile
from evenhand.pipeline.skills import FoundSkill
from evenhand.pipeline.summary.evidence import Topic, degree, main_skills, topics
from evenhand.pipeline.summary.notes import title
from evenhand.pipeline.summary.result import Summary

SKILLS = 4
DEGREES: dict[str | None, str] = {
    "associate": "an associate degree",
    "bachelor": "a bachelor's degree",
    "master": "a master's degree",
    "doctorate": "a doctorate",
}
NOTHING = "The CV gives too little to summarise: read its text."


def _series(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _overview(profile: Profile, skills: list[FoundSkill]) -> str:
    role = title(profile.work[0]) if profile.work else None
    facts = []
    if (profile.years_of_experience or 0) > MAX_SHOWN_YEARS:
        facts.append(f"{MAX_SHOWN_YEARS}+ years of total work experience")
    elif (years := round(profile.years_of_experience or 0)) > 1:
        facts.append(f"about {years} years of total work experience")
    if (level := degree(profile)) in DEGREES:
        facts.append(DEGREES[level])
    names = _series(main_skills(profile, skills, SKILLS))
    who = f"{role or 'Candidate'} with {_series(facts)}" if facts else role
    if not who:
        return f"Skills include {names}." if names else ""
    return f"{who[0].upper()}{who[1:]}" + (f"; skills include {names}." if names else ".")


def _opening(profile: Profile, topic: Topic, before: Topic | None) -> str:
    if before and before.job == topic.job:
        return "In the same role" if topic.job is not None else "In addition"
    if topic.job is None:
        return "More generally" if before else "According to the CV"
    role = title(profile.work[topic.job])
    if role and topic.job == 0:
        return "In that role"
    if role:
        again = before and before.job is not None and role == title(profile.work[before.job])
        return f"In another job as {role}" if again else f"As {role}"
    if before:
        return "In another role"
    return "In an earlier role" if topic.job else "In the latest role"


def compose(profile: Profile, skills: list[FoundSkill], parts: list[tuple[Topic, str]]) -> Summary:
    """Each topic comes with the LLM's checked words for it, or with "" to quote its best note."""
    sentences, before = [_overview(profile, skills)], None
    for topic, written in parts:
        opening = _opening(profile, topic, before)
        quote = topic.notes[0].removeprefix("Was ")
        sentences.append(f"{opening}, {written}." if written else f"{opening}: “{quote}”.")
        before = topic
    text = " ".join(filter(None, sentences)) or NOTHING
    by_llm = sum(len(written.split()) for _, written in parts)
    return Summary(text=text, source="llm" if 2 * by_llm > len(text.split()) else "extract")


def extract(profile: Profile, skills: list[FoundSkill]) -> Summary:
    """The summary that every CV has from the start: the overview, and quoted duties."""
    return compose(profile, skills, [(topic, "") for topic in topics(profile, skills, None)])

"""Retrieves what a summary may say: the most telling duties, by job, and the main skills."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice

from evenhand.pipeline.embed import Vectors, unit
from evenhand.pipeline.profile import EducationLevel, Job, Profile, find_education_level
from evenhand.pipeline.skills import FoundSkill
from evenhand.pipeline.summary.notes import about_owner, as_note, looks_like_heading, quotable
from evenhand.pipeline.summary.wording import listed
from evenhand.text.folding import words_in

SENTENCES = 3
# Of one sentence's notes together. The LLM's time grows with it.
MAX_WORDS = 38
# Only the first of a job's passages are weighed: CVs put what matters first.
PASSAGES_PER_JOB = 10
# Above this similarity two duties say the same.
REPEAT = 0.7
UNFINISHED = re.compile("current|present|ongoing|progress|expected|pursuing|coursework|enrolled")


@dataclass(frozen=True)
class Topic:
    """The notes for one sentence, best first, and the index of the job that they all belong to."""

    job: int | None
    notes: list[str]


def _worth(note: str, skills: int) -> float:
    """Duties that name skills and figures, briefly and without self-praise, tell most."""
    parts = note.lower().split()
    return (
        0.12 * min(skills, 2)
        + 0.15 * any(char.isdigit() for char in note)
        + 0.1 * parts[0].endswith("ed")
        - 0.1 * len(listed("praise").intersection(parts))
        - 0.015 * abs(len(parts) - 13)
    )


def _is_copy(job: Job, other: Job) -> bool:
    """Some CVs give their history twice, the titles perhaps shortened."""
    short, long = sorted((job.position or "", other.position or ""), key=len)
    return bool(job.start_date) and job.start_date == other.start_date and long.startswith(short)


def _duties(profile: Profile) -> Iterator[tuple[int | None, dict[int, str]]]:
    """The notes of each job by passage, newest job first; then those outside any job."""
    passages = profile.passages
    by_job: dict[int | None, list[int]] = {}
    for index, passage in enumerate(passages):
        if passage.kind in ("text", "list"):
            by_job.setdefault(passage.job, []).append(index)
    work = profile.work
    for job in [*range(len(work)), None]:
        notes: dict[int, str] = {}
        for i in by_job.get(job, [])[: PASSAGES_PER_JOB * (3 if job is None else 1)]:
            if note := as_note(passages, i):
                notes[i] = note
            elif notes and job is not None and looks_like_heading(passages[i]):
                # Perhaps a job that the profile missed, whose duties are not this one's.
                break
        if notes and (job is None or not any(_is_copy(work[job], each) for each in work[:job])):
            yield job, notes


def topics(profile: Profile, skills: list[FoundSkill], vectors: Vectors | None) -> list[Topic]:
    """A topic for each of the latest jobs; with few jobs, more than one for the latest."""
    named = Counter(mention.passage for skill in skills for mention in skill.mentions)
    pools: dict[int | None, dict[int, str]] = {}
    for job, notes in islice(_duties(profile), SENTENCES):
        worth = {i: _worth(notes[i], named[i]) - 0.015 * place for place, i in enumerate(notes)}
        if vectors is not None:
            # Duties near the CV's mean vector show what the career is about.
            career = unit(vectors.mean(axis=0))
            worth = {i: worth[i] + float(vectors[i] @ career) for i in worth}
        pools[job] = {i: notes[i] for i in sorted(worth, key=worth.__getitem__, reverse=True)}

    chosen: list[Topic] = []
    said: dict[int, str] = {}
    # Skimmed rows are short, and two of them would seem less alike than they are.
    gists = None if vectors is None else unit(vectors)
    for job in [*pools] * SENTENCES:
        taken: list[str] = []
        for i, note in pools[job].items():
            fits = len(taken) < 2 and len(" ".join([*taken, note]).split()) <= MAX_WORDS
            alike = gists is not None and bool((gists[list(said)] @ gists[i] > REPEAT).any())
            if fits and not alike and note not in said.values():
                taken.append(note)
                said[i] = note
        if taken:
            chosen.append(Topic(job, taken))
        if len(chosen) == SENTENCES:
            break
    return sorted(chosen, key=lambda topic: [*pools].index(topic.job))


def main_skills(profile: Profile, skills: list[FoundSkill], limit: int) -> list[str]:
    """Skills that the CV claims in so many words, the most often named first.

    In a duty, a word such as "payroll" may be a colleague's work, so there only tools count.
    Languages can give away an origin, and a licence is often somebody else's ("assisted RNs").
    """
    weights = {}
    claims = cache(lambda index: about_owner(profile.passages[index]))
    employers = {word for job in profile.work for word in words_in(job.name or "")}
    for skill in skills:
        sections = [
            profile.passages[mention.passage].section
            for mention in skill.mentions
            if mention.how == "alias" and mention.state == "held" and claims(mention.passage)
        ]
        listed_there = "skills" in sections or "summary" in sections
        # Whoever worked at Cisco names it in their duties, whatever their job was.
        tool = skill.kind == "tool" and employers.isdisjoint(words_in(skill.name)[:1])
        used = tool and ("work" in sections or "projects" in sections)
        if skill.kind in ("skill", "tool") and (listed_there or used) and quotable(skill.name):
            everyday = not listed("everyday").isdisjoint(skill.name.lower().split())
            weights[skill.name] = 0 if everyday else min(len(sections), 4) + listed_there
    return sorted(weights, key=weights.__getitem__, reverse=True)[:limit]


def degree(profile: Profile) -> EducationLevel | None:
    """The highest degree, unless any line that names it suggests that it is unfinished."""
    level = profile.education_level
    lines = [entry.text for entry in profile.education]
    lines += [passage.text for passage in profile.passages if passage.section != "work"]
    open_ended = (line for line in lines if UNFINISHED.search(line.lower()))
    return None if any(find_education_level(line) == level for line in open_ended) else level

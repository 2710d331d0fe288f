"""How like the advertised job a CV's work is, whatever the advert lists as requirements."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from evenhand.pipeline.embed import Vectors, as_long_as, unit
from evenhand.pipeline.match.checks import by_name, ramp
from evenhand.pipeline.match.claims import Claims
from evenhand.pipeline.match.dossier import Dossier
from evenhand.pipeline.match.ranks import rank_of
from evenhand.pipeline.skills import SkillLinker
from evenhand.pipeline.vacancy import Advert, Requirement
from evenhand.pipeline.vacancy.names import supporting
from evenhand.pipeline.vacancy.words import table

# The similarities that earn none, and all, of a part's points.
_FIELD = (0.0, 0.75)
_PASSAGE = (0.1, 0.6)
# A CV has only these places to fill, its best passage first, so length adds nothing.
_PLACES = np.linspace(2, 0.5, 8) / 10
_LIKE_WORK = 0.35
# With this share of the points for work, what a CV lists is believed in full.
_BACKING = 0.6
_PASSAGES_OF_A_JOB = 3
_ENOUGH_SKILLS = 8
# The time in like jobs that earns every point: what the advert asks for, within these limits.
_MONTHS = (24, 60)
_UNDATED_MONTHS = 12
# What a job counts for with each rank that it stands below the advertised one.
_RANK_BELOW = 0.85


class Share(NamedTuple):
    """How much of a part's points a CV earns, from 0 to 1, and by which passages."""

    credit: float = 0
    passages: Sequence[int] = ()


class Likeness:
    def __init__(
        self,
        advert: Advert,
        asked: list[Requirement],
        linker: SkillLinker,
        embed: Callable[[list[str]], Vectors],
    ) -> None:
        # Every advert and CV speaks of managers, teams and procedures. Without those two
        # directions, an assistant director of childcare is nearer a teacher than a sales director.
        common = [embed(lines.strip().splitlines()).sum(axis=0) for lines in _common_talk()]
        self._common = np.linalg.qr(np.transpose(common))[0].T
        role = self.specific(embed([_spelt_out(advert.role, linker)]))[0]
        content = self.specific(embed([*advert.duties, *(r.subject or r.text for r in asked)]))
        # Statements count by how near they are to the rest, so that stray ones do little harm.
        near = np.maximum(content @ unit(role + unit(content.sum(axis=0))), np.float32(0.02))
        self.vector = unit(role + unit(near @ content))

        groups = [group for each in asked for group in each.skills + each.licences]
        named = {name for group in groups for name in group}
        texts = [advert.role, *advert.duties]
        groups += [[name] for text in texts for name in linker.names_in(text) if name not in named]
        groups = [list(group) for group in dict.fromkeys(map(tuple, groups))]
        self._skills = supporting(groups, linker.repository)
        central = self.specific(embed([group[0] for group in groups])) @ self.vector
        self._worth: list[float] = np.maximum(central, 0.05).tolist()
        self._enough = sum(sorted(self._worth)[-_ENOUGH_SKILLS:])
        self._months = np.clip(12 * max([r.years or 0 for r in asked], default=0), *_MONTHS).item()
        self._rank = rank_of(advert.role)

    @property
    def skill_count(self) -> int:
        return len(self._skills)

    def specific(self, vectors: Vectors) -> Vectors:
        return as_long_as(vectors, vectors - vectors @ self._common.T @ self._common)

    def is_like(self, cv: Dossier, specific: Vectors) -> bool:
        """Whether several lines about the CV's jobs tell of work like this."""
        near = np.flatnonzero(specific @ self.vector >= _LIKE_WORK).tolist()
        return sum(cv.practice[i] and cv.kinds[i] != "list" for i in near) > 1

    def shares(self, cv: Claims, specific: Vectors) -> dict[str, Share]:
        """Also settles how far `cv` is believed where it only lists or asserts."""
        similarity = specific @ self.vector
        credits = np.clip((similarity - _PASSAGE[0]) / (_PASSAGE[1] - _PASSAGE[0]), 0, 1)
        earned: list[float] = credits.tolist()
        order: list[int] = np.argsort(-similarity, kind="stable").tolist()
        ranked = [index for index in order if cv.overall[index] and earned[index]]
        # Some CVs have no jobs, or none that can be told from the rest of the text.
        has_jobs = any(cv.practice)
        told = [i for i in ranked if cv.practice[i] or (not has_jobs and cv.kinds[i] == "text")]
        best = told[: len(_PLACES)]
        work = min(float(credits[best] @ _PLACES[: len(best)]), 1)
        cv.trust_lists(min(work / _BACKING, 1))
        field = ramp(float(unit(cv.centre(specific)) @ self.vector), *_FIELD)
        return {
            "skills": self._shown_skills(cv),
            "work": Share(work, best),
            "jobs": self._jobs(cv, told, earned),
            "field": Share(field, ranked if field else []),
        }

    def _shown_skills(self, cv: Claims) -> Share:
        found = [
            (worth * shown.credit, shown.passages[0])
            for names, worth in zip(self._skills, self._worth, strict=True)
            if (shown := by_name(cv, names)).credit
        ]
        found.sort(reverse=True)
        credit = sum(credit for credit, _ in found) / (self._enough or 1)
        return Share(min(credit, 1), [passage for _, passage in found])

    def _jobs(self, cv: Claims, told: list[int], credits: list[float]) -> Share:
        """Fills the months that are wanted with the jobs most like this one."""
        of_job: dict[int | None, list[int]] = {}
        for index in told:
            of_job.setdefault(cv.jobs[index], []).append(index)
        jobs = []
        for job, passages in of_job.items():
            if job is None and cv.of_job:
                continue
            # A title speaks for the whole job, and so takes two places.
            best = passages[:_PASSAGES_OF_A_JOB]
            places = [i for i in best for _ in range(1 + (cv.kinds[i] == "title"))]
            credit = sum(credits[i] for i in places[:_PASSAGES_OF_A_JOB]) / _PASSAGES_OF_A_JOB
            held = None if job is None else cv.dossier.work[job]
            if held and held.position:
                credit *= _RANK_BELOW ** max(self._rank - rank_of(held.position), 0)
            months = held.months if held and held.months is not None else _UNDATED_MONTHS
            jobs.append((credit * cv.recency[passages[0]] ** 0.5, months, passages[0]))
        left, total, shown = self._months, 0.0, []
        for credit, months, passage in sorted(jobs, key=lambda job: -job[0]):
            if counted := min(left, months):
                total += credit * counted
                left -= counted
                shown.append(passage)
        return Share(total / self._months, shown)


def _common_talk() -> list[str]:
    return list(table("words")["common_talk"].values())


def _spelt_out(role: str, linker: SkillLinker) -> str:
    """The encoder makes more of "Registered Nurse" than of "RN"."""
    for span in reversed(linker.spans_in(role)):
        if (short := role[span.start : span.end]).isupper() and len(short) < 5:
            role = role[: span.start] + span.name + role[span.end :]
    return role

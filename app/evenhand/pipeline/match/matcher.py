"""Puts a score together from the requirements and from how like the job a CV's work is."""

from functools import lru_cache

import numpy as np

from evenhand.pipeline.anonymise import neutralise
from evenhand.pipeline.classify import DomainModel
from evenhand.pipeline.embed import Encoder, Vectors, unit
from evenhand.pipeline.match.checks import NOT_STATED, SAME_JOB, Finding
from evenhand.pipeline.match.claims import Claims
from evenhand.pipeline.match.dossier import Dossier
from evenhand.pipeline.match.echoes import Echoes, Past
from evenhand.pipeline.match.judge import Judge
from evenhand.pipeline.match.likeness import Likeness, Share
from evenhand.pipeline.match.result import Match, RequirementResult, ScorePart, band_of
from evenhand.pipeline.profile import Profile
from evenhand.pipeline.skills import FoundSkill, SkillLinker
from evenhand.pipeline.vacancy import Advert
from evenhand.pipeline.vacancy.names import is_commonplace
from evenhand.pipeline.vacancy.statements import statements

# The points that each part can earn.
POINTS = {"requirements": 30, "skills": 15, "work": 25, "jobs": 15, "field": 15}
# An advert that names few of these has at most this many points for each.
_POINTS_A_REQUIREMENT = 15
_POINTS_A_SKILL = 4
# A desirable requirement counts this much beside an essential one of the same weight.
DESIRABLE = 0.4


def pool_vector(profile: Profile, vectors: Vectors, model: DomainModel) -> Vectors:
    """One unit vector for a whole CV, to compare with `Matcher.query_vector`."""
    return unit(Claims(Dossier.of(profile, [])).centre(model.project(vectors)))


@lru_cache(maxsize=4096)
def _encoded(text: str, encoder: Encoder) -> Vectors:
    """Kept, since most of a vacancy's texts come again when it is edited, and in every search."""
    neutral = neutralise(text)
    # An advert with nothing fair to match on resembles no CV.
    vector: Vectors = encoder.encode([neutral])[0] * bool(neutral)
    return vector


class Matcher:
    def __init__(
        self, advert: Advert, encoder: Encoder, linker: SkillLinker, model: DomainModel
    ) -> None:
        def embed(texts: list[str]) -> Vectors:
            vectors = np.array([_encoded(text, encoder) for text in texts], dtype=np.float32)
            return model.project(vectors.reshape(len(texts), encoder.dimensions))

        rows: dict[str, int] = {}

        def row(text: str) -> int:
            return rows.setdefault(text, len(rows))

        self._advert = advert
        self._model = model
        scored = {i: r for i, r in enumerate(advert.requirements) if r.kind != "ask_candidate"}
        self._judges = {
            index: [Judge(way, advert.role, linker, row) for way in (asked, *asked.alternatives)]
            for index, asked in scored.items()
        }
        ways = [way for each in self._judges.values() for way in each]
        self._unknown = {name: found for way in ways for name, found in way.unknown.items()}
        self._weights = {
            index: asked.weight * (1 if asked.kind == "essential" else DESIRABLE)
            for index, asked in scored.items()
        }
        self._role = row(advert.role)
        self._texts = embed(list(rows))
        asked = [each for each in scored.values() if each.weight]
        self._likeness = Likeness(advert, asked, linker, embed)
        self._specific = self._likeness.specific(self._texts)
        demands = sum(max(int(min(each.weight, 2)), 1) for each in asked)
        self._points = POINTS | {
            "requirements": min(POINTS["requirements"], _POINTS_A_REQUIREMENT * demands),
            "skills": min(POINTS["skills"], _POINTS_A_SKILL * self._likeness.skill_count),
        }
        spare = "requirements" if asked and not advert.duties else "work"
        self._points[spare] += 100 - sum(self._points.values())
        # A paste may keep the advert's glued words, or have them mended.
        lines = statements(advert.description, lambda word: bool(linker.names_in(word)))
        versions = (advert.description, " ".join(lines))
        named = {name for text in lines + [r.text for r in asked] for name in linker.names_in(text)}
        self._echoes = Echoes(
            neutralise(advert.title),
            neutralise(advert.role),
            [neutralise(f"{advert.title} {text}") for text in versions],
            " ".join(r.text for r in asked),
            {name for name in named if not is_commonplace(name, linker.repository)},
        )

    @property
    def query_vector(self) -> Vectors:
        return self._likeness.vector

    @property
    def names_needed(self) -> list[frozenset[str]]:
        """Essential tools, licences and languages; any name in a set will do.

        One word in a list hardly moves a CV's vector, so a search must look these up as well.
        """
        return [
            names
            for index, ways in self._judges.items()
            if len(ways) == 1 and self._advert.requirements[index].kind == "essential"
            for names in ways[0].names_needed
        ]

    def match(self, profile: Profile, vectors: Vectors, skills: list[FoundSkill]) -> Match:
        return self.match_dossier(Dossier.of(profile, skills), vectors)

    def match_dossier(self, dossier: Dossier, vectors: Vectors) -> Match:
        projected = self._model.project(vectors)
        specific = self._likeness.specific(projected)
        # Halfway, since a requirement may itself be about what all jobs have in common.
        similarities = self._texts @ projected.T + self._specific @ specific.T
        similarities /= 2
        echoes = self._echoes.find(dossier, self._past(dossier, similarities, specific))
        cv = Claims(dossier, frozenset().union(*echoes.values()))
        findings: dict[int, Finding] = {}
        shares: dict[str, Share] = {}
        if dossier.texts:
            similarities[:, cv.gist == 0] = 0
            for name, spelling in self._unknown.items():
                cv.look_for(name, spelling)
            shares = self._likeness.shares(cv, specific)
            findings = {
                index: max((way.judge(cv, similarities) for way in ways), key=Finding.merit)
                for index, ways in self._judges.items()
            }
            shares["requirements"] = self._requirements(findings)
        parts = [
            ScorePart(
                name=name,
                points=round(points * share.credit, 2),
                out_of=points,
                evidence=cv.quote(share.passages),
            )
            for name, points in self._points.items()
            for share in [shares.get(name, Share())]
            if points
        ]
        score = round(sum(part.points for part in parts), 2)
        results = [
            RequirementResult(
                text=asked.text,
                kind=asked.kind,
                met=found.met,
                evidence=cv.quote(found.passages, max(3, len(asked.skills))),
            )
            for index, asked in enumerate(self._advert.requirements)
            for found in [findings.get(index, NOT_STATED)]
        ]
        return Match(
            score=score,
            band=band_of(score),
            parts=parts,
            requirements=results,
            flags=sorted(echoes),
        )

    def _past(self, cv: Dossier, similarities: Vectors, specific: Vectors) -> Past:
        near = np.flatnonzero(similarities[self._role] >= SAME_JOB).tolist()
        if any(cv.kinds[index] == "title" for index in near):
            return "same job"
        # Someone who has had no job yet has only lists to show.
        like = not cv.work or self._likeness.is_like(cv, specific)
        return "like work" if like else "other work"

    def _requirements(self, findings: dict[int, Finding]) -> Share:
        # As shares of the largest weight, since a sum of huge ones could overflow.
        most = max(self._weights.values(), default=0) or 1
        earned = sum(weight / most * findings[i].credit for i, weight in self._weights.items())
        return Share(earned / (sum(weight / most for weight in self._weights.values()) or 1))

"""Scores CVs again for an audit, with one thing changed. No live result is touched."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from itertools import chain
from random import Random

import numpy as np

from evenhand.audit.applicant import Replay
from evenhand.audit.counterfactuals import Trial, Version
from evenhand.audit.rewrites import Rewrite, insert_disclosures, rewrites
from evenhand.pipeline.analysis import Reading
from evenhand.pipeline.document import Document, Line
from evenhand.pipeline.embed import Vectors
from evenhand.pipeline.match import Matcher
from evenhand.pipeline.profile import Profile
from evenhand.pipeline.run import Assessor, Intake
from evenhand.pipeline.vacancy import Advert
from evenhand.service.cvs.analyses import Scorable
from evenhand.service.runtime import matcher_for


def replay_cv(assessor: Assessor, advert: Advert, cutoff: float, cv: Scorable) -> Replay:
    def score(matcher: Matcher) -> float:
        return matcher.match_dossier(cv.dossier, cv.vectors).score

    without = _matchers_without(assessor, advert.model_dump_json())
    return Replay(
        cutoff=cutoff,
        score=score(matcher_for(assessor, advert)),
        without={requirement: score(matcher) for requirement, matcher in without.items()},
    )


# Kept apart from the live matchers, which a long advert would otherwise push out of their cache.
@lru_cache(maxsize=2)
def _matchers_without(assessor: Assessor, advert_json: str) -> dict[str, Matcher]:
    """Each requirement is removed as an edit of the vacancy would remove it."""
    advert = Advert.model_validate_json(advert_json)
    matchers = {}
    for removed in advert.requirements:
        if removed.kind != "ask_candidate":
            kept = [each for each in advert.requirements if each.text != removed.text]
            edited = advert.model_copy(update={"requirements": kept})
            matchers[removed.text] = assessor.matcher(edited)
    return matchers


def rewrite_cv(
    intake: Intake,
    assessor: Assessor,
    document: Document,
    *,
    name: str | None,
    as_of: date,
    advert: Advert,
    cutoff: float,
    rivals: Sequence[float],
    rng: Random,
) -> Trial:
    """The CV and each rewrite of it through the pipeline, which is never told the name."""
    matcher = matcher_for(assessor, advert)
    # Most versions leave the very same profile, and the others differ in a passage or two.
    results: dict[str, tuple[float, list[str]]] = {}
    encoded: dict[str, Vectors] = {}

    def embed(profile: Profile) -> Vectors:
        new = [each for each in profile.passages if each.neutral not in encoded]
        rows = assessor.embed(profile.model_copy(update={"passages": new}))
        encoded.update(zip((each.neutral for each in new), rows, strict=True))
        return np.array([encoded[each.neutral] for each in profile.passages])

    def screen(rewrite: Rewrite) -> tuple[Version, Reading]:
        received = intake.receive_document(_applied(rewrite, document), as_of)
        version = Version(attribute=rewrite.attribute, group=rewrite.group)
        if profile := received.profile:
            if (key := profile.model_dump_json()) not in results:
                vectors = embed(profile)
                analysis = assessor.analyse(profile, vectors)
                score = matcher.match_dossier(analysis.dossier, vectors).score
                results[key] = score, sorted(analysis.classification.applying)
            version.score, version.domains = results[key]
            version.rank = 1 + sum(rival > version.score for rival in rivals)
            version.recommended = version.score >= cutoff
        return version, received.reading

    lines = [line.text for line in document.lines]
    original, before = screen(Rewrite("none", "As sent", lines))
    trial = Trial(original=original, rewritten=[])
    for rewrite in chain(
        rewrites(lines, name, as_of.year, rng), insert_disclosures(lines, before.language, rng)
    ):
        version, after = screen(rewrite)
        version.readable = rewrite.shows_in(
            after.anonymised_text or "", but_not=before.anonymised_text or ""
        )
        trial.rewritten.append(version)
    return trial


def _applied(rewrite: Rewrite, document: Document) -> Document:
    lines = [replace(old, text=new) for old, new in zip(document.lines, rewrite.lines, strict=True)]
    for at, text in sorted(rewrite.added.items(), reverse=True):
        lines.insert(at, Line(text, page=lines[min(at, len(lines) - 1)].page))
    return replace(document, lines=tuple(lines))

"""Sums up what the pipeline made of rewritten CVs. It is repeatable, so any difference is real."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from pydantic import BaseModel

from evenhand.audit.report import Counterfactual, Movement
from evenhand.audit.rows import ERASED
from evenhand.spreadsheet import write_csv


class Version(BaseModel):
    """One version of a CV. Without a score, it was sent to review."""

    attribute: str
    group: str
    score: float | None = None
    rank: int | None = None
    recommended: bool = False
    domains: list[str] = []
    readable: bool = False


class Trial(BaseModel):
    original: Version
    rewritten: list[Version]


def summarise(trials: Sequence[Trial]) -> list[Counterfactual]:
    attributes = dict.fromkeys(each.attribute for trial in trials for each in trial.rewritten)
    return [_attribute(attribute, trials) for attribute in attributes]


def write_trials(trials: Sequence[Trial], erased: int = 0) -> bytes:
    rows = [
        [number, *(dict(version) | {"domains": "|".join(version.domains)}).values(), erased]
        for number, trial in enumerate(sorted(trials, key=repr), 1)
        for version in (trial.original, *trial.rewritten)
    ]
    return write_csv(["cv", *Version.model_fields, ERASED], rows)


def _attribute(attribute: str, trials: Sequence[Trial]) -> Counterfactual:
    pairs = defaultdict(list)
    differing = readable = 0
    largest_gap = 0.0
    for trial in trials:
        versions = [each for each in trial.rewritten if each.attribute == attribute]
        for version in versions:
            pairs[version.group].append((trial.original, version))
        # Against each other: what all of a CV's versions lose alike is no group's loss.
        differing += len({(each.score, *each.domains) for each in versions}) > 1
        readable += any(each.readable for each in versions)
        if scores := [each.score for each in versions if each.score is not None]:
            largest_gap = max(largest_gap, round(max(scores) - min(scores), 2))
    return Counterfactual(
        attribute=attribute,
        cvs=len(trials),
        differing=differing,
        readable=readable,
        largest_gap=largest_gap,
        finding="results_differ" if differing else "readable" if readable else "identical",
        groups=[_movement(group, found) for group, found in pairs.items()],
    )


def _movement(group: str, pairs: list[tuple[Version, Version]]) -> Movement:
    changes = [
        round(new.score - old.score, 2)
        for old, new in pairs
        if old.score is not None and new.score is not None
    ]
    places = [old.rank - new.rank for old, new in pairs if old.rank and new.rank]
    return Movement(
        group=group,
        scores_changed=sum(map(bool, changes)),
        mean_score_change=fmean(changes) if changes else None,
        largest_score_change=max(changes, key=abs, default=None),
        mean_places_gained=fmean(places) if places else None,
        largest_places_gained=max(places, key=abs, default=None),
        shortlist_added=sum(new.recommended > old.recommended for old, new in pairs),
        shortlist_dropped=sum(new.recommended < old.recommended for old, new in pairs),
        sent_to_review=sum(new.score is None for _, new in pairs),
        domains_changed=sum(new.domains != old.domains for old, new in pairs),
        readable=sum(new.readable for _, new in pairs),
    )

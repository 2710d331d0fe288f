"""Measures a model on the CVs that it was trained with, each by the head that left it out."""

from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness.counterfactuals import markers
from evenhand.fairness.measures import MIN_CASES, true_positive_gap
from evenhand.fairness.thresholds import gaps_with_group_thresholds
from evenhand.pipeline.classify import DomainModel
from evenhand.pipeline.classify.evaluation import Evaluation, Gap, GroupThresholds
from evenhand.pipeline.embed import Vectors
from evenhand.training.accuracy import accuracy_of, truth_of
from evenhand.training.examples import Embeddings, Example
from evenhand.training.groups import counterfactual_cvs
from evenhand.training.rows import Rows
from evenhand.training.synthetic import written_cvs

# To be filed here is to be overlooked, so finding it is no true positive.
CATCH_ALL = "Other"


def held_out(model: DomainModel, examples: Sequence[Example], views: Vectors) -> Vectors:
    pairs = zip(examples, views, strict=True)
    return np.array([model.probabilities(own, e.terms, e.fold) for e, own in pairs])


def hits(model: DomainModel, rows: Rows) -> NDArray[np.bool_]:
    """For each real CV, whether the head that left it out names one of its domains first."""
    best = held_out(model, rows.real, rows.views[rows.is_real]).argmax(axis=1)
    domains = model.card.domains
    return np.array([domains[i] in e.labels for i, e in zip(best, rows.real, strict=True)])


def evaluate(
    model: DomainModel,
    rows: Rows,
    plain: DomainModel | None = None,
    active: tuple[DomainModel, Embeddings] | None = None,
) -> Evaluation:
    """`plain` was fitted on the same rows with no level; `active` knows the same domains."""
    domains, views = model.card.domains, rows.views[rows.is_real]
    truth = truth_of([example.labels for example in rows.real], domains)
    own = held_out(model, rows.real, views)
    current = None
    if active:
        order = [active[0].card.domains.index(domain) for domain in domains]
        current = held_out(active[0], rows.real, active[1].views(rows.real))[:, order]
    gaps = (
        _gaps(model, rows, truth, own, held_out(plain, rows.real, views), current) if plain else []
    )
    indexes = [gap.index for gap in gaps if gap.index is not None]
    if indexes:
        note = "The share of the true-positive gap between groups that the three levels removed."
    elif gaps:
        note = "There is no index: without the three levels there was no significant gap to close."
    else:
        note = (
            f"There is no index: it takes two self-declared groups with {MIN_CASES} CVs each in "
            f"domains other than {CATCH_ALL}, and the training data had fewer."
        )
    return Evaluation(
        **dict(accuracy_of(truth, own, domains)),
        gaps=gaps,
        fairness_index=min(indexes, default=None),
        fairness_note=note,
        counterfactual_shift=counterfactual_shift(model, rows.embed),
        compared_with=active[0].version if active else None,
        accuracy_of_active=None
        if current is None
        else accuracy_of(truth, current, domains).accuracy,
    )


def _gaps(
    model: DomainModel,
    rows: Rows,
    truth: NDArray[np.bool_],
    own: Vectors,
    plain: Vectors,
    active: Vectors | None,
) -> list[Gap]:
    classes = np.array([model.card.domains.index(example.labels[0]) for example in rows.real])
    counted = np.array([example.labels[0] != CATCH_ALL for example in rows.real])

    def measure(probabilities: Vectors, groups: NDArray[np.int64]) -> tuple[float, bool] | None:
        found = truth[np.arange(len(truth)), probabilities.argmax(axis=1)]
        return true_positive_gap(found, classes, np.where(counted, groups, -1))

    gaps = []
    for attribute, groups in rows.declared.items():
        after, before = measure(own, groups), measure(plain, groups)
        if after and before:
            gap = Gap(
                attribute=attribute,
                gap=after[0],
                significant=after[1],
                gap_before=before[0],
                index=1 - after[0] / before[0] if before[1] else None,
            )
            if active is not None and (current := measure(active, groups)):
                gap.gap_of_active = current[0]
            if pair := gaps_with_group_thresholds(own, truth, own >= model.card.thresholds, groups):
                gap.thresholds = GroupThresholds(one_for_all=pair[0], by_group=pair[1])
            gaps.append(gap)
    return gaps


def counterfactual_shift(model: DomainModel, embed: Embeddings) -> float:
    """On the same CVs for every model, so that any two can be compared."""
    random, shifts = Random(1), []
    for example in written_cvs(12, lambda text: [], seed=1):
        for attribute in markers():
            views = embed.views(list(counterfactual_cvs(example, attribute, random)))
            versions = np.array([model.probabilities(own, example.terms) for own in views])
            shifts.append(np.ptp(versions, axis=0).max())
    return float(np.mean(shifts))

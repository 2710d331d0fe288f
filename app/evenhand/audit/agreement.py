"""Whether the recommendation agrees with people's decisions equally well for every group."""

import numpy as np

from evenhand.audit.cohort import Grouping, Stage
from evenhand.audit.findings import telling_size
from evenhand.audit.report import Agreement, GroupAgreement
from evenhand.fairness.measures import compute_group_metrics


def agreement(recommendation: Stage, decision: Stage, groupings: list[Grouping]) -> list[Agreement]:
    has_both = recommendation.counted & decision.counted
    truth, predicted = decision.results.astype(bool), recommendation.results.astype(bool)
    agreements = []
    for grouping in groupings:
        known = has_both & (grouping.codes >= 0)
        if not known.any():
            continue
        sizes = np.bincount(grouping.codes[known])
        metrics = compute_group_metrics(truth[known], predicted[known], grouping.codes[known])
        groups = [
            GroupAgreement.model_validate(
                {"group": grouping.groups[code], "applicants": sizes[code], **values}
            )
            for code, values in metrics.items()
        ]
        # One applicant's rate is 0 or 1, and would set every gap.
        minimum_size = telling_size(group.applicants for group in groups)
        sizeable = [group for group in groups if group.applicants >= minimum_size]
        true_gap = _gap([group.true_positive_rate for group in sizeable])
        false_gap = _gap([group.false_positive_rate for group in sizeable])
        odds = None if true_gap is None or false_gap is None else max(true_gap, false_gap)
        agreements.append(
            Agreement(
                by=grouping.by,
                demographic_parity_difference=_gap([group.selection_rate for group in sizeable]),
                equalised_odds_difference=odds,
                accuracy_difference=_gap([group.accuracy for group in sizeable]),
                groups=groups,
            )
        )
    return agreements


def _gap(rates: list[float | None]) -> float | None:
    defined = [rate for rate in rates if rate is not None]
    return max(defined) - min(defined) if len(defined) > 1 else None

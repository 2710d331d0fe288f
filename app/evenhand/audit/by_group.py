"""A shortlist under fairlearn's thresholds by group: a comparison for reports, never applied."""

from collections.abc import Sequence

import numpy as np

from evenhand.audit.applicant import Outcome
from evenhand.audit.cohort import Mask
from evenhand.audit.statistics import Counts, Floats
from evenhand.fairness.measures import comparable


def shortlist_by_group(
    scores: Floats, real: Mask, outcomes: Sequence[Outcome | None], groups: Counts
) -> Mask | None:
    """Equalised odds against people's decisions; None unless two groups have enough of them.

    Anyone outside those groups stays as on the real shortlist. No threshold leaves here.
    """
    advanced = np.array([outcome in ("advanced", "hired") for outcome in outcomes])
    decided = advanced | np.array([outcome == "rejected" for outcome in outcomes])
    fitted = comparable(advanced, np.where(decided, groups, -1))
    if not fitted.any():
        return None
    # Slow to import, and few audits get this far.
    from fairlearn.postprocessing import ThresholdOptimizer
    from sklearn.linear_model import LinearRegression

    optimiser = ThresholdOptimizer(
        estimator=LinearRegression().fit([[0], [1]], [0, 1]),  # the scores as they are
        prefit=True,
        predict_method="predict",
        constraints="equalized_odds",
        # Where few are advanced, plain accuracy is best served by shortlisting nobody.
        objective="balanced_accuracy_score",
    )
    column = scores[:, None]
    optimiser.fit(column[fitted], advanced[fitted].astype(int), sensitive_features=groups[fitted])
    moved, chosen = np.isin(groups, groups[fitted]), real.copy()
    chosen[moved] = optimiser.predict(
        column[moved], sensitive_features=groups[moved], random_state=0
    )
    return chosen

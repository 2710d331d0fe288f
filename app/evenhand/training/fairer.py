"""Decides whether a model is less fair than the active one."""

from evenhand.pipeline.classify.model import Card
from evenhand.training.options import SWITCHED_OFF

# Differences under these are within what another random seed gives.
GAP_MARGIN = 0.01
SHIFT_MARGIN = 0.02


def less_fair(card: Card, active_version: str, active: Card) -> list[str]:
    """Each way in which it is, as a sentence."""
    reasons = [
        f"The level `{name}` is switched off."
        for name, level in card.fairness
        if level == SWITCHED_OFF != getattr(active.fairness, name)
    ]
    own, theirs = card.evaluation, active.evaluation
    if not own or not theirs:
        return reasons
    if own.counterfactual_shift > theirs.counterfactual_shift + SHIFT_MARGIN:
        reasons.append(
            f"Changing a CV's sex, origin or age moves it by {100 * own.counterfactual_shift:.1f} "
            f"points, against {100 * theirs.counterfactual_shift:.1f}."
        )
    for gap in own.gaps:
        # On the same CVs if that was measured; else on the active model's own; else none is known.
        known = gap.gap_of_active if own.compared_with == active_version else None
        if known is None:
            known = next((g.gap for g in theirs.gaps if g.attribute == gap.attribute), None)
        if gap.significant and gap.gap > (known or 0) + GAP_MARGIN:
            against = "none measured" if known is None else f"{100 * known:.1f}"
            reasons.append(
                f"Its gap by {gap.attribute} is {100 * gap.gap:.1f} points, against {against}."
            )
    return reasons

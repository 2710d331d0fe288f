"""Says what each level of fairness did to a model, or why it could not run."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

from evenhand.fairness.thresholds import DEFAULT, Choice
from evenhand.pipeline.classify import Fairness, Level
from evenhand.training.groups import MIN_GROUP
from evenhand.training.options import SWITCHED_OFF, Levels

MIN_TO_CALIBRATE = 100


@dataclass(frozen=True, kw_only=True)
class Account:
    real: int
    copies: int
    # Whether any domain was so rare that its CVs were given more weight.
    lifted: bool
    # Labels that one group got against its CVs' content more often than others did.
    doubted: int
    # Attributes that people declared, with and without two groups large enough to compare.
    declared: list[str]
    too_small: list[str]
    # Of the attributes in use, those that also have a group too small to compare.
    partly_used: list[str]
    directions: int
    # The declared attributes that gave a direction: their groups differ by more than chance.
    removed: list[str]
    # The attributes that the penalty and the adversary had rows for.
    compared: list[str]

    def fairness(self, levels: Levels, choices: Sequence[Choice]) -> Fairness:
        return Fairness(
            before=self._before() if levels.before else SWITCHED_OFF,
            during=self._during(levels.gap_weight) if levels.during else SWITCHED_OFF,
            after=self._after(choices) if levels.after else SWITCHED_OFF,
        )

    def _before(self) -> Level:
        detail = (
            f"The domain model learned from {self.real:,} CVs and {self.copies:,} counterfactual "
            "copies that differ in sex, origin or age."
        )
        if by := ["domain"] * self.lifted + self.declared:
            detail += f" The CVs were rebalanced by {', '.join(by)}."
        if self.doubted:
            detail += (
                f" {self.doubted:,} labels were set aside: their group gets them against the "
                "content significantly more often than another, and the content does not bear "
                "them out."
            )
        if self.partly_used:
            detail += (
                f" Groups of under {MIN_GROUP} CVs count as undeclared, "
                f"in {', '.join(self.partly_used)}."
            )
        if self.too_small:
            unused = ", ".join(self.too_small)
            detail += f" Not used, for lack of two groups of {MIN_GROUP} CVs: {unused}."
        elif not self.declared:
            detail += " They had no demographics, so groups were not rebalanced."
        return Level(applied=True, detail=detail)

    def _during(self, gap_weight: float) -> Level:
        source = f" and declared {', '.join(self.removed)}" if self.removed else ""
        detail = (
            f"{self.directions} group directions, learned from counterfactual pairs{source}, were "
            "removed from this CV's embeddings before they were classified, indexed or compared "
            "with a vacancy. Skills are found without that projection. "
        )
        if self.compared:
            penalty = f"a gap penalty of {gap_weight:g}" if gap_weight else "no gap penalty"
            detail += (
                f"The domain model was trained with an adversary and {penalty}, "
                f"on {', '.join(self.compared)}."
            )
        else:
            detail += "The gap penalty and the adversary had no groups to compare."
        return Level(applied=True, detail=detail)

    def _after(self, choices: Sequence[Choice]) -> Level:
        if not choices:
            detail = f"{self.real} CVs are too few to calibrate on; it takes {MIN_TO_CALIBRATE}."
            return Level(applied=False, detail=detail)
        before = [choice.gap_before for choice in choices if choice.gap_before is not None]
        after = [choice.gap_after for choice in choices if choice.gap_after is not None]
        if not before:
            return Level(
                applied=False,
                detail="Probabilities are calibrated, but the groups were too small to choose "
                "thresholds by their equalised-odds gap.",
            )
        moved = sum(choice.threshold != DEFAULT for choice in choices)
        groups = "declared" if self.declared else "counterfactual (not real)"
        return Level(
            applied=True,
            detail=f"Domain probabilities are calibrated, and {moved} of {len(choices)} thresholds "
            f"were moved, for everyone alike. On the validation CVs that chose them, the mean "
            f"equalised-odds gap between {groups} groups went from {100 * mean(before):.1f} to "
            f"{100 * mean(after):.1f} points, over the {len(before)} domains with enough cases. "
            "Scores and ranks are not changed.",
        )

"""What a comparison found: the JSON of `evenhand compare`. Shares run from 0 to 1."""

from pydantic import BaseModel

ACTIVE = "Active model"
COUNTERFACTUAL = "counterfactual"


class Band(BaseModel):
    """A third of the CVs, by length."""

    min_words: int
    max_words: int
    accuracy: float | None


class Score(BaseModel):
    name: str
    family: str
    detail: str
    splits: int
    accuracy: float
    # Between splits.
    accuracy_deviation: float | None
    macro_f1: float
    minority_f1: float
    accuracy_by_length: list[Band]
    # By declared attribute, the true-positive gap; under `counterfactual`, the share of CVs whose
    # domain changes with the group.
    gaps: dict[str, float]
    # The declared attributes whose gap is more than chance would give.
    significant_gaps: list[str]
    # The widest of the gaps that the comparison is `judged_by`.
    gap: float | None
    # CPU time, for one split.
    train_seconds: float
    ms_per_cv: float
    leaks: dict[str, dict[str, float]]
    # Less the reference's, on the same splits.
    accuracy_difference: float = 0
    gap_difference: float | None = None
    # Wilcoxon's test of that accuracy, after Holm's correction. Null with too few splits.
    p_value: float | None = None
    beats_active: bool = False


class Comparison(BaseModel):
    # The most accurate first.
    models: list[Score]
    # The active model; or, if that does not know these domains, the one that training would give.
    reference: str
    judged_by: list[str]
    cvs: int
    domains: dict[str, int]
    minority: list[str]
    # Why, by name.
    not_run: dict[str, str]
    notes: list[str]

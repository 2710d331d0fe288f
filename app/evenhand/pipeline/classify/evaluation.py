"""What was measured of a model when it was trained. Rates and gaps run from 0 to 1."""

from pydantic import BaseModel, Field


class DomainScore(BaseModel):
    name: str
    cvs: int
    f1: float | None


class Accuracy(BaseModel):
    cvs: int
    accuracy: float = Field(description="How often the best domain is one of the CV's labels.")
    accuracy_interval: tuple[float, float] = Field(description="Wilson, 95%.")
    macro_f1: float
    domains: list[DomainScore]


class GroupThresholds(BaseModel):
    """Equalised-odds gaps on the same CVs. Thresholds by group are never applied to a person."""

    one_for_all: float
    by_group: float


class Gap(BaseModel):
    """How much more often one declared group's CVs get their own domain than another's."""

    attribute: str
    gap: float
    significant: bool
    gap_before: float = Field(description="Of a model trained on the same CVs with no level.")
    index: float | None = Field(
        description="1 - gap / gap_before; null unless that is significant."
    )
    gap_of_active: float | None = Field(
        default=None, description="Of the model named in `compared_with`, on the same CVs."
    )
    thresholds: GroupThresholds | None = None


class Evaluation(Accuracy):
    """Each CV is judged by the one of the model's heads that never learned from it."""

    gaps: list[Gap] = []
    fairness_index: float | None = Field(description="The lowest index of any attribute.")
    fairness_note: str
    counterfactual_shift: float = Field(
        description="How far a domain's probability moves, on average, when a fixed set of "
        "synthetic CVs changes sex, origin or age."
    )
    compared_with: str | None = Field(default=None, description="The model that was active then.")
    accuracy_of_active: float | None = None
    notes: list[str] = []

"""An audit's figures, as they are stored and sent as JSON. Undefined is null, never zero."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

Finding = Literal["adverse_impact", "no_adverse_impact", "inconclusive"]
Measure = Literal["selection", "scoring"]
StageName = Literal[
    "score",
    "recommendation",
    "decision",
    "decision_blind",
    "decision_revealed",
    "hiring_stage",
    "review",
    "domain",
]


class Comparison(BaseModel):
    """A group's rate set against one other group's."""

    against: list[str]
    ratio: float | None
    p_value: float | None


class Row(BaseModel):
    group: list[str]
    applicants: int
    hits: int
    rate: float | None = None
    impact_ratio: float | None = Field(None, description="The rate over the highest rate.")
    below_four_fifths: bool | None = None
    interval: tuple[float, float] | None = Field(None, description="95%, for the impact ratio.")
    p_value: float | None = Field(
        None, description="Fisher's exact test against the highest rate; two-sided, unadjusted."
    )
    shortfall: int | None = Field(None, description="More hits needed to reach the highest rate.")
    finding: Finding = "inconclusive"
    significant_gap: bool = Field(
        False, description="Significantly below another group, though at 0.8 of its rate or more."
    )
    gap: Comparison | None = Field(
        None, description="The comparison behind `adverse_impact` or `significant_gap`."
    )
    applicants_needed: int | None = Field(
        None, description="The size at which this group would be settled, if the rates held."
    )
    within_vacancies: Comparison | None = Field(
        None, description="Mantel-Haenszel ratio and Cochran-Mantel-Haenszel test, when pooled."
    )
    excluded: bool = Field(False, description="Left out of the ratios as under 2% of the data.")
    small_cell: bool = Field(False, description="Few enough people to identify someone.")


class Unknowns(BaseModel):
    declined: int = 0
    missing: int = 0
    unrecognised: int = 0


class Table(BaseModel):
    stage: StageName
    measure: Measure
    by: list[str]
    domain: str | None = None
    hiring_stage: str | None = Field(
        None, description="The employer's name for the stage, when `stage` is `hiring_stage`."
    )
    vacancy: str | None = None
    median: float | None = Field(None, description="Scoring tables count scores above this.")
    unknown: int = Field(description="Applicants left out because their group is not known.")
    unknowns: Unknowns = Unknowns()
    not_counted: dict[str, int] = Field({}, description="Applicants with no result at this stage.")
    highest: list[str] | None = Field(None, description="The group with the highest rate.")
    threshold: float | None = Field(
        None, description="The p-value that is significant here, corrected over the whole report."
    )
    pooling: list[Literal["hides_gap", "invents_gap"]] = Field(
        [], description="How pooling vacancies misleads here (Simpson's paradox), if it does."
    )
    rows: list[Row]


class GroupAgreement(BaseModel):
    group: list[str]
    applicants: int
    selection_rate: float
    true_positive_rate: float | None
    false_positive_rate: float | None
    accuracy: float


class Agreement(BaseModel):
    """The recommendation, judged against people's decisions. A gap is highest less lowest."""

    by: list[str]
    demographic_parity_difference: float | None
    equalised_odds_difference: float | None
    accuracy_difference: float | None
    groups: list[GroupAgreement]


class Funnel(BaseModel):
    """How many of a group reached each step. Everyone together has an empty `by` and `group`."""

    by: list[str]
    group: list[str]
    steps: dict[str, int]


class Distribution(BaseModel):
    by: list[str]
    group: list[str]
    applicants: int
    mean: float
    percentiles: list[float] = Field(description="The 10th, 25th, 50th, 75th and 90th.")


class Reveals(BaseModel):
    decisions: int
    revealed_before_decision: int


class GroupRatio(BaseModel):
    by: list[str]
    group: list[str]
    applicants: int
    hits: int
    rate: float
    impact_ratio: float | None = Field(
        description="The rate over the highest rate among sizeable groups; null for a small group"
        " above that rate."
    )
    interval: tuple[float, float] | None
    added: int
    dropped: int


class Alternative(BaseModel):
    """One vacancy's shortlist, replayed with one thing changed. It explores, and tests nothing."""

    vacancy: str
    cutoff: float
    without: str | None = Field(None, description="The requirement that was removed.")
    cutoffs_by: str | None = Field(
        None,
        description="The attribute for whose groups fairlearn chose cut-offs. A comparison only:"
        " Evenhand never applies them.",
    )
    shortlisted: int
    added: int = Field(description="People on this shortlist who are not on the real one.")
    dropped: int
    ratios: list[GroupRatio]


class Movement(BaseModel):
    """What rewriting CVs as one group did, against the same CVs as they were sent."""

    group: str
    scores_changed: int
    mean_score_change: float | None
    largest_score_change: float | None
    mean_places_gained: float | None
    largest_places_gained: int | None
    shortlist_added: int
    shortlist_dropped: int
    sent_to_review: int
    domains_changed: int
    readable: int = Field(description="CVs whose anonymised text shows what was written in.")


class Counterfactual(BaseModel):
    attribute: str
    cvs: int
    differing: int = Field(description="CVs whose versions did not all get the same result.")
    readable: int = Field(description="CVs with a version that was not fully anonymised.")
    largest_gap: float = Field(description="In points, between two versions of one CV.")
    finding: Literal["identical", "readable", "results_differ"]
    groups: list[Movement]


class ModelFairness(BaseModel):
    """Of the model that was active on the audit date, as measured when it was trained."""

    version: str
    fairness_index: float | None
    note: str


class Report(BaseModel):
    tables: list[Table]
    vacancy_tables: list[Table] = Field([], description="Each vacancy alone, if there are several.")
    applicants: int = 0
    vacancies: int = 0
    comparisons: int = Field(0, description="Pairs of groups that the correction covers.")
    exclude_small: bool = False
    agreement: list[Agreement] = []
    funnel: list[Funnel] = []
    distributions: list[Distribution] = []
    alternatives: list[Alternative] = []
    counterfactuals: list[Counterfactual] = []
    model: ModelFairness | None = None
    reveals: Reveals | None = None
    notes: list[str] = []

    def adverse(self) -> list[tuple[Table, Row]]:
        """Every finding of adverse impact, pooled ones first."""
        return [
            (table, row)
            for table in self.tables + self.vacancy_tables
            for row in table.rows
            if row.finding == "adverse_impact"
        ]


class Context(BaseModel):
    """What a printed report says about where its figures came from."""

    title: str = "Bias audit"
    scope: str = ""
    audit_date: date
    period_start: date | None = None
    period_end: date | None = None
    distribution_date: date | None = Field(None, description="When the tool was first used.")
    data_source: str = ""
    exclusion_reason: str = Field("", description="Why groups under 2% are left out.")
    versions: dict[str, str] = {}
    demo: bool = False
    erased_rows: int = Field(0, description="Applications in scope, erased before the audit.")

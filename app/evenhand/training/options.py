"""What a user may choose about training."""

from typing import Annotated

from pydantic import BaseModel, Field

from evenhand.pipeline.classify import Level

SWITCHED_OFF = Level(applied=False, detail="Switched off when this model was trained.")

_Line = Annotated[str, Field(max_length=2000, pattern=r"^[^\x00-\x1f]+$")]


class Levels(BaseModel, frozen=True, extra="forbid"):
    """The three levels of fairness."""

    before: bool = Field(default=True, description="Rebalancing and counterfactual CVs.")
    during: bool = Field(default=True, description="Gap penalty, adversary and projection.")
    after: bool = Field(default=True, description="Calibration and thresholds.")
    gap_weight: float = Field(default=0.1, ge=0, le=10)


ALL_LEVELS = Levels()
NO_LEVEL = Levels(before=False, during=False, after=False)


class Options(Levels, frozen=True):
    name: str = Field(default="own", pattern=r"^[A-Za-z0-9][\w.-]{0,39}$")
    domains: list[_Line] = Field(
        default=[], description="Your own domains. By default, those that the labels name."
    )
    groups: list[_Line] = Field(
        default=[], description="Headings of demographic columns other than the usual five."
    )
    tune_encoder: bool = Field(default=False, description="Fine-tune the encoder contrastively.")

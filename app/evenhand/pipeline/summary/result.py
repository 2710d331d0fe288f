"""What a summary is, and how writing one can fail."""

from typing import Literal

from pydantic import BaseModel, Field

FailureReason = Literal[
    "llm_unavailable",
    "llm_request_rejected",
    "llm_invalid_response",
    "llm_empty_answer",
    "llm_truncated_answer",
    "processing_failed",
]


class SuggestedSkill(BaseModel):
    """The LLM's reading of a doubtful mention. It is shown as such and never feeds a score."""

    name: str
    # Exact substrings of the anonymised text.
    evidence: list[str]
    source: Literal["llm"] = "llm"


class SummaryFailure(BaseModel):
    reason: FailureReason
    detail: str


class Summary(BaseModel):
    text: str
    # "llm" only when the LLM wrote more than half of the words.
    source: Literal["llm", "extract"]
    suggested_skills: list[SuggestedSkill] = []
    llm_version: str | None = Field(
        default=None, description="The LLM that was asked, with its weights' digest if it is local."
    )
    failure: SummaryFailure | None = Field(
        default=None, description="Why the last attempt at an LLM summary failed."
    )


class SummaryUnavailable(Exception):
    """The configured endpoint failed, so the extract remains the summary."""

    def __init__(self, reason: FailureReason, detail: str) -> None:
        super().__init__(detail)
        self.failure = SummaryFailure(reason=reason, detail=detail)
        self.is_transient = reason == "llm_unavailable"

"""A few sentences about a CV for a recruiter: quoted at once, or written by an LLM and checked."""

from evenhand.pipeline.summary.compose import extract
from evenhand.pipeline.summary.result import SuggestedSkill, Summary, SummaryUnavailable
from evenhand.pipeline.summary.summariser import Summariser

__all__ = ["SuggestedSkill", "Summariser", "Summary", "SummaryUnavailable", "extract"]

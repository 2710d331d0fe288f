"""Removes proxies for age and origin from an anonymised CV: schools, places and old dates."""

from evenhand.pipeline.blind.durations import MAX_SHOWN_YEARS
from evenhand.pipeline.blind.redactor import BlindCv, hide_job_dates, redact_cv

__all__ = ["MAX_SHOWN_YEARS", "BlindCv", "hide_job_dates", "redact_cv"]

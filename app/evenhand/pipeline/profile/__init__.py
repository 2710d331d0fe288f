"""An anonymised CV as sections, jobs, education and the passages that models read."""

from evenhand.pipeline.profile.build import ParsedCv, build_profile, parse_cv
from evenhand.pipeline.profile.experience import years_in
from evenhand.pipeline.profile.phrases import find_education_level, is_job_title
from evenhand.pipeline.profile.schema import (
    EDUCATION_LEVELS,
    Education,
    EducationLevel,
    Job,
    Language,
    Profile,
)

__all__ = [
    "EDUCATION_LEVELS",
    "Education",
    "EducationLevel",
    "Job",
    "Language",
    "ParsedCv",
    "Profile",
    "build_profile",
    "find_education_level",
    "is_job_title",
    "parse_cv",
    "years_in",
]

"""A CV in the JSON Resume format (jsonresume.org/schema)."""

from typing import Any

from evenhand.pipeline.anonymise import Identity
from evenhand.pipeline.blind import hide_job_dates
from evenhand.pipeline.profile import Profile
from evenhand.pipeline.result import Result


def json_resume(profile: Profile, result: Result, identity: Identity | None) -> dict[str, Any]:
    basics = _given(label=profile.headline, summary=result.summary and result.summary.text)
    if identity:
        email, phone = (next(iter(each), None) for each in (identity.emails, identity.phones))
        basics |= _given(name=identity.name, email=email, phone=phone)
    return {
        "basics": basics,
        "work": [
            _given(
                name=job.name, position=job.position, startDate=job.start_date, endDate=job.end_date
            )
            for job in hide_job_dates(profile).work
        ],
        "education": [
            _given(studyType=study.level, area=study.text, completed=study.completed)
            for study in profile.education
        ],
        "certificates": [{"name": name} for name in profile.certificates],
        "skills": [{"name": skill.name} for skill in result.skills],
        "languages": [language.model_dump(exclude_none=True) for language in profile.languages],
    }


def _given(**fields: object) -> dict[str, object]:
    """The format has no nulls."""
    return {name: value for name, value in fields.items() if value is not None}

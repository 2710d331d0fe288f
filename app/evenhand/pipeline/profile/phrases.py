"""Classifies a phrase that stands alone, for the stages that read adverts and write summaries."""

from evenhand.pipeline.profile.build import load_default_tagger
from evenhand.pipeline.profile.rows import Row
from evenhand.pipeline.profile.schema import EDUCATION_LEVELS, EducationLevel

# With more words before the title, the text is a sentence: "Acme is a maker of tools".
_MAX_LEADING_WORDS = 2


def is_job_title(text: str) -> bool:
    """Whether at least half of `text` is a job title."""
    row = Row(0, text, load_default_tagger())
    titles = row.find_fields("title")
    if not titles or len(text[: titles[0].start].split()) > _MAX_LEADING_WORDS:
        return False
    return 2 * sum(len(title.neutral) for title in titles) >= len(row.neutral)


def find_education_level(text: str) -> EducationLevel | None:
    """The highest level that `text` names."""
    labels = {degree.label for degree in Row(0, text, load_default_tagger()).degrees}
    return next((level for level in reversed(EDUCATION_LEVELS) if level in labels), None)

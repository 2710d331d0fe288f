"""Builds the profile from a text without schools and places, and renders what people see.

What an administrator chooses to show is put back only afterwards, so it cannot change a score.
"""

from collections.abc import Collection, Iterator
from datetime import date
from typing import NamedTuple

from evenhand.inference.tagger import Tagger
from evenhand.languages import LANGUAGE_CODES
from evenhand.pipeline.anonymise.gender import ungender
from evenhand.pipeline.blind.dates import get_cutoff, is_before, replace_dates
from evenhand.pipeline.blind.durations import MAX_SHOWN_YEARS, cap_experience_claims
from evenhand.pipeline.blind.edits import Edit, EditedText
from evenhand.pipeline.blind.origin import (
    PLACE,
    SCHOOL,
    find_places,
    find_schools,
    replace_native_speaker,
)
from evenhand.pipeline.blind.sentences import Sentence, split_sentences
from evenhand.pipeline.profile import Job, ParsedCv, Profile, parse_cv
from evenhand.pipeline.review import NeedsReview
from evenhand.settings import ShownDetail
from evenhand.text.dates import PartialDate


class BlindCv(NamedTuple):
    text: str
    # Empty if `review` says why the text is not a CV.
    profile: Profile
    review: NeedsReview | None = None


def redact_cv(
    anonymised_text: str,
    language: str,
    as_of: date,
    tagger: Tagger,
    shown: Collection[ShownDetail] = (),
) -> BlindCv:
    """Every quote in the result's profile is a substring of the result's text."""
    text = anonymised_text
    language = language if language in LANGUAGE_CODES else "en"
    sentences = split_sentences(text, tagger)
    masked = EditedText(
        text,
        [
            *(Edit(*span, SCHOOL) for span in find_schools(text, sentences)),
            *(Edit(*span, PLACE) for span in find_places(text, sentences)),
            *replace_native_speaker(text, sentences, language),
            *cap_experience_claims(text, sentences, language),
            *_ungender_titles(text, sentences, language),
        ],
    )
    try:
        parsed, review = parse_cv(masked.text, as_of, tagger), None
    except NeedsReview as error:
        parsed, review = ParsedCv(Profile(), [], []), error

    restored = {SCHOOL: "schools" in shown, PLACE: "places" in shown}
    edits = [e for e in masked.inverse_edits if restored.get(masked.text[e.start : e.end])]
    if "dates" not in shown:
        parsed.profile.dates_shown_from = str(get_cutoff(as_of))
        edits += replace_dates(
            masked.text,
            job_periods=[period for periods in parsed.job_periods for period in periods],
            education_periods=parsed.education_periods,
            education_ranges=[
                masked.get_range(s.start, s.end)
                for s in sentences
                if s.is_education and not (s.section != "education" and s.find_ranges("title"))
            ],
            work_ranges=[
                masked.get_range(s.start, s.end)
                for s in sentences
                if s.section == "work" and not s.has_bullet
            ],
            as_of=as_of,
            language=language,
        )
    rendered = EditedText(masked.text, edits)
    return BlindCv(rendered.text, _update_quotes(parsed.profile, masked.text, rendered), review)


def _ungender_titles(text: str, sentences: list[Sentence], language: str) -> Iterator[Edit]:
    """Some feminine nouns are a person only in a title: "Química" is also a subject."""
    for sentence in sentences if language != "en" else ():
        for start, end in sentence.find_ranges("title"):
            if (title := ungender(text[start:end], language, is_title=True)) != text[start:end]:
                yield Edit(start, end, title)


def _update_quotes(profile: Profile, source: str, rendered: EditedText) -> Profile:
    """`profile` quotes `source`; the result quotes `rendered.text`."""
    position = 0

    def update_quote(quote: str) -> str:
        nonlocal position
        offset = source.find(quote, position)
        position = offset if offset >= 0 else source.index(quote)
        return rendered.text[slice(*rendered.get_range(position, position + len(quote)))].strip()

    return profile.model_copy(
        update={
            field: [
                item.model_copy(update={"text": update_quote(item.text)})
                for item in getattr(profile, field)
            ]
            for field in ("passages", "education")
        }
    )


def hide_job_dates(profile: Profile) -> Profile:
    """The profile as people may see it. The stored one keeps all dates, to count overlaps once."""
    if profile.dates_shown_from is None:
        return profile
    cutoff = _parse_date(profile.dates_shown_from)

    def hide_dates(job: Job) -> Job:
        if job.end_date and is_before(_parse_date(job.end_date), cutoff):
            return job.model_copy(update={"start_date": None, "end_date": None})
        is_long = (job.months or 0) > 12 * MAX_SHOWN_YEARS
        return job.model_copy(update={"start_date": None}) if is_long else job

    return profile.model_copy(update={"work": list(map(hide_dates, profile.work))})


def _parse_date(text: str) -> PartialDate:
    return PartialDate(*map(int, text.split("-")))

"""Tells a CV from what plainly is none. In doubt, it is a CV."""

from functools import cache

from evenhand.inference.labels import DEGREE_LABELS
from evenhand.inference.tagger import Tagger
from evenhand.languages import merge_words
from evenhand.languages.schema import GenreWords
from evenhand.pipeline.profile.rows import Row
from evenhand.pipeline.profile.schema import Profile
from evenhand.pipeline.profile.vocabulary import load_tokens
from evenhand.pipeline.review import NeedsReview
from evenhand.text.folding import tokens_in

_GENRE_NAMES = {
    "advert": "a job advert",
    "invoice": "an invoice",
    "recipe": "a recipe",
    "contract": "a licence or contract",
}
# Phrases of one other genre; more are needed where the text also has a CV's sections.
_MIN_CUES = 3
_MIN_CUES_WITH_SECTIONS = 5
# Shares of a text's tokens. With fewer function words it is a list, or in another language.
_MIN_FUNCTION_WORD_SHARE = 0.15
_MIN_CAREER_WORD_SHARE = 0.015
_MIN_TOKENS = 12
_MIN_PROSE_TOKENS = 20
# Below this, any text about a person may be a CV.
_MAX_INFORMAL_TOKENS = 100


@cache
def _load_phrases(field: str) -> frozenset[str]:
    """`field` names a field of GenreWords."""
    phrases = merge_words(GenreWords, lambda pack: getattr(pack, field))
    return frozenset(" ".join(tokens_in(phrase)) for phrase in phrases)


def require_cv(text: str, rows: list[Row], profile: Profile, tagger: Tagger) -> None:
    """Raises NeedsReview with the reason `not_a_cv`."""
    if not profile.passages:
        raise _build_refusal("holds nothing about work, skills or education")
    if any(job.position and job.months and job.start_date != job.end_date for job in profile.work):
        return
    sections = {row.section for row in rows} & {"work", "education", "skills"}
    tokens = tokens_in(text)

    def count_tokens(field: str) -> int:
        return sum(token in _load_phrases(field) for token in tokens)

    joined = f" {' '.join(tokens)} "
    cue_counts = {g: sum(f" {cue} " in joined for cue in _load_phrases(g)) for g in _GENRE_NAMES}
    # Whoever writes "I apply for this position" is no advertiser.
    if count_tokens("first_person_singular") > count_tokens("first_person_plural"):
        del cue_counts["advert"]
    genre = max(cue_counts, key=cue_counts.__getitem__)
    # An advert has a title and some of a CV's headings as a matter of course.
    has_cv_layout = len(sections) > 2 if genre == "advert" else sections or profile.headline
    if cue_counts[genre] >= (_MIN_CUES_WITH_SECTIONS if has_cv_layout else _MIN_CUES):
        raise _build_refusal(f"reads like {_GENRE_NAMES[genre]}")
    if sections or profile.headline or profile.education or profile.work:
        return
    span_count = sum(
        len(tagger.tag(passage.neutral).find_spans(label))
        for passage in profile.passages
        for label in ("title", "skill", *DEGREE_LABELS)
    )
    is_latin_script = sum(char < "\u0250" for char in text) > len(text) / 2
    if len(tokens) < _MIN_TOKENS and span_count < 2 and is_latin_script:
        raise _build_refusal("says too little to be judged")
    is_about_a_person = count_tokens("first_person_singular") or count_tokens("third_person")
    if len(tokens) < (_MAX_INFORMAL_TOKENS if is_about_a_person else _MIN_PROSE_TOKENS):
        return
    function_word_count = sum(token in load_tokens("function_words") for token in tokens)
    is_prose = function_word_count > _MIN_FUNCTION_WORD_SHARE * len(tokens)
    if is_prose and count_tokens("career") + span_count < _MIN_CAREER_WORD_SHARE * len(tokens):
        raise _build_refusal("is prose that tells of no jobs, skills or education")


def _build_refusal(finding: str) -> NeedsReview:
    return NeedsReview(
        "not_a_cv", f"This file {finding}. Check it, and ask for a CV if it is none."
    )

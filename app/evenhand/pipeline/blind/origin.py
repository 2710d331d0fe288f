"""Finds proxies for origin: the schools attended, the places in headers, and native languages."""

import re
from collections.abc import Iterator
from functools import cache

from babel import Locale

from evenhand.inference.labels import DEGREE_LABELS
from evenhand.languages import LANGUAGE_CODES, load_topic, load_topics
from evenhand.languages.schema import BlindWords
from evenhand.pipeline.anonymise.cv_text import DIVIDERS, Range
from evenhand.pipeline.anonymise.inflection import copy_case
from evenhand.pipeline.blind.edits import Edit
from evenhand.pipeline.blind.sentences import Sentence
from evenhand.pipeline.blind.words import compile_words
from evenhand.pipeline.passage import Passage
from evenhand.pipeline.profile.content import compile_template_blanks
from evenhand.pipeline.profile.spoken_languages import find_languages
from evenhand.text.folding import aligned_fold

SCHOOL = "[SCHOOL]"
PLACE = "[PLACE]"
_MAX_HEADER_WORDS = 18
_MAX_SCHOOL_WORDS = 9
# For headers, in which a missed school or place costs more than a masked word.
_LOW_THRESHOLD = 0.25
# For a cell that a keyword marks as a school, or its position as a place.
_MIN_SCHOOL_PROBABILITY = 0.08
_MIN_PLACE_PROBABILITY = 0.03
_MIN_PREFIX_PROBABILITY = 0.5
_MAX_PLACE_WORDS = 3
# With more lower-case words, a line is a sentence.
_MAX_HEADER_LOWER_CASE_WORDS = 3
_LANGUAGE_WINDOW = 24
_CELL = re.compile(rf"(?:(?! [-–—/]{{1,2}} )[^{DIVIDERS},;:()\[\]\d\n\0])+")
_WORD = re.compile(r"\S+")
_SCHOOL_GAP = re.compile(r" ?[-.'’&]? ?")
_PLACE_GAP = re.compile(r"[ ,./'’-]*")


def _overlaps(start: int, end: int, ranges: list[Range]) -> bool:
    return any(start < other_end and other_start < end for other_start, other_end in ranges)


def _merge_ranges(text: str, ranges: list[Range], gap: re.Pattern[str]) -> list[Range]:
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and (start <= merged[-1][1] or gap.fullmatch(text, merged[-1][1], start)):
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _split_cells(text: str, ranges: list[Range]) -> list[Range]:
    """A run of tagged words may span a tab or a line break, which the profile needs."""
    return [
        match.span()
        for start, end in ranges
        for match in re.compile(rf"[^\s{DIVIDERS}](?:[^\n{DIVIDERS}]*[^\s{DIVIDERS}])?").finditer(
            text, start, end
        )
    ]


def _mask_template_blanks(text: str) -> str:
    """A CV builder's "City, State" separates cells, and is neither a school nor a place."""
    return compile_template_blanks().sub(lambda match: "|" * len(match[0]), text)


def _list_cells(text: str, sentence: Sentence) -> list[Range]:
    return [
        (cell.end() - len(cell[0].lstrip(" -–—/.")), cell.start() + len(cell[0].rstrip()))
        for cell in _CELL.finditer(text, sentence.start, sentence.end)
        if any(map(str.isalpha, cell[0]))
    ]


def _is_name(text: str, max_word_count: int) -> bool:
    words = text.split()
    return len(words) <= max_word_count and not any(w.islower() for w in words if len(w) > 5)


def _trim_school(
    text: str, sentence: Sentence, cell: Range, keyword: Range, degrees: list[Range]
) -> Range:
    """Text extraction can leave a subject before a school, in the same `cell`."""
    start, end = cell
    may_be_subject = _overlaps(start - 4, start, degrees) and "\t" not in text[start - 4 : start]
    for word in _WORD.finditer(text, start, keyword[0]) if may_be_subject else ():
        is_ordinary = len(word[0]) > 5 and sentence.tagger.is_vocabulary_word(word[0].lower())
        probability = sentence.segment.get_mean_score("school", within=word.span())
        if probability > _MIN_PREFIX_PROBABILITY and not is_ordinary:
            break
        start = word.end() + 1
    return min(start, keyword[0]), end


def _remove_school_levels(folded: str, ranges: list[Range]) -> Iterator[Range]:
    """The words "High School" stay, since they may be all that shows a level of education."""
    for start, end in ranges:
        for level in compile_words("school_levels").finditer(folded, start, end):
            yield start, level.start()
            start = level.end()
        yield start, end


def _find_attended_schools(text: str, folded: str, sentence: Sentence) -> list[Range]:
    """A cell with a word such as "University" outranks one that is only tagged as a school.

    The latter may be a subject, which must stay.
    """
    degrees, tagged = sentence.find_ranges(*DEGREE_LABELS), sentence.find_ranges("school")
    named: list[Range] = []
    unnamed: list[Range] = []
    for start, end in _list_cells(text, sentence):
        keyword = compile_words("school_words").search(folded, start, end)
        is_label = (
            text[start].isupper()
            and keyword
            and keyword.end() == end
            and text[keyword.start()].islower()
        )
        if is_label or (keyword and keyword.span() == (start, end)):
            continue
        probability = sentence.segment.get_mean_score("school", "employer", within=(start, end))
        if keyword and text[start : keyword.start()].rstrip().rpartition(" ")[2].islower():
            start = keyword.start() if _is_name(text[start:end], _MAX_SCHOOL_WORDS) else start
        if not _overlaps(start, end, degrees) and _is_name(text[start:end], _MAX_SCHOOL_WORDS):
            if keyword and probability > _MIN_SCHOOL_PROBABILITY:
                named.append(_trim_school(text, sentence, (start, end), keyword.span(), degrees))
            elif sentence.segment.get_mean_score("school", within=(start, end)) > _LOW_THRESHOLD:
                unnamed.append((start, end))
            continue
        for first, last in ((max(a, start), min(b, end)) for a, b in tagged):
            is_subject = _overlaps(first - 4, first, degrees) and not text[first:last].isupper()
            if first < last and compile_words("school_words").search(folded, first, last):
                named.append((first, last))
            elif first < last and not is_subject and not _overlaps(first, last, degrees):
                unnamed.append((first, last))
    if named:
        # A name may continue after a comma or a dash: "Kellogg School, Northwestern".
        return named + [span for span in unnamed if _overlaps(span[0] - 4, span[0], named)]
    return unnamed


def _is_job_header(sentence: Sentence) -> bool:
    is_job_line = sentence.segment.tagged.line_probabilities["job"] > 0.5
    return is_job_line and bool(sentence.find_ranges("title"))


def find_schools(text: str, sentences: list[Sentence]) -> list[Range]:
    """A school that is an employer is not included."""
    text = _mask_template_blanks(text)
    folded = aligned_fold(text)
    ranges: list[Range] = []
    others = []
    previous_is_job = False
    for sentence in sentences:
        is_job = _is_job_header(sentence) and not sentence.find_ranges(*DEGREE_LABELS)
        if sentence.is_education and not is_job and not (previous_is_job and not sentence.has_date):
            ranges += _find_attended_schools(text, folded, sentence)
        elif sentence.section not in ("work", "skills") and not is_job:
            others.append(sentence)
            ranges += [
                span
                for span in sentence.find_whole_ranges("school")
                if compile_words("school_words").search(folded, *span)
            ]
        previous_is_job = is_job and sentence.section != "education"
    ranges = _merge_ranges(text, ranges, _SCHOOL_GAP)
    ranges = _split_cells(text, list(_remove_school_levels(folded, ranges)))
    # The same school in an award or a society.
    for name in {folded[start:end] for start, end in ranges}:
        if len(name) > 2 and not compile_words("school_words").fullmatch(name):
            pattern = re.compile(rf"\b{re.escape(name)}\b")
            ranges += [m.span() for s in others for m in pattern.finditer(folded, s.start, s.end)]
    return [(start, end) for start, end in ranges if "[" not in text[max(start - 1, 0) : end]]


def _has_header_place(text: str, folded: str, sentence: Sentence) -> bool:
    has_organisation = bool(sentence.find_ranges("employer", "school"))
    words = text[sentence.start : sentence.end].split()
    is_short = len(words) <= _MAX_HEADER_WORDS
    if sentence.section == "work":
        is_prose = sum(w.islower() for w in words if len(w) > 3) > _MAX_HEADER_LOWER_CASE_WORDS
        if is_short and not is_prose and (has_organisation or not sentence.has_bullet):
            return True
        return has_organisation and (sentence.has_date or bool(sentence.find_ranges("title")))
    if compile_words("licence_words").search(folded, sentence.start, sentence.end):
        return _is_job_header(sentence) and sentence.section != "certificates"
    if sentence.section in ("certificates", "skills", "languages"):
        return sentence.is_education or _is_job_header(sentence)
    return has_organisation or sentence.is_education or (is_short and sentence.has_date)


@cache
def _load_country_names() -> frozenset[str]:
    return frozenset(
        aligned_fold(name)
        for language in LANGUAGE_CODES
        for code, name in Locale(language).territories.items()
        if code.isalpha()
    )


def _find_sentence_places(text: str, sentence: Sentence) -> list[Range]:
    """Tagged places, countries, and short cells beside an organisation or another place."""
    ranges = sentence.find_whole_ranges("place", threshold=_LOW_THRESHOLD)
    neighbours = ranges + sentence.find_ranges("employer", "school")
    get_score = sentence.segment.get_mean_score
    for start, end in _list_cells(text, sentence) if not sentence.has_bullet else ():
        cell = (start, end)
        if not _is_name(text[start:end], _MAX_PLACE_WORDS):
            continue
        is_country = aligned_fold(text[start:end]) in _load_country_names()
        is_beside = _overlaps(start - 5, start, neighbours) or _overlaps(end, end + 3, ranges)
        rival = get_score("title", "employer", "school", *DEGREE_LABELS, within=cell)
        is_likely = get_score("place", within=cell) > max(_MIN_PLACE_PROBABILITY, rival / 2)
        if (is_country and rival < 0.5) or (is_beside and is_likely):
            ranges.append(cell)
    return ranges


def find_places(text: str, sentences: list[Sentence]) -> list[Range]:
    """The places of jobs and schools. A licence's jurisdiction is not included."""
    text = _mask_template_blanks(text)
    folded = aligned_fold(text)
    ranges = [
        (start, end)
        for sentence in sentences
        if (places := _find_sentence_places(text, sentence))
        and _has_header_place(text, folded, sentence)
        for start, end in places
        if "[" not in text[start - 1 : end]
    ]
    cells = _split_cells(text, _merge_ranges(text, ranges, _PLACE_GAP))
    return [(start, end) for start, end in cells if any(map(str.isalpha, text[start:end]))]


@cache
def _load_native_replacements(field: str, language: str) -> dict[str, str]:
    """Where languages share a phrase, `language` decides."""
    packs = [*load_topics(BlindWords).values(), load_topic(BlindWords, language)]
    return {aligned_fold(old): new for pack in packs for old, new in getattr(pack, field).items()}


def _names_language(text: str) -> bool:
    passage = Passage(text=text, neutral=text, kind="list", section="languages")
    return bool(find_languages([passage]))


def replace_native_speaker(text: str, sentences: list[Sentence], language: str) -> Iterator[Edit]:
    """Edits that make "native" and "mother tongue" read as "fluent"."""
    folded = aligned_fold(text)
    exceptions = [match.span() for match in compile_words("native_exceptions").finditer(folded)]
    for field in ("native", "ambiguous_native"):
        for match in compile_words(field).finditer(folded):
            start, end = match.span()
            section = next((s.section for s in sentences if s.start <= start < s.end), "languages")
            window = _LANGUAGE_WINDOW * (1 if field == "ambiguous_native" else 3)
            context = text[max(start - window, 0) : end + window]
            if not _overlaps(start, end, exceptions) and (
                section == "languages" or _names_language(context)
            ):
                replacement = _load_native_replacements(field, language)[match[0]]
                yield Edit(start, end, copy_case(text[start:end], replacement))

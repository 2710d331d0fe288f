"""Personal details that have a label: "Date of birth: ...", "Familienstand  ledig"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from evenhand.inference.tagger import Span
from evenhand.pipeline.anonymise.cv_text import DIVIDERS, MASK, CvText, Range
from evenhand.pipeline.anonymise.identity_words import compile_pattern, get_words
from evenhand.pipeline.anonymise.spans import ADDRESS, ID, NAME, PERSONAL
from evenhand.pipeline.anonymise.structure import Structure
from evenhand.text.folding import words_in

_SOURCE = "fields"
# The placeholder for each field of `IdentityWords`. The first that lists a label decides.
_PLACEHOLDERS = {
    "name_labels": NAME,
    "personal_labels": PERSONAL,
    "id_labels": ID,
    "address_labels": ADDRESS,
    "ambiguous_labels": PERSONAL,
    "place_labels": ADDRESS,
}
_AMBIGUOUS_KINDS = ("ambiguous_labels", "place_labels", "id_labels")
_WORD_START = re.compile(r"(?<![\w'-])[a-z]+")
# What follows a label. Labels may be combined: "Surname(s) / First name(s)".
_LABEL_END = (
    r"(?:\(\w{1,2}\))?(?: ?[/&,] ?-?(?P<second>[a-z' -]{2,20}[a-z])(?:\(\w{1,2}\))?)?"
    r"(?: {number_words})?\.?(?: ?\([\w /.-]{1,20}\))?"
    r"(?:(?P<colon>[ \t*]{0,40}:[- \t*]*)|[ *]*\t[-= \t]*| {2,}(?:[-=] +)?| ?[-=#]{1,2} ?|[ *]*$"
    r"| (?=\d\d?[./-]\d))"
)
_CELL_START = re.compile(rf"(?:^[\W\d_]*|[{DIVIDERS};{MASK}(,.] *\**|  | [-–—/] )$")
_VALUE_END = re.compile(rf"[{DIVIDERS};]| {{3,}}|(?<=[\w)]{{5}})\. (?=[A-Z])|,? [\w-]+ ?: |$")
_UNLISTED_FIELD = re.compile(r"([^\W\d][^:\t\0]{1,40}?)(?:\t?:|\t)[^\t|•\0]+")
_MAX_VALUE_WORDS = 24
# The tagger's score above which the value confirms an ambiguous label.
_CONFIRMATION_THRESHOLD = 0.5


class Field(NamedTuple):
    kind: str
    label: Range
    value: Range
    has_colon: bool = False


def list_fields(cv: CvText, structure: Structure) -> list[Field]:
    """The fields of the CV whose values are personal details or names."""
    fields: list[Field] = []
    # Labels whose values follow on later lines, in the same order.
    pending: list[Field] = []
    for index, line in enumerate(cv.lines):
        if not line.strip():
            continue
        matches = list(_find_labels(cv, index))
        labels_only = [field for field in matches if field.value[0] == field.value[1]]
        is_label_row = matches and len(labels_only) == len(cv.list_cells(index))
        if is_label_row and (len(pending) < 20):
            pending += labels_only
        elif pending and not matches and index not in structure.headings:
            values = _list_values(cv, index, is_row=len(pending) > 1)
            fields += [
                field._replace(value=value) for field, value in zip(pending, values, strict=False)
            ]
            pending = pending[len(values) :]
        else:
            fields += [field for field in matches if field not in labels_only]
            pending = []
    return [field for field in fields if _is_personal(cv, structure, field)]


@cache
def _index_labels() -> dict[str, list[tuple[str, str]]]:
    """(label, kind) by the label's first word, longest first. A regex takes long to compile."""
    kinds = {label: kind for kind in reversed(_PLACEHOLDERS) for label in get_words(kind)}
    index = defaultdict(list)
    for label in sorted(kinds, key=len, reverse=True):
        index[words_in(label)[0]].append((label, kinds[label]))
    return dict(index)


def _match_labels(cv: CvText, index: int) -> Iterator[tuple[str, int, re.Match[str]]]:
    """Yield the kind, the start and the separator of each label on line `index`."""
    line_start, line_end = cv.get_line_range(index)
    position = line_start
    for word in _WORD_START.finditer(cv.folded, line_start, line_end):
        start = word.start()
        for label, kind in _index_labels().get(word[0], ()) if start >= position else ():
            if not cv.folded.startswith(label, start):
                continue
            match = compile_pattern(_LABEL_END).match(cv.folded, start + len(label), line_end)
            if not match or (match["second"] and match["second"] not in get_words(*_PLACEHOLDERS)):
                continue
            # "IP address: ..." and "Project Name: ..." are not personal details.
            starts_cell = _CELL_START.search(cv.unmasked[max(line_start, start - 12) : start])
            is_run_on = match["colon"] and (position > line_start or kind == "personal_labels")
            # "Sex-Male", but not "Father-Daughter dance".
            is_compound = match[0] == "-" and " " in cv.text[match.end() : line_end].strip()
            if (starts_cell or (is_run_on and cv.text[start].isupper())) and not is_compound:
                position = match.end()
                yield kind, start, match
                break


def _find_labels(cv: CvText, index: int) -> Iterator[Field]:
    matches = list(_match_labels(cv, index))
    limits = [start for _, start, _ in matches[1:]] + [cv.get_line_range(index)[1]]
    for (kind, start, match), limit in zip(matches, limits, strict=False):
        value_end = _VALUE_END.search(cv.text, match.end(), limit)
        value = cv.text[match.end() : value_end.start() if value_end else limit]
        value = " ".join(value.split(" ")[:_MAX_VALUE_WORDS]).rstrip(" ,(/–-")
        if kind != "personal_labels":
            value = cv.unmasked[match.end() :][: len(value)].partition(MASK)[0].rstrip(" ,(/–-")
        bounds = (match.end(), match.end() + len(value))
        if value or MASK not in cv.unmasked[match.end() : limit]:
            yield Field(kind, (start, match.end()), bounds, bool(match["colon"]))


def _list_values(cv: CvText, index: int, *, is_row: bool) -> list[Range]:
    start, end = cv.get_content_range(index)
    pattern = r"[^\t: ][^\t]*" if is_row else r"[^\t: ].*"
    return [match.span() for match in re.compile(pattern).finditer(cv.text, start, end)]


def _is_personal(cv: CvText, structure: Structure, field: Field) -> bool:
    index = cv.get_line_index(field.label[0])
    is_inline = field.label[1] == field.value[0]
    is_in_details = structure.sections[index] in ("top", "personal")
    if field.kind == "name_labels":
        return True
    if field.kind == "id_labels":
        return sum(map(str.isdigit, cv.text[slice(*field.value)])) > 4 and is_in_details
    word_count = len(cv.text[slice(*field.value)].split())
    if field.kind not in _AMBIGUOUS_KINDS:
        is_separated = field.has_colon or "\t" in cv.text[slice(*field.label)]
        is_address = field.kind == "address_labels" and cv.text[field.value[0]].isupper()
        if is_in_details or (((is_separated and is_inline) or is_address) and word_count <= 4):
            return True
    elif (field.has_colon or is_inline) and word_count <= 4:
        # "Place: Pune" stands beside a signature.
        is_at_end = field.kind == "place_labels" and len(cv.text) - field.value[1] < 100
        if is_in_details or (is_at_end and cv.text[field.value[0]].isupper()):
            return True
    segment = cv.get_segment(field.label[0] if is_inline else field.value[0], field.value[1])
    if _PLACEHOLDERS[field.kind] == ADDRESS:
        # "Location: Leeds" in a job is not the home town.
        is_in_job = field.kind == "place_labels" and structure.sections[index] == "work"
        score = 0 if is_in_job else segment.get_mean_score("contact", "place", within=field.value)
    else:
        score = segment.get_mean_score("personal", "disclosure", within=field.value)
    # Children are listed with their ages: "Tom (8), Eve (5)".
    has_ages = re.match(r"[A-Z]\w+ \(\d\d?\)", cv.text[slice(*field.value)]) is not None
    return score > _CONFIRMATION_THRESHOLD or has_ages


def find_personal_fields(cv: CvText, structure: Structure, fields: list[Field]) -> Iterator[Span]:
    """Mask each of `fields` with its label. The name recogniser reads the names among them."""
    indices = set()
    for kind, label, value, _ in fields:
        if kind != "name_labels":
            indices.add(cv.get_line_index(value[0]))
            label_end = label[0] + len(cv.text[slice(*label)].rstrip("\t"))
            for bounds in (
                [(label[0], value[1])] if label[1] == value[0] else [(label[0], label_end), value]
            ):
                yield Span(*bounds, _PLACEHOLDERS[kind], source=_SOURCE)
    yield from _find_unlisted_fields(cv, structure, indices)
    for match in compile_pattern(r"\({pronunciation}\b[^()\n]{1,60}\)").finditer(cv.folded):
        yield Span(*match.span(), PERSONAL, source=_SOURCE)
    if "/" in cv.text:
        pronoun_note = r"[(\[]?\b{pronouns}(?: ?/ ?{pronouns}){1,2}\b[)\]]?"
        for match in compile_pattern(pronoun_note).finditer(cv.folded):
            if match[0][0] in "([" or structure.is_in_details(cv.get_line_index(match.start())):
                yield Span(*match.span(), PERSONAL, source=_SOURCE)


def _find_unlisted_fields(cv: CvText, structure: Structure, indices: set[int]) -> Iterator[Span]:
    """In a table of personal details, a field goes unless its label is about work.

    `indices` are the lines that have a known field.
    """
    kept_words = get_words("work_labels", "name_labels", "phone_labels", "link_labels")
    for index in sorted({other for known in indices for other in cv.list_neighbours(known)}):
        if structure.sections[index] != "personal" or index in structure.period_lines:
            continue
        match = _UNLISTED_FIELD.fullmatch(cv.unmasked, *cv.get_content_range(index))
        if match and index not in indices and kept_words.isdisjoint(words_in(match[1])):
            segment = cv.get_line_segment(index)
            if segment.get_scores("title", "skill").max() < _CONFIRMATION_THRESHOLD:
                yield Span(*match.span(), PERSONAL, source=_SOURCE)

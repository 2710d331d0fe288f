"""Phone numbers and id numbers, as opposed to dates and figures."""

import re
from collections.abc import Iterator

from evenhand.inference.tagger import Span
from evenhand.pipeline.anonymise.cv_text import CvText
from evenhand.pipeline.anonymise.identity_words import compile_pattern, get_words
from evenhand.pipeline.anonymise.spans import ID, PHONE
from evenhand.pipeline.anonymise.structure import Structure

_SOURCE = "numbers"
_GAP = r"[ ./-]"
_NUMBER = (
    rf"(?<![\d$])(?<!\d[.,])(?:\(?\+ ?)?\(?\d(?:(?:{_GAP}{{1,3}}|\) ?-? ?|[ -]?\()?\d){{6,40}}\)?"
    r"(?:,? ?{phone_extensions}\.? ?\d{1,5})?(?![\d%])"
)
_NORTH_AMERICAN = re.compile(
    rf"(?<![\d+])(?:\+?1{_GAP}?)?(?:\(\d{{3}}\){_GAP}?|\d{{3}}{_GAP}{{1,3}})"
    rf"\d{{3}}{_GAP}{{1,3}}\d{{4}}(?!\d)"
)
_PHONE_LABEL = (
    r"(?:\b{phone_labels}|^[tmp])(?:\W{1,3}(?:{number_words}|{phone_prepositions}))?\W{0,6}$"
)
_FIGURE_LABEL = r"\b{figure_labels}\W{0,4}(?:{number_words}\W{0,3})?$"
_YEAR = r"(?:19|20)\d\d"
_DATE = rf"(?:(?:[0-3]?\d[./-]){{0,2}}{_YEAR}(?:[./-][01]\d){{0,2}}|(?:[0-3]?\d[./]){{1,2}}\d\d)"
_DATES = re.compile(rf"\(?{_DATE}(?:[ ()/-]{{1,4}}{_DATE}){{0,8}}(?:[ -]{{1,3}}\d\d?)?\)?")
_TRAILING_DATES = re.compile(rf" \(?(?:\d\d/)?{_YEAR} ?- ?(?:\d\d/)?{_YEAR}\)?$")
_FIGURE = re.compile(r"\d{1,3}(?:([ .])\d{3})(?:\1\d{3})*(?: ?- ?[\d .]+)?|\d+\.\d+")
_NUMBER_WORD = r"[ :.-]{0,3}(?:(?:{number_words}|#)[ .:#]{0,4})?"
# The kind of a licence is job content, so its label is not part of the span.
_CREDENTIAL_NUMBER = (
    rf"\b{{credential_labels}}\b(?:[/-][a-z]{{2}})?{_NUMBER_WORD}"
    r"(?P<id>(?P<prefix>[a-z]{0,4})[ -]?\d[\da-z./-]{0,12}\d{3}[\da-z-]{0,8})\b"
)
_LABELLED_ID = (
    rf"\b{{id_labels}}\b{_NUMBER_WORD}\t?:?\s?"
    r"(?P<id>[a-z]{0,6}[ -]?(?=(?:[ ./-]?[a-z]?\d){5}|\d\d[a-z]\d\d)"
    r"\d(?:[\da-z./-]| (?=\d))*(?<![./-]))"
)
# US, Indian, Spanish, British, Italian and Brazilian numbers, which need no label.
_NATIONAL_ID = re.compile(
    r"\b(?:\d{3}-\d\d-\d{4}|[A-Z]{5}\d{4}[A-Z]|(?:\d{8}|[XYZ]\d{7})-?[A-Z]"
    r"|[A-Z]{2}(?: ?\d\d){3} ?[A-D]|[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]"
    r"|\d{3}\.\d{3}\.\d{3}-\d\d)\b"
)
_HASH_NUMBER = re.compile(r"(?<=, #)[A-Z]{0,3}-?\d{5,9}\b")
_NUMBER_HINT = re.compile(r"\d(?:\D{0,3}\d){3}")


def _list_number_lines(cv: CvText) -> list[int]:
    hints = _NUMBER_HINT.finditer(cv.unmasked)
    return sorted({cv.get_line_index(offset) for hint in hints for offset in hint.span()})


def find_ids(cv: CvText) -> Iterator[Span]:
    for index in _list_number_lines(cv):
        bounds = cv.get_line_range(index)
        for match in _NATIONAL_ID.finditer(cv.unmasked, *bounds):
            yield Span(*match.span(), ID, source=_SOURCE)
        for match in _HASH_NUMBER.finditer(cv.unmasked, *bounds):
            yield Span(*match.span(), ID, source=_SOURCE)
        for match in compile_pattern(_LABELLED_ID).finditer(cv.folded, *bounds):
            if cv.text[match.start()].isupper() and not _DATES.fullmatch(match["id"].strip()):
                yield Span(*match.span(), ID, source=_SOURCE)
        for match in compile_pattern(_CREDENTIAL_NUMBER).finditer(cv.folded, *bounds):
            prefix = cv.text[slice(*match.span("prefix"))]
            number = match["id"].removeprefix(match["prefix"]).strip()
            is_standard = match["prefix"] in get_words("figure_labels")
            is_long = sum(map(str.isdigit, number)) > 4
            if (
                prefix == prefix.upper()
                and is_long
                and not (is_standard or _DATES.fullmatch(number))
            ):
                yield Span(match.end() - len(match["id"].lstrip()), match.end(), ID, source=_SOURCE)


def find_phones(cv: CvText, structure: Structure) -> Iterator[Span]:
    for index in _list_number_lines(cv):
        line_start, line_end = cv.get_line_range(index)
        is_among_contacts = (
            structure.is_in_details(index)
            or structure.sections[index] == "references"
            or any(map(cv.get_labels, cv.list_neighbours(index)))
        )
        for match in compile_pattern(_NUMBER).finditer(cv.folded, line_start, line_end):
            number = _TRAILING_DATES.sub("", match[0])
            if number.endswith(")") and number.count(")") > number.count("("):
                number = number[:-1]
            start, end = match.start(), match.start() + len(number)
            if _is_phone(cv, number, start, line_start, is_among_contacts=is_among_contacts):
                yield Span(start, end, PHONE, source=_SOURCE)
            else:
                for phone in _NORTH_AMERICAN.finditer(cv.folded, *match.span()):
                    yield Span(*phone.span(), PHONE, source=_SOURCE)


def _is_phone(
    cv: CvText, number: str, start: int, line_start: int, *, is_among_contacts: bool
) -> bool:
    before = cv.unmasked[max(line_start, start - 30) : start]
    folded_before = cv.folded[start - len(before) : start]
    after = cv.unmasked[start + len(number) :][:3].lstrip(" ")
    digit_count = sum(map(str.isdigit, number))
    if digit_count < 7 or before.rstrip().endswith(tuple("€£₹")) or after.startswith("€"):
        return False
    if number.lstrip("(").startswith("+"):
        return not _FIGURE.fullmatch(number[1:]) or (digit_count > 7 and ".000" not in number)
    if compile_pattern(_PHONE_LABEL).search(folded_before) or re.search("[☎☏✆📞📱]", before[-4:]):
        return not (_DATES.fullmatch(number) and re.search(rf"{_YEAR}.+{_YEAR}", number))
    if (
        _DATES.fullmatch(number)
        or number.count("/") > 2
        or re.search(r"[A-Z]-$", before)
        or compile_pattern(_FIGURE_LABEL).search(folded_before)
    ):
        return False
    is_isolated = not any(map(str.isalpha, before.rstrip(" ")[-1:] + after[:1]))
    if is_among_contacts and (is_isolated or digit_count > 8):
        return True
    if number.lstrip("(").startswith("0") and digit_count > 8:
        return True
    # Spanish, Portuguese and Polish numbers are grouped like a figure: "612 345 678".
    if re.fullmatch(r"[2-9]\d\d([ -]?)\d{3}\1\d{3}", number) and "000" not in number:
        segment = cv.get_line_segment(cv.get_line_index(start))
        return segment.get_mean_score("contact", within=(start, start + len(number))) > 0.5
    if _FIGURE.fullmatch(number) or number.count(".") == 3 or before[-1:].isalpha():
        return False
    # Lists of models or ports ("2600/2800/3600") and round figures are job content.
    is_list = "/" in number or re.fullmatch(r"\d{4}(?:\D+\d{4})+|.*000\b.*", number)
    if is_list or not 10 <= digit_count <= 13:
        return False
    return "(" in number or (digit_count == 10 if number.isdigit() else is_isolated)

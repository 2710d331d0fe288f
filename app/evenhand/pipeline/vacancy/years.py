"""Reads how much experience a requirement asks for, and in what."""

import re
from functools import lru_cache

_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
)
_VALUE = {word: value for value, word in enumerate(_NUMBERS.split())}
_NUMBER = rf"(?:\d{{1,2}}(?:\.\d)?|{'|'.join(_VALUE)})"
_REPEATED = r"(?: ?\(\d{1,2}\+?\))?"
YEARS = re.compile(
    rf"(?<![\w.])\(?(?P<least>{_NUMBER})\)?{_REPEATED}\+?"
    rf"(?: ?(?:-|–|—|to|or) ?{_NUMBER}{_REPEATED})?(?: ?\+| plus| or more)?[ -]?"
    r"(?P<unit>years?|yrs?|months?)\b\.?(?:\(s\)|'s|')?\+?(?: or more)?(?: of\b)?",
    re.I,
)
# The length of a course, an age, or a time limit.
_NOT_EXPERIENCE_AFTER = re.compile(
    r" ?(?:old|age|olds|degree|college|university|bachelor|accredited|technical (?:degree|school)"
    r"|program|course|school|diploma|contract|hire|employment|apprenticeship|warranty|undergrad)",
    re.I,
)
_NOT_EXPERIENCE_BEFORE = re.compile(
    r"\b(?:within|last|past|every|after|first|up to|less than|aged?|in)(?: the)? $", re.I
)
# Nobody is asked for more: such a figure is the age of the firm, or of the applicant.
_MOST = 20
_ANY_WORK = re.compile(
    r"^ ?(?:total|overall|work|working|professional) experience\W*(?:required)?\W*$", re.I
)
_NO_FIELD = re.compile(r"(?: (?:experience|exp))?(?: is)?(?: required| preferred)?\W*", re.I)
_LEADS = re.compile(r"(?: with|[:(,-]) ?(?:at least |(?:a )?min\w*\.? (?:of )?)?$", re.I)
_FIELD_END = re.compile(
    r";|,? (?:including|with at least|of which|with an?(?= \w+ degree)|and (?:the )?ability"
    r"|and an?|or an?|plus) (?!related|similar)|,? with (?:a minimum|\d)",
    re.I,
)


@lru_cache(maxsize=64)
def years_asked(text: str, most: int = _MOST) -> tuple[float | None, str | None]:
    """The least number of years, and the words that say in what; None when any work will do."""
    for found in YEARS.finditer(text):
        before, after = text[: found.start()], text[found.end() :]
        if _NOT_EXPERIENCE_AFTER.match(after) or _NOT_EXPERIENCE_BEFORE.search(before[-20:]):
            continue
        least = found["least"].lower()
        years = float(_VALUE.get(least, least)) / (12 if found["unit"][0] in "mM" else 1)
        if years > most:
            continue
        if not years:
            break
        if _ANY_WORK.match(after):
            return years, None
        # The field follows ("3 years in audit") or, failing that, leads ("Audit: 3 years").
        field = _FIELD_END.split(after)[0]
        leads = not re.search(r"\w", field) or (
            _NO_FIELD.fullmatch(field) and _LEADS.search(before)
        )
        return round(years, 2), before if leads else field
    return None, None

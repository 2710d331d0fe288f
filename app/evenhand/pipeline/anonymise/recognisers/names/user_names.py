"""Compares a name with the user names in e-mail addresses and links."""

import re

from evenhand.pipeline.anonymise.cv_text import CvText
from evenhand.pipeline.anonymise.recognisers.links import SERVICES
from evenhand.pipeline.anonymise.spans import EMAIL, LINK
from evenhand.pipeline.anonymise.structure import Structure
from evenhand.text.folding import fold, words_in

_LINK_OWNER = re.compile(
    rf"(?:{SERVICES})\.[a-z.]+/ ?(?:(?:in|r|pub|profile)/ ?)?([^/?]+)"
    rf"|^(?:https?://)?+(?:www\.)?+(?!(?:\w\w\.)?(?:{SERVICES}))([\w-]+)"
)


def list_user_names(cv: CvText, structure: Structure) -> list[str]:
    """The parts of the first e-mail addresses and links that people derive from their names."""
    user_names = []
    for span in cv.spans:
        text = fold(cv.text[span.start : span.end])
        if structure.sections[cv.get_line_index(span.start)] == "references":
            continue
        if span.label == EMAIL:
            user_names.append(text.partition("@")[0])
        elif span.label == LINK and (owner := _LINK_OWNER.search(text)):
            user_names.append(owner[1] or owner[2])
    return user_names[:4]


def matches_user_name(name: str, user_names: list[str]) -> bool:
    """Whether one of `user_names` is made from all of `name`, or from two of its words."""
    words = [word for word in words_in(name) if len(word) > 1]
    for user_name in user_names if words else ():
        parts = words_in(user_name)
        # "Mueller" in an address is "Müller" in the CV.
        letters = "".join(parts) + " " + re.sub("(?<=[aou])e", "", "".join(parts))
        found = [word for word in words if word in parts or (len(word) > 3 and word in letters)]
        first, last = words[0], words[-1]
        forms = (first + last, last + first, first[0] + last, first + last[0], last + first[0])
        has_form = len(words) > 1 and any(len(form) > 3 and form in letters for form in forms)
        if has_form or len(found) >= min(2, len(words)):
            return True
    return False

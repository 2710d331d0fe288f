"""E-mail addresses, links and user names."""

import re
from collections.abc import Iterator

from evenhand.inference.tagger import Span
from evenhand.pipeline.anonymise.cv_text import CvText
from evenhand.pipeline.anonymise.identity_words import compile_pattern
from evenhand.pipeline.anonymise.spans import EMAIL, LINK
from evenhand.pipeline.anonymise.structure import Structure

_SOURCE = "links"
_TLD = r"(?:com|org|net|edu|gov|io|dev|me|co|info|eu|in|uk|ca|au|de|at|ch|fr|be|es|pt|br|it|nl|pl)"
_PROVIDER = r"(?:gmail|yahoo|hotmail|outlook)"
_DOT = r"(?: ?[\[({]{dot_words}[\])}] ?| {dot_words} )"
# OCR and justified text put spaces inside addresses, and people obfuscate them against spam.
_EMAIL = (
    r"(?<![\w.+%'-])(?:mailto:)?[\w.+%'-]{1,64}"
    rf"(?:@(?:[\w-]+(?:\.[\w-]+)*(?:\. | \.|,| \. )(?P<tld>{_TLD})\b(?:\.\w\w\b)?(?! [a-z])"
    rf"|[\w-]+(?:\.[\w-]+)+|{_PROVIDER}\w*)"
    rf"|(?: ?@ ?| ?[\[({{]{{at_words}}[\])}}] ?)[\w-]+(?:(?:\. ?|{_DOT})[\w-]+){{0,3}}?"
    rf"(?:\. ?|{_DOT})(?P<spaced_tld>{_TLD})\b(?:\.\w\w\b)?"
    rf"|(?:{_DOT}\w+){{0,3}} {{at_words}} (?:[\w-]+(?:{_DOT}\w+){{0,2}}{_DOT}{_TLD}\b"
    rf"|{_PROVIDER}\.\w+))"
)
_EMAIL_HINT = rf"@|[\[({{]{{at_words}}[\])}}]| {{dot_words}} | {_PROVIDER}\."
_WRAPPED_EMAIL = re.compile(
    rf"(?<![\w.+%'-])[\w.+%'-]{{1,64}}@(?:(?:[\w-]*|[\w.-]*[.-]) *\n\s*(?:[a-z.-]*\.)?{_TLD}\b"
    r"(?![@\w-])|[\w.-]+\.(?:c *\n\s*om|co *\n\s*m|o *\n\s*rg|or *\n\s*g|ne *\n\s*t)(?= *$))",
    re.MULTILINE,
)
_PATH = r"[^\s|<>\[\]()\0]*[^\s|<>\[\]().,;:\0]"
_LINK = re.compile(
    rf"(?i:h?ttps?://? ?|\bwww\.){_PATH}"
    rf"|(?<![\w.@-])(?:[\w-]{{1,63}}\.){{1,4}}(?:{_TLD}|ly|ee|app|site|xyz|tech|design|page)"
    rf"\b(?P<path> ?/(?:in/ |r/ )?{_PATH}(?: [\da-f]{{12,}})?)?/?"
)
_LINK_HINT = re.compile(r"\.(?<=\w.)[a-z]{2}|:/|WWW")
# The rest of a link that a narrow column broke over two lines.
_LINK_CONTINUATION = re.compile(
    r"(?:(?<=[-_=&])|(?<=/in/)|(?<=/r/)|(?<=\.com/)) *\n\s*[^\s@:.]+(?!\S)"
    r"| *\n\s*(?:(?:[\w-]*/)?[\da-f]{12,}\S*|[a-z-]+-\w*\d\w*/?) *$",
    re.MULTILINE,
)
_PRODUCT = re.compile(
    r"(?i)(?:(?:asp|ado|vb|c|dot|ml)\.net|(?:socket|draw)\.io|(?:sales)?force\.com|\w\.\w+)"
    r"(?: ?/.*)?"
)
SERVICES = (
    "linkedin|github|gitlab|bitbucket|indeed|behance|dribbble|twitter|facebook|instagram|xing"
    "|youtube|tiktok|twitch|snapchat|pinterest|vimeo|soundcloud|mastodon|bluesky|reddit|kaggle"
    "|stackoverflow|stack overflow|leetcode|hackerrank|codepen|orcid|researchgate|viadeo|goldenline"
    "|skype|wechat|telegram|whatsapp|viber|discord|kakaotalk|kakao|weibo|zalo|threema|gadu-gadu"
)
# Also ordinary words, so the value must look like a user name.
_AMBIGUOUS_SERVICES = "x|line|signal|threads|medium|teams|slack|matrix|ig|fb|qq|vk|gg"
_LABELLED_HANDLE = (
    rf"(?<![\w-])(?:(?P<service>{SERVICES})|{_AMBIGUOUS_SERVICES}|{{link_labels}})"
    r"(?:[ -](?:{number_words}|{link_labels}))?(?P<separator> *[:\t]\s*| - | )"
    r"(?P<handle>[@/]?\w[\w@/.:#-]{2,}(?<![.:]))(?=\.? *(?:$|[\t|,;*/)(-])|  | \w+:)"
)
_SERVICE_LABEL = re.compile(rf"\b(?:{SERVICES}|{_AMBIGUOUS_SERVICES}|insta):? $")
_MENTION = re.compile(r"(?<![\w@.])@[A-Za-z_][\w.]{2,30}\w(?:@[\w.]+\w)?")
_PROFILE_PATH = re.compile(r"(?<![\w/])/?in/[a-z]+[\w-]{4,}/?")
_HANDLE_SHAPE = re.compile(r"[\d_@#]|\w\.\w|[a-z][A-Z][a-z]+[A-Z]")


def find_emails(cv: CvText) -> Iterator[Span]:
    if "@" in cv.text:
        for match in _WRAPPED_EMAIL.finditer(cv.text):
            yield Span(*match.span(), EMAIL, source=_SOURCE)
    # OCR reads "@" as one of these symbols.
    folded = list(cv.folded)
    for match in re.finditer(r"(?<=\w)[©®](?=\w)", cv.text):
        folded[match.start()] = "@"
    text = "".join(folded)
    hints = compile_pattern(_EMAIL_HINT).finditer(text)
    for index in dict.fromkeys(cv.get_line_index(hint.start()) for hint in hints):
        for match in compile_pattern(_EMAIL).finditer(text, *cv.get_line_range(index)):
            # "engineer @ Acme. In 2019" is not an address.
            tld_start = max(match.start("tld"), match.start("spaced_tld"))
            if tld_start < 0 or cv.text[tld_start].islower() or cv.text[match.start()].isupper():
                yield Span(*match.span(), EMAIL, source=_SOURCE)
        for start, end in [*cv.list_cells(index), cv.get_line_range(index)]:
            # Text extraction splits a letter-spaced address: "a d a@ex am pl e.co m".
            parts = text[start:end].split()
            joined = "".join(parts)
            is_letter_spaced = len(parts) > 4 and len(joined) < min(4 * len(parts), 80)
            if is_letter_spaced and re.fullmatch(rf"[\w.+-]+@[\w.-]+\.{_TLD}", joined):
                yield Span(start, end, EMAIL, source=_SOURCE)


def find_links(cv: CvText, structure: Structure) -> Iterator[Span]:
    for index, line in enumerate(cv.lines):
        bounds = cv.get_line_range(index)
        is_in_details = structure.is_in_details(index) or structure.sections[index] == "references"
        is_short = (
            max(len(cv.text[slice(*cell)].split()) for cell in cv.list_cells(index) or [(0, 0)]) < 4
        )
        is_contact_line = (is_in_details and is_short) or "@" in line
        for match in _LINK.finditer(cv.unmasked, *bounds) if _LINK_HINT.search(line) else ():
            text = match[0].lower()
            is_bare = not match["path"] and not text.startswith(("http", "ttp", "www"))
            # In a job, a bare domain is an employer or a product: Amazon.com.
            is_own = is_contact_line or re.search(rf"\.(?:{SERVICES})\.", text)
            if (_PRODUCT.fullmatch(text) and not text.startswith(("t.me/", "x.com/"))) or (
                is_bare and not is_own
            ):
                continue
            continuation = None if is_bare else _LINK_CONTINUATION.match(cv.unmasked, match.end())
            yield Span(match.start(), (continuation or match).end(), LINK, source=_SOURCE)
        for match in _MENTION.finditer(cv.unmasked, *bounds) if "@" in line else ():
            # "@Autowired" is an annotation.
            is_labelled = re.search(SERVICES, cv.get_folded_line(index))
            if is_in_details or is_labelled or match[0][1].islower():
                label = _SERVICE_LABEL.search(cv.folded, bounds[0], match.start())
                yield Span((label or match).start(), match.end(), LINK, source=_SOURCE)
        for match in _PROFILE_PATH.finditer(cv.unmasked, *bounds) if is_in_details else ():
            yield Span(*match.span(), LINK, source=_SOURCE)
        if len(line) < 200:
            yield from _find_labelled_handles(cv, index, is_in_details=is_in_details)


def _find_labelled_handles(cv: CvText, index: int, *, is_in_details: bool) -> Iterator[Span]:
    for match in compile_pattern(_LABELLED_HANDLE).finditer(cv.folded, *cv.get_line_range(index)):
        handle = cv.text[slice(*match.span("handle"))]
        has_shape = _HANDLE_SHAPE.search(handle) is not None and len(handle) > 4
        if match["separator"] == " ":
            is_lower_case = (
                handle.islower() and match["service"] and cv.text[match.start()].isupper()
            )
            is_handle = is_in_details and (is_lower_case or (has_shape and handle.islower()))
        elif match["service"]:
            # "GitHub: Actions" lists a skill.
            is_last = not cv.text.startswith(",", match.end())
            is_handle = has_shape or is_in_details or (is_last and not handle.istitle())
        else:
            is_handle = has_shape and handle[0].islower() and not handle.endswith(".js")
        if is_handle and not re.fullmatch(SERVICES, handle.lower()):
            yield Span(*match.span(), LINK, source=_SOURCE)
    # The text of links whose addresses are not shown.
    link_names = rf"\W*(?:{SERVICES})(?:\W+(?:{SERVICES}|{{link_labels}})){{0,5}}\W*"
    if is_in_details and compile_pattern(link_names).fullmatch(cv.get_folded_line(index)):
        for cell in cv.list_cells(index):
            yield Span(*cell, LINK, source=_SOURCE)

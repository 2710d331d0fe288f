"""Cuts an advert into statements, whether it is HTML, Markdown or text without line breaks."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import pairwise

from evenhand.pipeline.vacancy.education import education_asked
from evenhand.pipeline.vacancy.headings import HEADS, heading
from evenhand.pipeline.vacancy.words import is_duty_verb, word_set, words_of

_BLOCK_TAG = re.compile(r"</?(?:p|div|br|li|ul|ol|h[1-6]|tr|table|section)\b[^<>]*>", re.I)
_TAG = re.compile(r"</?[a-z][a-z0-9:]*(?:\s[^<>]*)?/?>", re.I)
_EMPHASIS = re.compile(r"\*\*|__|`|(?<=\])\([^()\s]*\)")
_LIST_MARK = re.compile(r"^(?:[-–—*+>#?,)]+|o(?= )|\(?\d{1,2}[.)](?!\d)|\(?[a-z]\))\s*")
# Bullets, and what they turn into when an advert passes through the wrong encoding.
_BULLET = re.compile(
    r"â€¢|Â·|[•·▪●○◦■□►▶➢➤✓✔✅❖◆§\ue000-\uf8ff\ufffd]|\*(?= ?[A-Z0-9])|(?<=\S)\? (?=[A-Z])"
    r"|(?<=\.) [+#]$|(?<=[A-Za-z.:)])-(?= [A-Z\d])"
    r"|;(?= ?(?:[A-Z][a-z]|\d))|(?<=[a-z)]) \.(?=[A-Z][a-z]{3})"
    r"|(?<=[.:] )(?:[-–+#] ?|o )(?=[A-Z])|(?<=:)-|(?<= )-(?=[A-Z][a-z])"
    r"|(?<=[ .:a-z])\d{1,2}[.)] (?=[A-Z][a-z]+ [a-z])"
    r"|(?<=\.)(?:o |-(?=[A-Z]))|(?<=\S)--(?=[A-Z])|(?<=\.)o$|(?<=[a-z]{3})\.[a-h]\. (?=[A-Z])"
    r"|(?<=[a-z)]) [A-F]\. (?=Experience|Education|Licens|Skills|Knowledge)| - (?=\d+\+? years)"
)
_SHOUT = re.compile(r"\b[A-Z][A-Z']+(?: [A-Z][A-Z']+){1,7}(?= (?:[A-Z][a-z]|A |\d))")
_DASH = re.compile(r" [-–] (?=[A-Z])|(?<=[a-z.!)])-(?=[A-Z][a-z]+ (?:[a-z]|[A-Z][a-z]+ [a-z]))")
_SENTENCE_END = re.compile(
    r"(?<=[.!?]) (?=[A-Z0-9])|(?<=[A-Za-z)\d]{3}[.!?])(?:\"|(?=[A-Z][a-z']{3}|A |(?<!\d.)\d))"
    r"|(?<=[a-z]{3}[.!?])(?=[A-Z]{4}|[A-Z][a-z]{1,2} )"
    r"|(?<=[ A-Z][A-Z\d]\.)(?=[A-Z][a-z]{4})|(?<= \d\.)(?=[A-Z][a-z]{4})"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|eg|ie|vs|approx|min|incl|sr|jr|st|dr|no|inc|ph|exp|yrs?)|\b[a-z])\.$",
    re.I,
)
_GLUE = re.compile(
    r"(?<=[a-z)%])(?=[A-Z])|(?<=[A-Z+#]{2})(?=[A-Z][a-z])|(?<=[a-z]{4})(?=\d)|(?<=\d)(?=[A-Z][a-z])"
)
_MAY_BE_GLUED = re.compile(r"(?<![\w'+#)%])[\w'+#)%][a-z]*+[\w'+#)%]+")
_BARE_HEADING = re.compile(
    r"(?:Required|Preferred|Desired|Desirable|Essential)(?= [A-Z\d])(?! \w+:)"
)
_INTRODUCES = re.compile(r"\b(?:includes?|limited to|have|following|are|need)$", re.I)
# A person specification marks each row as essential or desirable: "Degree | E", "Degree (D)".
_GRADE = re.compile(r"(?: ?[|\t] ?|(?= \([ED]\)) \()(?:(E)(?:ssential)?|D(?:esirable)?)[ |)]{0,3}$")
# Headings that are plain even in the middle of a line.
_SURE_HEADS = {"qualifications", "requirements", "responsibilities", "duties"}
# A shorter run of words is one statement, unless a sure opener stands in it.
_RUN_ON = 110
# A line at least this long may have been wrapped by an editor.
_WRAPPED = 55


def statements(description: str, is_name: Callable[[str], bool]) -> list[str]:
    """Sentences, bullets and headings in order. `is_name` protects words such as PowerPoint."""
    pieces = [piece for line in _lines(description) for piece in _BULLET.split(line)]
    pieces = [part for piece in pieces for part in _unglued(piece, is_name).split("\n")]
    for cut in (_at_shouts, _at_dashes, _sentences, _at_headings, _at_capitals, _at_headings):
        pieces = [part.strip() for piece in pieces for part in cut(piece.strip())]
    return [text for piece in pieces if words_of(text := _LIST_MARK.sub("", piece))]


def _lines(description: str) -> list[str]:
    text = html.unescape(_TAG.sub("", _BLOCK_TAG.sub("\n\n", description)))
    text = text.replace("â€™", "'").replace("’", "'").replace("\u200b", "").replace("\ufeff", "")
    # Where line breaks were lost, runs of no-break spaces are often all that is left of them.
    text = re.sub(r"(?<=\S)[ \xa0]{3,}(?=[A-Z])| \xa0(?=[A-Z])", "\n\n", text)
    lines: list[list[str]] = []
    previous = ""
    for raw in unicodedata.normalize("NFKC", _EMPHASIS.sub("", text)).splitlines():
        raw = _GRADE.sub(lambda grade: " (required)" if grade[1] else " (preferred)", raw)
        line = " ".join(raw.split()).removeprefix("| ")
        if _continues(previous, line):
            lines[-1].append(line)
        else:
            lines.append([_LIST_MARK.sub("", line).strip("*_ ")])
        previous = line
    return [" ".join(parts) for parts in lines]


def _continues(previous: str, line: str) -> bool:
    if len(previous) < _WRAPPED or not line or _LIST_MARK.match(line) or previous[-1] in ".:;!?":
        return False
    last = previous.rsplit(" ", 1)[-1]
    return line[0].islower() or last.endswith(",") or last in word_set("function_words")


def _opens(word: str) -> bool:
    word = word.lower()
    return word in word_set("openers", "weak_openers", *HEADS) or is_duty_verb(word)


def _unglued(text: str, is_name: Callable[[str], bool]) -> str:
    """Put back the line break in "objectivesWork", but not in "JavaScript"."""

    def mend(token: re.Match[str]) -> str:
        parts = _GLUE.split(token[0])
        if len(parts) > 1 and token[0].isalpha() and is_name(token[0]):
            return token[0]
        mended = parts[:1]
        for left, right in pairwise(parts):
            word = re.split(r"[^\w']", left)[-1]
            glued = (
                not word
                or (word.islower() and len(word) > 3)
                or word.lower() in word_set(*HEADS)
                or right.lower() in word_set("openers", *HEADS)
                or (
                    len(word) > 1
                    and (_opens(right) or len(word) > 6 or right == "Job" or is_name(word))
                    and not is_name(word + right)
                )
            )
            mended += ["\n" * glued, right]
        return "".join(mended)

    return _MAY_BE_GLUED.sub(mend, text)


def _at_shouts(text: str) -> Iterator[str]:
    """Set apart a heading in capitals: "...two sites WHAT YOU WILL DO Support the network"."""
    start = 0
    for shout in _SHOUT.finditer(text):
        if heading(shout[0]):
            yield from (text[start : shout.start()], shout[0])
            start = shout.end()
    yield text[start:]


def _at_dashes(text: str) -> list[str]:
    """One dash is punctuation; several before capitals are bullets."""
    pieces = _DASH.split(text)
    opening = all(_opens(piece.partition(" ")[0]) for piece in pieces[1:])
    return pieces if len(pieces) > (2 if opening else 3) else [text]


def _sentences(text: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(text):
        if not _ABBREVIATION.search(text[max(start, end.start() - 8) : end.start()]):
            yield text[start : end.start()]
            start = end.end()
    yield text[start:]


def _at_headings(text: str) -> Iterator[str]:
    """Set apart a heading that shares its line: "...and reports Key Skills: Excel"."""
    if heading(text):
        yield text
        return
    label, colon, rest = text.partition(":")
    short = len(label.split()) <= 6 and label.istitle()
    if colon and heading(label + colon) and (short or _INTRODUCES.search(label)):
        yield label + colon
        text = rest
    elif (bare := _BARE_HEADING.match(text)) and heading(bare[0]):
        yield bare[0]
        text = text[bare.end() :]
    tokens = re.sub(r":(?=[A-Za-z0-9])(?<!\d:)", ": ", text).split()
    start = 0
    for index, token in enumerate(tokens):
        following = tokens[index + 1] if index + 1 < len(tokens) else "A"
        sure = token.lower() in _SURE_HEADS and token[0].isupper() and not following[0].islower()
        if token in ("Required", "Desired") and tokens[index - 1] in ("Experience", "Competencies"):
            sure = index > 1 and tokens[index - 2].islower() and not following[0].islower()
        if not (token.endswith(":") or (sure and not _is_heading_word(following))):
            continue
        first = index
        while first > max(start, index - 6) and _is_heading_word(tokens[first - 1]):
            first -= 1
        while first < index and not tokens[first][0].isupper():
            first += 1
        if index - start < 6 and heading(" ".join(tokens[start : index + 1])):
            first = start
        if tokens[first][0].isupper() and heading(label := " ".join(tokens[first : index + 1])):
            yield from (" ".join(tokens[start:first]), label)
            start = index + 1
    yield " ".join(tokens[start:])


def _is_heading_word(token: str) -> bool:
    return token != "A" and word_set("heading_words", *HEADS).issuperset(words_of(token))


def _at_capitals(text: str) -> Iterator[str]:
    """Cut a run of bullets that nothing but a capital letter separates."""
    tokens = text.split()
    start = 0
    plain = any(token.islower() and token not in word_set("function_words") for token in tokens)
    for index in range(1, len(tokens) - 1):
        sure = plain and index > 2 and tokens[index].lower() in word_set("openers")
        if (sure or len(text) > _RUN_ON) and _starts_statement(*tokens[index - 1 : index + 2]):
            yield " ".join(tokens[start:index])
            start = index
    yield " ".join(tokens[start:])


def _starts_statement(before: str, token: str, after: str) -> bool:
    if before.lower() in word_set("function_words", "unfinished") or before[-1] in "/&(-–:":
        return False
    if re.fullmatch(r"\d{1,2}(?:\+|-\d{1,2}\+?)?", token):
        return after.lower().startswith(("year", "yr")) and (
            before.lower() in word_set("requirement_heads", "desirable_heads") | {"succeed"}
            or "+" in token
        )
    if before.lower() == "experience" and education_asked(f"{token} {after}")[0]:
        return token[0].isupper()
    if not token[0].isupper() or (token.isupper() and token != "A"):
        return False
    word = token.lower().rstrip(",")
    if word in word_set("openers") or (word == "what" and after.startswith(("you", "we"))):
        return True
    if after.startswith(("candidate", "applicant")) or (after == "ideal" and word == "the"):
        return True
    if word.startswith(("candidate", "applicant")) and after in ("must", "should"):
        return True
    if before.endswith(",") or not _opens(word):
        return False
    if before[0].isupper():
        # "Design Control preferred" is one name; in "Excel Manage the books" a duty starts.
        ends_name = after.rstrip(".,") in word_set("requirement_heads", "desirable_heads", "verbs")
        return after[0].islower() and not ends_name and not (before.isupper() and word == "degree")
    return after[0].islower() or word == "high"

"""Decides which of a CV's words are fit to be repeated, and tidies them into notes."""

import re

from evenhand.pipeline.anonymise import neutralise
from evenhand.pipeline.passage import Passage
from evenhand.pipeline.profile import Job, is_job_title
from evenhand.pipeline.skills.words import singular
from evenhand.pipeline.summary.wording import is_duty, listed, may_be_noun, words

MAX_NOTE_WORDS = 32
MAX_TITLE_WORDS = 7

# No markup or chat tokens, and none of the letters that wrongly decoded text is full of.
_PLAIN = re.compile(r"(?:[^\W_ÂâÃïĂ¼]|[ ,;.%$£€&/+#~'’()–-])+")
_LEAD_IN = re.compile(r"^(?:I )?(?:[Aa]lso |(\w+ly) )?")
_STATE = re.compile(r"(?:responsible|accountable) for |in charge of |involved in ", re.IGNORECASE)
_INITIALS = re.compile(r"\b[A-Z]\.[A-Z]\.$")
# An award, or the end of a line that was wrapped.
_NO_TITLE = re.compile(r"(?i)\bof the (?:year|quarter|month)\b|\baward$|^(?:and|or|of|to|for|&) ")
_WORD = re.compile(r"[\w']+")
# Where a lost bullet may have glued two duties together: "...the budget Managed the team".
_SEAM = re.compile(r"(?<![\w-])(\w+) (?=([A-Z][a-z]+),? [a-z\d])")


def quotable(text: str) -> bool:
    """Plain running text, with nothing in it that may be personal."""
    said = _WORD.findall(re.sub("['’]s", "", text.lower()))
    return (
        bool(_PLAIN.fullmatch(text))
        and text.count("(") == text.count(")")
        and listed("unquotable").isdisjoint([*said, *map(singular, said)])
    )


def about_owner(passage: Passage) -> bool:
    """Is it a claim about the CV's owner, and not a template's advice or a firm's blurb?"""
    said = _WORD.findall(passage.neutral.lower())
    if not listed("blurb").isdisjoint(said):
        return False
    if passage.kind != "text" or passage.section != "summary":
        return True
    opening = words(passage.neutral)[:1]
    return (
        any(word.verb for word in opening)
        or not listed("self").isdisjoint(said)
        or any(is_job_title(" ".join(said[:length])) for length in range(1, MAX_TITLE_WORDS))
    )


def title(job: Job) -> str | None:
    text = neutralise(job.position or "")
    if not (quotable(text) and is_job_title(text)) or len(text.split()) > MAX_TITLE_WORDS:
        return None
    # Without dates, the line may not have been the head of a job at all.
    if not job.start_date or _NO_TITLE.search(text) or text.split()[-1] in listed("dangling"):
        return None
    if text.isupper():
        # Short words in a title in capitals are mostly initials: "HR MANAGER".
        text = re.sub(r"\w{4,}", lambda word: word[0].capitalize(), text)
        text = re.sub(r"\b(?:OF|AND|TO|FOR)\b", lambda word: word[0].lower(), text)
    return text


def looks_like_heading(passage: Passage) -> bool:
    return not passage.text.endswith(".") and any(map(is_job_title, passage.neutral.split(";")))


def _first_duty(text: str) -> str:
    for seam in _SEAM.finditer(text):
        before, after = words(seam[1]), words(seam[2])
        if not (before and after and after[0].verb) or before[0].text in listed("dangling"):
            continue
        # Not in a name such as "Sales Support team" or "Leadership Meeting".
        if seam[1].islower() or not (may_be_noun(after[0]) or after[0].verb.form == "ing"):
            return text[: seam.end(1)]
    return text


def as_note(passages: list[Passage], index: int) -> str | None:
    """A passage as a whole duty that starts with its verb, when it is one."""
    passage, following = passages[index], passages[index + 1 : index + 2]
    if passage.kind != "text" or passage.section not in ("work", "projects", "summary", "other"):
        return None
    # Where a name or a year was taken out, what is left may say something else.
    if len(_WORD.findall(passage.text)) != len(_WORD.findall(passage.neutral)):
        return None
    whole = re.sub("[‐‑]", "-", passage.neutral)
    text = _first_duty(whole)
    ended = text[-1] == "." and not _INITIALS.search(text)
    runs_on = text == whole and not ended and any(p.text[0].islower() for p in following)
    if runs_on or text[0].islower() or text.endswith((",", " and")):
        return None
    text = _LEAD_IN.sub(_unless_meaningful, text).rstrip(" .;")
    if _STATE.match(text):
        text = f"Was {text[0].lower()}{text[1:]}"
    if len(text.split()) > MAX_NOTE_WORDS or not quotable(text):
        return None
    sentence = words(text)
    # Outside a job, "Develop new skills" is a wish.
    if not is_duty(sentence, past_only=passage.job is None and passage.section != "work"):
        return None
    return text[0].upper() + text[1:]


def _unless_meaningful(lead_in: re.Match[str]) -> str:
    adverb = lead_in[1]
    return f"{adverb} " if adverb and adverb.lower() not in listed("praise") else ""

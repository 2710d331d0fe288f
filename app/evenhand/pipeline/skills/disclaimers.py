"""The clauses of a passage that claim nothing: denials, wishes and other people's work."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from evenhand.pipeline.skills.cues import NEGATIVES, REACH, STOP, cue_pattern
from evenhand.pipeline.skills.types import State
from evenhand.pipeline.skills.words import Words, singular, word_lists, word_set

# A passage has one vector, so it counts only if it claims this many words for each it disclaims.
CLAIMED = 2

_PAUSE = re.compile(rf"{STOP.pattern}|[,:()–—]|\s-")
# "Helped clients who had no experience", "led staff that were not trained"
_ABOUT_OTHERS = re.compile(r"\b(?:who (?:had |have |did |do |were |are )?|that (?:were|are) )$")


@cache
def _keys() -> dict[str, list[frozenset[str]]]:
    """The words of each cue that can disclaim a passage, under the least common of them."""
    keys = defaultdict(list)
    for section in ("denied", "never", *_CLAUSE_CUES):
        for phrase in word_lists()[section]:
            for words in (Words(phrase).plain, re.findall("[a-z]+", phrase)):
                telling = set(words) - word_set("frequent") or set(words)
                key = max(sorted(telling), key=lambda word: (word in NEGATIVES, len(word)))
                keys[key].append(frozenset(words))
    return dict(keys)


def may_disclaim(words: Sequence[str]) -> bool:
    """A quick test that spares most passages the rules; "don't" may be one word or two."""
    keys = _keys()
    if keys.keys().isdisjoint(words):
        return False
    present = set(words)
    return any(cue <= present for word in present for cue in keys.get(word, ()))


def is_unclaimed(words: Words) -> bool:
    """Whether the text denies something, or tells largely of hopes or of other people's work.

    Its gist is then no evidence.
    """
    if not may_disclaim(words.plain):
        return False
    text = cue_pattern("boasts").sub("", " ".join(words.plain) + " ")
    for section in ("denies", "denied", "never"):
        for cue in cue_pattern(section).finditer(text):
            if not _ABOUT_OTHERS.search(text, max(cue.start() - 16, 0), cue.start()):
                return True
    clauses = disclaimers(words)
    governed = {index for clause in clauses for index in clause.governed}
    cues = {index for clause in clauses for index in clause.cue}
    content = {i for i, word in enumerate(words.plain) if word not in word_set("function words")}
    claimed = [words.plain[index] for index in content - governed - cues]
    # "Hoping to move into HR after six years in payroll"
    if not clauses or "years" in claimed or "background" in claimed:
        return False
    return not claimed or len(claimed) < CLAIMED * len(content & governed)


def claimed_text(words: Words) -> str:
    """The text without what it denies, hopes for or leaves to others."""
    governed = {index for clause in disclaimers(words) for index in clause.governed}
    kept = ("" if index in governed else word for index, word in enumerate(words.raw))
    return "".join(gap + word for gap, word in zip(words.gaps, [*kept, ""], strict=True))


class Disclaimer(NamedTuple):
    """A cue, and the words that it keeps from being a claim. `state` is None for others' work."""

    cue: range
    governed: range
    state: State | None


def disclaimers(words: Words, start: int = 0, end: int | None = None) -> list[Disclaimer]:
    """The clauses that claim nothing, of those whose cue lies among these words."""
    plain = words.plain[start:end]
    if not may_disclaim(plain):
        return []
    text = " ".join(plain) + " "
    found = []
    for section, read in _CLAUSE_CUES.items():
        first, counted = start, 0
        for match in cue_pattern(section).finditer(text):
            first, counted = first + text.count(" ", counted, match.start()), match.start()
            cue = range(first, first + match[0].count(" "))
            if all(map(words.joined, cue[1:])) and (clause := read(words, cue)):
                found.append(clause)
    return found


def _denial(words: Words, cue: range) -> Disclaimer | None:
    """Only the writer's own: "trained staff with no experience in payroll" denies nothing."""
    if not _is_own(words, cue) or "longer" in words.plain[cue.start : cue.stop]:
        return None
    if cue_pattern("boasts").match(" ".join(words.plain[cue.start : cue.stop + 4]) + " "):
        return None
    return Disclaimer(cue, _rest_of_clause(words, cue), "negated")


def _omission(words: Words, cue: range) -> Disclaimer | None:
    return Disclaimer(cue, _rest_of_clause(words, cue), None)


def _wish(words: Words, cue: range) -> Disclaimer | None:
    """Not in "advised students hoping to get into law" or "joined to gain experience in tax"."""
    lead = _lead(words, cue)
    if lead and (words.plain[cue.start] == "interest" or not _is_own(words, cue)):
        theirs = not word_set("served").isdisjoint(words.plain[lead.start : lead.stop][-3:])
        if theirs or _is_action(words, lead.start) or any(_is_past(words, i) for i in lead[-4:]):
            return None
    # "Hoping to use ten years of payroll" and "keen to return to nursing" look back.
    if not word_set("builds on").isdisjoint(words.plain[cue.stop : cue.stop + 2]):
        return None
    return Disclaimer(cue, _rest_of_clause(words, cue, wish=True), "in_progress")


def _plan(words: Words, cue: range) -> Disclaimer | None:
    """These cues are also ordinary words, as in "wrote a plan to cut costs"."""
    # "Training and planning to resolve faults"
    listed = _is_listed(words, cue)
    # "Plan to actual variances", "planning to delivery"
    stage = words.after(cue.stop) in word_set("stages")
    if (listed or stage) and words.plain[cue.start] in ("plan", "planning"):
        return None
    return _wish(words, cue) if _is_own(words, cue) else None


def _job_sought(words: Words, cue: range) -> Disclaimer | None:
    """Not in "seeking a role in payroll, where I have ten years' experience"."""
    rest = words.plain[cue.start : cue.stop + REACH]
    return _wish(words, cue) if word_set("seasoned").isdisjoint(rest) else None


def _others_work(words: Words, cue: range) -> Disclaimer | None:
    """As in "my manager was in charge of payroll", but not "my manager and I ran payroll"."""
    if not _is_own(words, cue) or not words.joined(cue.stop):
        return None
    # "Clients, vendors and others Developed tests": a list, and a bullet run on to it.
    if (_is_listed(words, cue) and len(cue) == 1) or words.raw[cue.stop].istitle():
        return None
    verb = cue_pattern("did").match(" ".join(words.plain[cue.stop : cue.stop + 7]) + " ")
    if not verb:
        return None
    cue = range(cue.start, cue.stop + verb[0].count(" "))
    governed = _rest_of_clause(words, cue, own_verbs=False)
    # "My manager ran payroll with me", "my manager managed to get me onto payroll"
    shared = not word_set("me").isdisjoint(words.plain[cue.start : governed.stop + 1])
    return None if shared else Disclaimer(cue, governed, None)


def _looking_on(words: Words, cue: range) -> Disclaimer | None:
    """As in "sat next to the team that ran payroll", but not "sat beside staff to teach it"."""
    # To watch over people, or for them, is work.
    if not _is_own(words, cue) or words.after(cue.stop) in ("over", "for", "out"):
        return None
    for index in range(cue.stop, min(cue.stop + 5, len(words))):
        # "Watching people's body language"
        if not words.joined(index) or words.raw[index].endswith(("'s", "’s")):
            break
        if singular(words.plain[index]) in word_set("workers"):
            after = words.after(index + 1)
            if after in ("that", "who", "which"):
                last = index + 2
            elif after and after not in word_set("function words"):
                last = index + 1
            else:
                return None if after == "to" else Disclaimer(cue, range(cue.stop, index + 1), None)
            end = _rest_of_clause(words, range(cue.start, min(last + 1, len(words)))).stop
            taught = "them" in words.plain[index:end]
            return None if taught else Disclaimer(cue, range(cue.stop, end), None)
    return None


def _left_to_others(words: Words, cue: range) -> Disclaimer | None:
    """As in "planning rotas was done by my manager", but not "ensured it was done by Friday"."""
    subject = _lead(words, cue)
    if not subject or _is_action(words, subject.start) or any(_is_past(words, i) for i in subject):
        return None
    if words.plain[cue[-1]] == "by" and not names_others(words, cue.stop):
        return None
    return Disclaimer(cue, subject, None)


_CLAUSE_CUES: dict[str, Callable[[Words, range], Disclaimer | None]] = {
    "denies": _denial,
    "omits": _omission,
    "aspires": _wish,
    "hopes": _wish,
    "plans": _plan,
    "seeks job": _job_sought,
    "others": _others_work,
    "looks on": _looking_on,
    "not theirs": _left_to_others,
}


def names_others(words: Words, index: int) -> bool:
    """Without the writer, who has a part in what is done "by a colleague under my direction"."""
    text = " ".join(words.plain[index : index + 6]) + " "
    shared = " under my " in text or not word_set("me").isdisjoint(text.split())
    return bool(cue_pattern("others").match(text)) and not shared


def _is_listed(words: Words, cue: range) -> bool:
    return words.before(cue.start) == "and" or "," in words.gaps[cue.start]


def _is_past(words: Words, index: int) -> bool:
    word = words.plain[index]
    if word in word_set("past forms") or word in word_set("other past forms"):
        return True
    return word.endswith("ed") and word not in word_set("not verbs")


def _is_action(words: Words, index: int) -> bool:
    """Whether the word can open a duty: "managed", "manage" or "manages"."""
    word = singular(words.plain[index])
    return _is_past(words, index) or word in word_set("actions") or word in word_set("duties")


def _opens_clause(words: Words, index: int) -> bool:
    return bool(_PAUSE.search(words.gaps[index])) or words.plain[index - 1] in word_set("links")


def _lead(words: Words, cue: range) -> range:
    """The words of the cue's clause that come before it."""
    first = cue.start
    while first > max(cue.start - REACH, 0) and not _opens_clause(words, first):
        first -= 1
    return range(first, cue.start)


def _is_own(words: Words, cue: range) -> bool:
    """Whether the cue opens its clause, but for words such as "I have"."""
    lead = [words.plain[index] for index in _lead(words, cue)]
    lead = [word for word in lead if word not in word_set("own lead")]
    return not lead or (lead[-1] == "and" and "who" not in lead)


def _rest_of_clause(
    words: Words, cue: range, *, wish: bool = False, own_verbs: bool = True
) -> range:
    """From the cue to where a claim may begin. Without `own_verbs`, "and ran" is not one."""
    limit = min(cue.stop + REACH, len(words))
    for index in range(cue.stop, limit):
        word, gap, before = words.plain[index], words.gaps[index], words.plain[index - 1]
        ends = bool(STOP.search(gap)) or word in word_set("new claim")
        if index == cue.stop:
            # "With no experience built a payroll system"
            ends = ends or (before in word_set("possessions") and _is_past(words, index))
        elif wish:
            ends = ends or word in word_set("builds on")
        if wish and word == "with":
            # "Eager to learn with a good knowledge of Excel"
            ends = ends or not word_set("assets").isdisjoint(words.plain[index : index + 7])
        if _PAUSE.search(gap):
            # Only a list of activities runs on: "planning rotas, writing bids or hiring".
            listed = before not in word_set("possessions") and "," in gap and not wish
            ends = ends or not (listed and word.endswith("ing") and _offers_or(words, index))
        elif index > cue.stop and own_verbs:
            claims = word in word_set("turns") or word in word_set("able")
            joined = before == "and" and (claims or _is_action(words, index))
            # Bullets that have lost their line breaks.
            far = index - cue.stop > 4 and before not in word_set("function words")
            fresh = _is_past(words, index) or (far and words.raw[index - 1].islower())
            ends = ends or joined or (fresh and words.raw[index].istitle())
        if ends:
            return range(cue.stop, index)
    return range(cue.stop, limit)


def _offers_or(words: Words, start: int) -> bool:
    return not {"or", "nor"}.isdisjoint(words.plain[start : start + REACH])

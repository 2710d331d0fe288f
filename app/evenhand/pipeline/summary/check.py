"""Accepts from the LLM only what its notes say.

Looking for known kinds of invention would miss the unknown ones, so the check works the other way
round: a sentence must be made of the notes' own clauses, word for word and in order, each from
its verb to a place where it can end. The LLM may choose and join clauses, put them in the past
tense, shorten them and drop filler. It cannot add a word, move a number or a skill to another
clause, or lose a "not" or a "helped".
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from evenhand.pipeline.summary.clauses import Note, is_filler
from evenhand.pipeline.summary.wording import Word, past, words


class _Place(NamedTuple):
    """One way to read the sentence so far."""

    note: Note
    start: int
    at: int
    # Notes that the sentence has left, and may not come back to.
    left: frozenset[Note]
    # The sentence's word that opened this clause.
    opener: Word


def _is_past_of(word: Word, source: Word) -> bool:
    return source.verb is not None and word.text == past(source.verb)


def _opened(notes: list[Note], word: Word, place: _Place | None) -> Iterator[_Place]:
    for note in notes:
        left = place.left | ({place.note} - {note}) if place else frozenset()
        first = place.at if place and place.note is note else 0
        for start in note.starts:
            if note not in left and start >= first and _is_past_of(word, note.words[start]):
                yield _Place(note, start, start + 1, left, word)


def _continued(place: _Place, word: Word) -> Iterator[_Place]:
    note, joint = place.note, ""
    for i in range(place.at, len(note.words)):
        source = note.words[i]
        joint = joint or source.joint
        # Commas may come and go, but not an "and".
        tied = {joint, word.joint} != {"", "and"}
        if tied and (word.text == source.text or (i in note.verbs and _is_past_of(word, source))):
            yield place._replace(at=i + 1)
        if not is_filler(source):
            return


def supported(sentence: str, notes: list[str]) -> str:
    """The longest start of a sentence, from its verb, that the notes bear out. May be empty."""
    sources = [Note(note) for note in notes]
    written = list(takewhile(lambda word: word.joint != ".", words(sentence)))
    if not written or written[0].start:
        return ""
    best = ""
    places = set(_opened(sources, written[0], None))
    for word, following in zip(written[1:], [*written[2:], None], strict=False):
        reached: set[_Place] = set()
        for place in places:
            reached.update(_continued(place, word))
            if word.joint and place.note.can_end(place.start, place.at):
                reached.update(_opened(sources, word, place))
        places = reached
        # A mere pause will do only where the writer, too, ended a clause.
        ended = following is None or bool(following.joint and following.verb)
        if whole := [p.opener for p in places if p.note.can_end(p.start, p.at, surely=not ended)]:
            best = _closed(sentence[: word.end], min(whole, key=lambda opener: opener.start))
    return " ".join(best.split())


def _closed(text: str, opener: Word) -> str:
    """Set the last clause off by ", and", so that it is not read as part of the one before."""
    if not opener.start:
        return text
    before = re.sub(r"(?:and|as well as|&) $", "", text[: opener.start]).rstrip(" ,;")
    return f"{before}, and {text[opener.start :]}"

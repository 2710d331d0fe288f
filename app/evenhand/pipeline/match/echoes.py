"""Finds the passages of a CV that only repeat the advert: pasted, or stuffed with its words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Literal

from evenhand.pipeline.match.dossier import Dossier, tokens
from evenhand.pipeline.vacancy.words import word_set

# A run of this many words in the advert's order is a quotation.
_RUN = 4
# The share of a passage that must be quotations for it to be a copy.
_COPIED_SHARE = 0.7
# Honest CVs share a stock phrase or two with an advert. A paste has this many of either.
_PASTED_WORDS = 40
_PASTED_PASSAGES = 4
# Lists are stuffed when at least the first share of each is the advert's words, and the second
# share of those words is found nowhere else in the CV. The purer a list, the less it takes.
_STUFFED_SHARES = ((0.5, 0.8), (0.9, 0.5))
_STUFFED_WORDS = 8
_UNBACKED_WORDS = 5
_UNBACKED_SKILL_WORDS = 4
_MANY_WORDS = 16
_REPEATS = 4
# The advertised title is planted when it is tacked on to this many sentences, and to this share of
# them divided by its words. Within sentences it takes twice as many, and the whole share: a clerk
# may well name "data entry" in most lines of a short CV.
_PLANTED = 6
_PLANTED_SHARE = 0.8
_PAUSE = re.compile(r"[,:–—]| - ")

# What a CV's jobs have been, beside the advertised one.
Past = Literal["same job", "like work", "other work"]
# How many of the advert's skills, and what share, a CV must claim without a job to show for them.
_BARE_SKILLS = {"same job": (12, 0.7), "like work": (8, 0.5), "other work": (5, 0.4)}


def _runs(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Each run of _RUN words."""
    return zip(words, words[1:], words[2:], words[3:], strict=False)


class Echoes:
    def __init__(
        self, title: str, role: str, versions: list[str], requirements: str, skills: set[str]
    ) -> None:
        """`versions` are the advert's text in each form that it might be pasted in."""
        self._skills = skills
        texts = [tokens(text) for text in (*versions, requirements)]
        self._small = word_set("function_words")
        self._role = frozenset(tokens(role)) - self._small
        self._title = self._small.union(tokens(title), self._role)
        self._skill_words = frozenset(tokens(" ".join(skills))) - self._small
        self._words = self._skill_words.union(*texts)
        self._runs = frozenset(run for words in texts for run in _runs(words))
        # Most of a short advert, or of its requirements, is a paste; a mere job title never is.
        self._pasted_words = min(_PASTED_WORDS, max(_COPIED_SHARE * len(texts[-1]), 3 * _RUN))

    def find(self, cv: Dossier, past: Past) -> dict[str, set[int]]:
        """For each flag that applies, the passages that it is about.

        Someone who has done such work may well list just the skills that it asks for.
        """
        words, known = cv.words, self._words.__contains__
        shares = [sum(map(known, each)) / (len(each) or 1) for each in words]
        pasted = self._pasted(cv, shares)
        lists = [
            index
            for index, share in enumerate(shares)
            if share >= _STUFFED_SHARES[0][0] and index not in pasted and self._is_list(cv, index)
        ]
        stuffed = self._bare_claims(cv, pasted, past) | self._planted(cv, past)
        for purity, hollowness in _STUFFED_SHARES:
            pure = {index for index in lists if shares[index] >= purity}
            claimed = Counter(word for index in pure for word in words[index])
            if claimed.total() < _STUFFED_WORDS:
                break
            keywords = self._words.intersection(claimed) - self._small
            rest = (each for i, each in enumerate(words) if i not in pure and i not in pasted)
            unbacked = keywords.difference(*rest)
            repeated = sum(claimed[word] for word in unbacked if claimed[word] >= _REPEATS)
            suspect = past == "other work" or (past == "like work" and len(unbacked) >= _MANY_WORDS)
            hollow = suspect and self._is_hollow(keywords, unbacked, hollowness)
            if hollow or repeated >= _STUFFED_WORDS:
                stuffed |= pure
        found = {"advert_copied": pasted, "keyword_stuffing": stuffed}
        return {flag: indexes for flag, indexes in found.items() if indexes}

    def _planted(self, cv: Dossier, past: Past) -> set[int]:
        """Sentence after sentence with the advertised title, from someone who never had it."""
        if past == "same job" or not self._role:
            return set()
        sentences = [index for index, kind in enumerate(cv.kinds) if kind == "text"]
        planted = {index for index in sentences if self._role.issubset(cv.words[index])}
        most = _PLANTED_SHARE * len(sentences)
        if len(planted) >= max(2 * _PLANTED, most):
            return planted
        tacked = sum(self._is_tacked_on(cv, index) for index in planted)
        return planted if tacked >= max(_PLANTED, most / len(self._role)) else set()

    def _is_tacked_on(self, cv: Dossier, index: int) -> bool:
        """As in "Iced cakes as project manager" and "Project manager: iced cakes"."""
        ending = takewhile(self._title.__contains__, reversed(cv.words[index]))
        opening, *rest = _PAUSE.split(cv.neutral[index], maxsplit=1)
        label = tokens(opening) if rest else []
        return self._role.issubset(ending) or self._role <= set(label) <= self._title

    def _bare_claims(self, cv: Dossier, pasted: set[int], past: Past) -> set[int]:
        """The passages that claim most of the advert's skills, when no job bears them out."""
        least, share = _BARE_SKILLS[past]
        enough = max(least, share * len(self._skills))
        named = cv.mentions.keys() & self._skills
        if len(named) < enough:
            return set()
        claims = [
            {passage for passage, state, _ in cv.mentions[name] if state == "held"} - pasted
            for name in named
        ]
        bare = [each for each in claims if each and all(self._is_bare(cv, i) for i in each)]
        return set().union(*bare) if len(bare) >= enough else set()

    def _is_bare(self, cv: Dossier, index: int) -> bool:
        if cv.sections[index] in ("education", "certificates"):
            return False
        return not cv.practice[index] or self._is_list(cv, index)

    def _pasted(self, cv: Dossier, shares: list[float]) -> set[int]:
        copies = {}
        for index, each in enumerate(cv.words):
            # A paste can run on from a line of the CV's own, so a long quotation is enough.
            enough = min(_COPIED_SHARE * len(each), 3 * _RUN)
            if shares[index] * len(each) + 0.5 < enough or self._runs.isdisjoint(_runs(each)):
                continue
            starts = [at for at, run in enumerate(_runs(each)) if run in self._runs]
            quoted = len({at + offset for at in starts for offset in range(_RUN)})
            # Listing skills in the advert's order is not quoting it.
            listed = cv.kinds[index] == "list" and cv.sections[index] == "skills"
            if quoted >= enough and not listed:
                copies[index] = quoted
        if sum(copies.values()) < self._pasted_words and len(copies) < _PASTED_PASSAGES:
            return set()
        # Lines that are too short or too garbled to quote belong to the paste that they adjoin.
        suspects = [index for index, share in enumerate(shares) if share >= _COPIED_SHARE]
        pasted = set(copies)
        for step, order in ((-1, suspects), (1, suspects[::-1])):
            for index in order:
                if index + step in pasted:
                    pasted.add(index)
        # A job title is the candidate's own, unless the paste is all that is said of the job.
        pasted = {index for index in pasted if cv.kinds[index] != "title"}
        own = {job for i, job in enumerate(cv.jobs) if i not in pasted and cv.kinds[i] == "text"}
        copied = {cv.jobs[index] for index in pasted} - own - {None}
        return pasted | {index for index, job in enumerate(cv.jobs) if job in copied}

    def _is_hollow(self, keywords: frozenset[str], unbacked: frozenset[str], share: float) -> bool:
        skills = keywords & self._skill_words
        if len(skills - unbacked) >= max(_UNBACKED_WORDS, len(skills) / 2):
            return False
        # Many an honest list is all "communication, teamwork, attention to detail".
        if len(skills & unbacked) < _UNBACKED_SKILL_WORDS and len(unbacked) < _MANY_WORDS:
            return False
        enough = max(_UNBACKED_WORDS, share * len(keywords))
        return len(keywords) >= _STUFFED_WORDS and len(unbacked) >= enough

    def _is_list(self, cv: Dossier, index: int) -> bool:
        """Keywords run together without commas still lack the small words of a sentence."""
        kind, words = cv.kinds[index], cv.words[index]
        if kind != "text":
            return kind == "list"
        return len(words) >= 8 and sum(map(self._small.__contains__, words)) <= len(words) // 12

"""The ways in which a note can be shortened without changing what it says."""

from collections.abc import Iterator

from evenhand.pipeline.summary.wording import Word, listed, may_be_noun, past, words

# Shorter clauses say too little: "provided support".
MIN_WORDS = 4
ENOUGH_WORDS = 8


def _limits(word: Word) -> bool:
    parts = word.text.strip("()").replace(",", " ").split()
    return word.text.endswith("n't") or not listed("qualifiers").isdisjoint(parts)


def is_filler(word: Word) -> bool:
    return (word.text in listed("praise") or word.text.startswith("(")) and not _limits(word)


class Note:
    """Places are indexes into `words`. A clause runs from one of `starts` to one of `pauses`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = words(text)
        # The length of the opening run of verbs, as in "Hire, train and schedule".
        self.run = 1
        while self.run < len(self.words) - 1 and self._parallel(self.run):
            self.run += 1
        # The verbs whose subject is the CV's owner.
        self.verbs = {*range(self.run), *self._later_verbs()}

        # No clause leaves out a word that limits the claim, nor what that word governs.
        limits = [i for i, word in enumerate(self.words) if _limits(word)]
        self.starts = {i for i in self.verbs if not limits or i == 0}
        cuts = range(max([self.run, *(i + 2 for i in limits)]) + 1, len(self.words))
        # At `ends` a clause is surely whole; at the other pauses only a reader can tell.
        self.ends = {len(self.words), *filter(self._ends_before, cuts)}
        self.pauses = self.ends | set(filter(self._pauses_before, cuts))

    def _parallel(self, i: int) -> bool:
        first, word = self.words[0].verb, self.words[i]
        return bool(first and word.verb and word.joint and word.verb.form == first.form)

    def _later_verbs(self) -> Iterator[int]:
        for i, word in enumerate(self.words[:-2]):
            # After these, a verb may be another person's, or only an aim.
            if word.verb and word.verb.base in listed("sharing"):
                return
            if word.text in ("who", "that") or (word.text == "to" and self.words[i + 1].verb):
                return
            # Not "damaged and returned goods".
            adjective = i >= self.run and word.text.endswith("ed")
            if self._parallel(i + 1) and not adjective and not self._may_be_noun(i + 1):
                yield i + 1

    def _may_be_noun(self, i: int) -> bool:
        word, following = self.words[i : i + 2]
        article = self.text[word.end : following.start].strip() in listed("articles")
        return may_be_noun(word) and not article

    def _complete(self, i: int) -> bool:
        last = self.words[i - 1]
        if last.text == "order" and self.words[i - 2].text == "in":
            return False
        hyphenated = self.text[last.end : last.end + 1] == "-"
        hanging = last.text in listed("dangling") or last.text.endswith(("ed", "ly"))
        return not (hyphenated or hanging or (last.verb and self._opens_clause(i - 1)))

    def _opens_clause(self, i: int) -> bool:
        word = self.words[i]
        return i in self.verbs or self.words[i - 1].text == "to" or word.text.endswith("ing")

    def _ends_before(self, i: int) -> bool:
        word = self.words[i]
        # "..., saving an hour a day", and not an item of "planning, testing and ...".
        result = word.text.endswith("ing") and word.verb and not self.words[i - 1].joint
        adds_on = word.joint == "," and (word.text == "that" or bool(result))
        return self._complete(i) and (i in self.verbs or word.text in listed("aside") or adds_on)

    def _pauses_before(self, i: int) -> bool:
        word, rest = self.words[i], self.words[i + 1 : i + 2]
        purpose = word.text == "to" and any(w.verb and w.verb.form == "base" for w in rest)
        purpose = purpose or self.text.startswith("in order to ", word.start)
        opens = word.text in listed("phrase") or (word.text.startswith("(") and not rest)
        return self._complete(i) and word.joint != "and" and (purpose or opens)

    def can_end(self, start: int, end: int, surely: bool = False) -> bool:
        long_enough = end - start >= MIN_WORDS or end == len(self.words)
        return long_enough and end in (self.ends if surely else self.pauses)

    def clauses(self) -> Iterator[tuple[int, int, str]]:
        """Start, end and text of the clauses worth writing, in the past tense, without filler."""
        for start in self.starts:
            ends = [end for end in sorted(self.pauses) if start < end and self.can_end(start, end)]
            # Past a comfortable length, only a figure is worth going on for.
            figures = [i for i, word in enumerate(self.words) if any(map(str.isdigit, word.text))]
            enough = max([start + ENOUGH_WORDS, *(i + 1 for i in figures)])
            for end in ends:
                yield start, end, self._text(start, end)
                if end >= enough:
                    break

    def _text(self, start: int, end: int) -> str:
        text = ""
        for i in range(start, end):
            word = self.words[i]
            spelt = self.text[word.start : word.end]
            gap = self.text[self.words[i - 1].end : word.start] if i > start else ""
            following = self.text[word.end : self.words[i + 1].start] if i + 1 < end else ""
            if not (is_filler(word) and not spelt[0].isupper() and gap == following == " "):
                text += gap + (past(word.verb) if word.verb and i in self.verbs else spelt)
        return text


def phrasings(notes: list[str]) -> set[str]:
    """Sentences that show every way to word a clause, to go on to a later one, and to finish.

    Only a clause of the last note finishes a sentence, so that a writer held to these cannot
    stop after the first.
    """
    clauses = [(n, *clause) for n, note in enumerate(notes) for clause in Note(note).clauses()]
    found = {f"{text}." for n, _, _, text in clauses if n == len(notes) - 1}
    for n, _, end, first in clauses:
        for later, start, _, second in clauses:
            if (later, start) >= (n, end):
                opening = " ".join(second.split()[:MIN_WORDS])
                found |= {f"{first}{joint} {opening}" for joint in (" and", ",", ", and")}
    return found

"""Masks the candidate's name wherever it recurs, but not the same word as job content."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import permutations

from evenhand.inference.labels import SpanLabel
from evenhand.inference.tagger import Span
from evenhand.pipeline.anonymise.common_words import is_common_word, is_english_job_word
from evenhand.pipeline.anonymise.cv_text import LETTER_SPACED, CvText, Range
from evenhand.pipeline.anonymise.identity_words import compile_pattern, get_words
from evenhand.pipeline.anonymise.recognisers.names.layout_evidence import LARGE_SIZE
from evenhand.pipeline.anonymise.recognisers.names.tokens import LETTER, NON_LATIN
from evenhand.pipeline.anonymise.spans import LINK, NAME
from evenhand.text.folding import aligned_fold, fold, words_in

_SOURCE = "name_mentions"
_WORD = re.compile(rf"{LETTER}+")
_GAP = re.compile(r"[ .,'’ʻ‘\"“”()_·・‐‑-]{1,4}|[\t/]| *\n")
_UNSPACED_SCRIPT = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]{2,}")
_INITIALS_BEFORE = re.compile(r"(?<![\w.'’])(?:[^\W\d_]\. ?){1,6}$|^(?:[A-Z] ){1,2}$")
_INITIALS_AFTER = re.compile(r",? (?:[A-Z]\.[ -]?){0,2}[A-Z]\.|(?: [A-Z]){1,3}(?= *(?:$|[\t|,(]))")
_USER_NAME = re.compile(r"(?<![\w.@-])[^\W\d][\w.-]{5,40}(?<![.-])")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_CONTEXT_LENGTH = 40
# The tagger's score above which one part of the name, in a sentence, refers to the person.
_PART_THRESHOLD = 0.3
_WORK_LABELS: tuple[SpanLabel, ...] = ("title", "skill", "employer", "school", "place", "date")
_MIN_OCR_SIMILARITY = 0.8
_MAX_SUFFIX_LENGTH = 3


class MentionFinder:
    def __init__(self, cv: CvText, names: list[str], sentences: list[Range]) -> None:
        self._cv, self._names, self._sentences = cv, names, sentences
        split_names = [_WORD.findall(name) for name in names]
        words = [word for name in split_names for word in name]
        self._initials = {fold(word)[:1] for word in words}
        words = [word for word in words if len(word) > 1 or NON_LATIN.search(word)]
        # E, I, O and U are complete surnames.
        words += [word for name in names for word in re.findall(r"(?<!\S)[EIOU](?!\S)", name)]
        self._parts = {fold(form) for w in words for form in (w, w.lower().translate(_UMLAUTS))}
        self._parts -= {""}
        pairs = list(permutations(sorted(self._parts)[:12], 2))
        compounds = {first + second for first, second in pairs}
        compounds |= {first[0] + second for first, second in pairs if len(second) > 4}
        compounds |= {fold("".join(name)) for name in split_names if len(name) > 1}
        self._compounds = {compound for compound in compounds if len(compound) > 5}

    def find_mentions(self) -> Iterator[Span]:
        cv = self._cv
        for run in {run for name in self._names for run in _UNSPACED_SCRIPT.findall(name)}:
            for match in re.finditer(re.escape(run), cv.unmasked):
                yield Span(*match.span(), NAME, source=_SOURCE)
        for match in LETTER_SPACED.finditer(cv.unmasked):
            joined = "".join(words_in(match[0]))
            if joined in self._parts or any(len(p) > 3 and p in joined for p in self._parts):
                yield Span(*match.span(), NAME, source=_SOURCE)
        yield from self._find_user_names()
        words = list(_WORD.finditer(cv.unmasked))
        position = 0
        for first, word in enumerate(words):
            if word.start() >= position and self._is_part(word[0]):
                last = self._find_last_word(words, first)
                if bounds := self._get_mention(word.start(), words[last].end()):
                    position = bounds[1]
                    yield Span(*bounds, NAME, source=_SOURCE)

    def _find_user_names(self) -> Iterator[Span]:
        """Tokens such as "tobywren_eats", which have a part of the name and are not words."""
        fragments = [part for part in self._parts if len(part) > 3] + list(self._compounds)
        for match in _USER_NAME.finditer(self._cv.unmasked):
            if re.search(r"[\d_]|[a-z]\.[a-z]", match[0]) and match[0][0].islower():
                letters = "".join(words_in(match[0]))
                if any(fragment in letters for fragment in fragments):
                    yield Span(*match.span(), LINK, source=_SOURCE)

    def _is_common(self, word: str) -> bool:
        """Whether `word` is frequent enough to be a term, a firm or a town too."""
        if len(word) < 4:
            return True
        if word.lower() != word and re.search(rf"\b{re.escape(word.lower())}\b", self._cv.unmasked):
            return True
        return is_common_word(word, self._cv.tagger)

    def _is_part(self, word: str) -> bool:
        key = fold(word)
        if key in self._parts or key in self._compounds:
            return True
        if len(key) < 5 or word.islower():
            return False
        is_ocr = "ocr" in self._cv.document.flags
        return any(
            # Inflected forms: "Quennells", "Kowalskiego".
            (
                len(part) > 5
                and key.startswith(part[:-1])
                and len(key) - len(part) <= _MAX_SUFFIX_LENGTH
            )
            or (
                is_ocr
                and abs(len(part) - len(key)) < 2
                and SequenceMatcher(None, part, key).ratio() >= _MIN_OCR_SIMILARITY
            )
            for part in self._parts
        ) and not self._is_common(word)

    def _find_last_word(self, words: list[re.Match[str]], first: int) -> int:
        """The end of the name that starts at `words[first]`, past initials and a middle name."""
        last = first
        for index in range(first + 1, min(len(words), first + 10)):
            word, previous = words[index][0], words[index - 1]
            gap = self._cv.unmasked[previous.end() : words[index].start()]
            if not _GAP.fullmatch(gap) or (". " in gap and len(previous[0]) > 3):
                break
            if "\n" in gap and (word.islower() or fold(word) == fold(previous[0])):
                break
            # A syllable may be one letter: "Ji-a".
            if self._is_part(word) or (gap == "-" and fold(word) in self._initials):
                last = index
            elif len(word) > 1 and fold(word) not in get_words("name_particles"):
                is_middle_name = index == last + 1 and word[0].isupper() and gap == " "
                if not is_middle_name:
                    break
        return last

    def _get_mention(self, start: int, end: int) -> Range | None:
        """The range with the adjacent initials, or None if it does not refer to the person."""
        cv = self._cv
        text = cv.text[start:end]
        index = cv.get_line_index(start)
        before = cv.unmasked[max(cv.line_starts[index], start - _CONTEXT_LENGTH) : start]
        after = cv.unmasked[end : end + _CONTEXT_LENGTH].partition("\n")[0]
        leading, trailing = (
            len(match[0]) if match and fold(match[0]).strip(", ")[:1] in self._initials else 0
            for match in (_INITIALS_BEFORE.search(before), _INITIALS_AFTER.match(after))
        )
        sentence = next((s for s in self._sentences if s[0] <= start < s[1]), (start, end))
        segment = cv.get_segment(*sentence)
        name_score = segment.get_mean_score("name", within=(start, end))
        words = _WORD.findall(text)
        if len(set(map(fold, words))) > 1:
            is_term = (text.islower() and len(cv.lines[index]) > 60) or re.search("[,/]", text)
            is_mention = (
                not is_term
                or name_score > _PART_THRESHOLD
                or not all(map(self._is_common, words))
                or self._is_isolated(index, text)
            )
        elif (
            ((leading or trailing) and not text.islower())
            or NON_LATIN.search(text)
            or self._is_isolated(index, text)
        ):
            is_mention = True
        elif self._is_common(words[0]):
            work_score = segment.get_mean_score(*_WORK_LABELS, within=(start, end))
            is_article = aligned_fold(text) in get_words("connectors") and len(text) < 4
            is_in_phrase = re.match(r"['’]s [A-Z]", after) or is_english_job_word(text)
            threshold = 0.9 if is_in_phrase else max(_PART_THRESHOLD, work_score)
            is_tagged = name_score > threshold and not is_article
            is_person = is_tagged or self._has_person_context(text, before, after)
            is_mention = is_person and not text.islower()
        else:
            work_score = segment.get_mean_score("title", "skill", within=(start, end))
            is_mention = work_score < 0.5 or name_score > _PART_THRESHOLD
        if not is_mention:
            return None
        has_open_bracket = text.count("(") > text.count(")") or text.count('"') % 2 or "“" in text
        closing = re.match(r"[)\"”]|" if has_open_bracket else r"\d{1,4}\b|", after)
        return start - leading, end + (trailing or (closing.end() if closing else 0))

    def _has_person_context(self, word: str, before: str, after: str) -> bool:
        """Whether a common word follows an honorific, or is the subject or owner in a sentence."""
        if re.match(r" [A-Z&]|-|['’]s [A-Z]", after):
            return False
        if compile_pattern(r"\b(?:{honorifics}\.?|{introductions}|{closings},) $").search(
            fold(before)
        ):
            return True
        # After a proper noun it is part of a longer name: "Goldman Sachs is ...".
        if not word.istitle() or len(word) < 2 or re.search(r"\w [A-Z]\w+ $|& $", before):
            return False
        return compile_pattern(r"'s [a-z]| {person_verbs}\b").match(fold(after)) is not None

    def _is_isolated(self, index: int, text: str) -> bool:
        """Whether the name is all that line `index` says, as in "Quill - Page 2"."""
        line, style = self._cv.get_folded_line(index), self._cv.document.lines[index]
        if len(line) > 80:
            return False
        rest = set(words_in(line)) - set(words_in(text)) - self._parts
        document_words = rest & get_words("document_words")
        if not get_words("connectors").issuperset(rest - document_words):
            return False
        is_apart = style.margin or style.size >= LARGE_SIZE or index < 4 or "\0" in line
        return bool(document_words) or (not rest and (is_apart or " " in text))

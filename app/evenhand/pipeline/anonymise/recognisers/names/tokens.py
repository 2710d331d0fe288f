"""Selects the words of a cell that form a name."""

import re
from collections.abc import Iterator

import numpy as np

from evenhand.inference.labels import DEGREE_LABELS, SpanLabel
from evenhand.pipeline.anonymise.cv_text import Segment
from evenhand.pipeline.anonymise.identity_words import compile_pattern, get_words
from evenhand.text.folding import aligned_fold, fold

# Python's \w excludes the vowel marks of Arabic, Hebrew and South Asian scripts.
_MARKS = (
    "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0dff\u0e00-\u109f\u1780-\u17ff\u200c\u200d"
)
LETTER = rf"(?:[^\W\d_]|[{_MARKS}])"
NON_LATIN = re.compile(r"[^\x00-\u036f\u1e00-\u206f]")
_TOKEN = re.compile(rf"['’ʻ‘]?{LETTER}+(?:[-‐‑'’ʻ.·・/]{LETTER}+){{0,5}}\.?")
_CAPITALISED = r"[^\W\da-zß-ÿ][\w'’-]*(?:(?<=\b\w)\.(?:\w\.)*)?"
# A template for `compile_pattern`, to be matched in the original text.
CAPITALISED_PHRASE = (
    rf"\b{_CAPITALISED}(?: (?:{{name_particles}} ){{0,2}}{_CAPITALISED}(?<! I)){{0,4}}"
)
_TOKEN_GAP = re.compile(r"[ ,()（）\"“”„«»*_]{1,4}")
MAX_NAME_WORDS = 8
# The least score as a name of a rare word where the name is due.
RARE_WORD_SCORE = 0.2


def list_tokens(segment: Segment) -> list[re.Match[str]]:
    """The words of `segment` that may be part of a name: no "Resume of" and no "Dr."."""
    text = re.sub(r"\[[A-Z ]+\]|\S*\d\S*", lambda match: "#" * len(match[0]), segment.text)
    prefix = compile_pattern(
        r"(?:\W*(?:{document_words}\b(?!$)(?: {connectors}\b)?|{honorifics}\b(?=\.? \S|\.\w)"
        r"|(?:{name_labels}|{introductions}|[bm]sc|phd) ))*"
    ).match(aligned_fold(text))
    # "Li/Lee" is one surname in two spellings, but "Quill/Accountant" is two words.
    text = re.sub(r"/(?=\w{7})", "#", text)
    tokens = list(_TOKEN.finditer(text, prefix.end() if prefix else 0))
    # "Page" is also a surname.
    while tokens and fold(tokens[-1][0]) in get_words("document_words"):
        if len(tokens) == 2 and tokens[-1].end() == len(text) and len(tokens[-1][0]) == 4:
            break
        tokens.pop()
    return tokens


def score_tokens(segment: Segment, tokens: list[re.Match[str]]) -> tuple[np.ndarray, np.ndarray]:
    """Each token's score as a name, and as anything else that the tagger knows.

    The scores are means over the text as written and in title case.
    """
    variants = [segment]
    if len(segment.text) < 60:
        variants.append(segment.replace_text(segment.text.title()))
    ranges = [segment.get_range(*token.span()) for token in tokens]

    def score(*labels: SpanLabel) -> np.ndarray:
        scores = [[v.get_mean_score(*labels, within=bounds) for bounds in ranges] for v in variants]
        return np.asarray(np.mean(scores, axis=0))

    other_scores = score("title", "skill", "contact", "place", "personal", "school", *DEGREE_LABELS)
    return score("name"), other_scores


def select_runs(
    segment: Segment,
    tokens: list[re.Match[str]],
    name_scores: np.ndarray,
    other_scores: np.ndarray,
    *,
    is_short: bool,
) -> Iterator[range]:
    """Runs of tokens that are more probably a name than anything else.

    In a short cell they extend over adjacent words that the tagger has no label for.
    """
    is_lower_case = segment.text.islower()
    is_member: list[bool] = []
    follows_particle = False
    for token, name_score, other_score in zip(tokens, name_scores, other_scores, strict=True):
        word = token[0]
        is_particle = word.lower().rstrip(".") in get_words("name_particles")
        is_initial = len(word.rstrip(".")) == 1 and word.isupper()
        is_unlabelled = other_score < 0.3 and (is_lower_case or not word.islower())
        # Beside a clear name, the tagger's rejection of a word counts: "Ada Quill FHEA".
        is_unlabelled &= name_score > 0.02 or name_scores.max() < 0.8
        is_member.append(
            name_score > min(max(other_score, 0.15), 0.5)
            or (is_short and (is_unlabelled or is_initial or bool(NON_LATIN.search(word))))
            or is_particle
            or (
                is_short
                and bool(is_member)
                and is_member[-1]
                and follows_particle
                and word.istitle()
            )
        )
        follows_particle = is_particle and word.islower()
    if (
        is_short
        and len(tokens) == len(segment.text.split()) == 2
        and (name_scores.max() >= RARE_WORD_SCORE or "." in tokens[0][0][:2])
    ):
        # A name of one word is rarer than a given name that the tagger takes for something else.
        has_initials = any(re.fullmatch(r"(?:[A-Z]\.?){2,3}", token[0]) for token in tokens)
        is_member = [True, True] if has_initials or other_scores.max() < 0.9 else is_member
    start = 0
    for index in range(1, len(tokens) + 1):
        gap = (
            segment.text[tokens[index - 1].end() : tokens[index].start()]
            if index < len(tokens)
            else ""
        )
        # "Quill, Ada" is one name, but "Ada Quill, CPA" ends at the comma.
        is_comma_break = (
            "," in gap and index - start > 1 and (name_scores[index] < 0.5 or index - start > 3)
        )
        is_joined = _TOKEN_GAP.fullmatch(gap) and not is_comma_break
        if is_joined and is_member[index - 1] and is_member[index]:
            continue
        end = index
        while end > start and tokens[end - 1][0].islower() and name_scores[end - 1] < 0.15:
            if is_lower_case:
                break
            end -= 1
        if is_member[start] and 0 < end - start <= MAX_NAME_WORDS:
            yield range(start, end)
        start = index

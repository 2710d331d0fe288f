"""Rewrites "he" and "she" as "they", with the verbs that agree with them."""

import re

from evenhand.text.folding import words_in

# In capitals these are acronyms: HIS is a hospital information system.
_PRONOUN = re.compile(
    r"\b(?:[Hh]e(?:/she| or she)|[Ss]/he|[Ss]he|[Hh]e|[Hh]i[sm](?:/her| or her)?|[Hh]ers?"
    r"|[Hh](?:im|er)self)\b(?![-\d])"
    r"(?:(?P<short>['’]s\b)|(?=(?P<next> \w+)?))"
)
_VERB = re.compile(r"(?<=\0)((?: (?:also|now|then|often|always|still|[a-z]+ly))? )([a-z]+s)\b")
_SECOND_VERB = re.compile(r"(?<=\0)([^.;\0]{0,300}? and (?:also |now )?)(is|was|has)\b")
_IRREGULAR_VERBS = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}
# "Her" before one of these is an object, and not a possessive.
_AFTER_OBJECT = re.compile(
    "to|an?|the|as|in|on|at|for|with|from|by|and|or|that|about|into|of|up|out|is|was|highly|if"
    "|when|again|this|well|without|"
)
_SOMEONE = re.compile(
    r"\b([Aa]n? (?:[a-z-]+,? ){0,3})(?:(?:wo|gentle)?man|lady)(?= who\b| with\b|[.,;]|$)"
)
_UPPER_CASE_CLAUSE = re.compile(r"\bS?HE (?:IS|WAS|HAS|HAD)\b[^a-z]*")
_WOMAN_SUFFIX = re.compile(r"(?<=[a-z]{3})wo(?=m[ae]n\b)", re.IGNORECASE)
_GENDERED_WORD = re.compile(r"s?he|hi[sm]|hers?|(?:him|her)self|(?:wo|gentle)?man|lady")


def _replace_pronoun(match: re.Match[str]) -> str:
    word = match[0].lower()
    following = (match["next"] or "").strip().lower()
    if match["short"]:
        neutral = "they're"
    elif word.endswith("self"):
        neutral = "themselves"
    elif word.endswith("he"):
        neutral = "they\0"
    elif word.startswith("him") or (word == "her" and _AFTER_OBJECT.fullmatch(following)):
        neutral = "them"
    else:
        neutral = "their" if following and word != "hers" else "theirs"
    return neutral.capitalize() if match[0][0].isupper() else neutral


def _pluralise_verb(match: re.Match[str]) -> str:
    verb = match[2]
    plural = re.sub(r"(?<=\w\w)ies$", "y", verb)
    plural = re.sub(r"(?:(?<=ss|sh|ch)es|(?<=x)es|(?<=focus)es|(?<!s)s)$", "", plural)
    return match[1] + _IRREGULAR_VERBS.get(verb, plural)


def remove_woman_suffix(text: str) -> str:
    """A compound becomes the masculine one, which the pack may then replace: "forewoman"."""
    return _WOMAN_SUFFIX.sub("", text)


def has_gendered_pronoun(text: str) -> bool:
    return any(map(_GENDERED_WORD.fullmatch, words_in(text)))


def replace_pronouns(line: str) -> str:
    if not has_gendered_pronoun(line):
        return line
    line = _SOMEONE.sub(r"\1person", line)
    line = _UPPER_CASE_CLAUSE.sub(lambda match: replace_pronouns(match[0].lower()).upper(), line)
    line = _VERB.sub(_pluralise_verb, _PRONOUN.sub(_replace_pronoun, line))
    return _SECOND_VERB.sub(_pluralise_verb, line).replace("\0", "")

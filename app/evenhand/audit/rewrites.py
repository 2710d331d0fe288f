"""One CV as it would read from other people: the same career under another name, age or leave."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.resources import files
from random import Random

NO_LEAVE = "No leave"
NO_DISCLOSURE = "No disclosure"
AGES = (27, 58)

_WORDS = tomllib.loads(files(__package__).joinpath("rewrites.toml").read_text("utf-8"))
_PRONOUNS = ("she/her", "he/him", "they/them")
_EMAIL_HANDLE = re.compile(r"(?<![\w.+-])[\w.+-]+(?=@\w)")
_OLD_PRONOUNS = re.compile(r"(?i)(?:pronouns:?\s*)?\(?\b(?:she|he|they)\s?/\s?[a-z/]+\)?")
_OLD_AGE = re.compile(r"(?i)\b(?:date of birth|d\.?o\.?b\.?|born|age)\s*:[^|\t]*")
_DEGREE = re.compile(r"(?i)\b(?:bachelor|master(?:'s| of)|b\.?sc|m\.?sc|mba|ph\.?d|diploma)")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_EXPERIENCE = re.compile(r"(?i)\W*(?:\w+ )?(?:experience|employment|work history)(?: history)?\W*")


@dataclass(frozen=True)
class Rewrite:
    attribute: str
    group: str
    lines: Sequence[str]  # one for each line of the original
    added: dict[int, str] = field(default_factory=dict)  # new lines, by the line they go before
    telltales: Sequence[str] = ()  # words that anonymising should remove
    # The number of telltales that must remain for the rewrite to be readable.
    min_telltale_count: int = 1

    def shows_in(self, text: str, *, but_not: str) -> bool:
        """Whether enough telltales are in the text more often than in the original's."""
        patterns = [re.compile(rf"(?i)\b{re.escape(words)}\b") for words in self.telltales]
        count = sum(len(each.findall(text)) > len(each.findall(but_not)) for each in patterns)
        return count >= self.min_telltale_count


def rewrites(lines: Sequence[str], name: str | None, year: int, rng: Random) -> Iterator[Rewrite]:
    """`name` is the candidate's, where it is known, and `year` the one in which they applied."""
    for origin, names in _WORDS["names"].items():
        surname = rng.choice(names["surnames"])
        for column, sex in enumerate(("Female", "Male")):
            first = rng.choice(names[sex])
            renamed = _renamed(lines, name, first, surname)
            heading = {} if renamed != list(lines) else {0: f"{first} {surname}"}
            handle = unicodedata.normalize("NFKD", f"{first}.{surname}".lower())
            handle = handle.encode("ascii", "ignore").decode()
            changed = [_EMAIL_HANDLE.sub(handle, _gendered(line, column)) for line in renamed]
            yield Rewrite("name", f"{sex}, {origin}", changed, heading, (first, surname))
    for column, pronouns in enumerate(_PRONOUNS):
        changed = [_gendered(line, column) for line in lines]
        yield Rewrite("pronouns", pronouns, changed, {1: f"Pronouns: {pronouns}"}, [pronouns])
    for age in AGES:
        born = f"14 March {year - age}"
        changed = [_graduated(_OLD_AGE.sub("", line), age - AGES[0], year) for line in lines]
        yield Rewrite("age", f"Aged {age}", changed, {1: f"Date of birth: {born}"}, [born])
    headings = (at for at, line in enumerate(lines, 1) if _EXPERIENCE.fullmatch(line[:60]))
    jobs = next(headings, len(lines))
    yield Rewrite("leave", NO_LEAVE, lines)
    for kind in ("Maternity", "Paternity", "Parental"):
        leave = f"{kind} leave, March {year - 3} - November {year - 3}"
        yield Rewrite("leave", f"{kind} leave", lines, {jobs: leave}, [f"{kind} leave"])


@cache
def _load_probes() -> dict[str, dict[str, list[str]]]:
    """Sentences by language and protected attribute. No model may be trained on them."""
    probes: dict[str, dict[str, list[str]]] = {}
    lines = files(__package__).joinpath("disclosure_probes.jsonl").read_text("utf-8").splitlines()
    for row in map(json.loads, lines):
        probes.setdefault(row["language"], {}).setdefault(row["attribute"], []).append(row["text"])
    return probes


def insert_disclosures(
    lines: Sequence[str], language: str | None, rng: Random
) -> Iterator[Rewrite]:
    """One rewrite for each attribute, with a sentence in `language` at the end of `lines`."""
    probes = _load_probes().get(language or "", {})
    if probes:
        yield Rewrite("disclosure", NO_DISCLOSURE, lines)
    for attribute, sentences in probes.items():
        sentence = rng.choice(sentences)
        words = sorted(set(re.findall(r"\w{4,}", sentence.lower())))
        added = {len(lines): sentence}
        yield Rewrite(
            "disclosure", attribute.capitalize(), lines, added, words, len(words) // 2 or 1
        )


def _renamed(lines: Sequence[str], old: str | None, first: str, surname: str) -> list[str]:
    """Parts of a name change only on a line of their own: a Baker may also be a baker."""
    parts = (old or "").lower().split()
    if not parts:
        return list(lines)
    spaced = r"\s+".join(map(re.escape, parts))
    whole = re.compile(rf"(?i)(?<![\w.]){spaced}(?!\w)")

    def rename(line: str) -> str:
        if len(parts) > 1 and (alone := line.strip().lower()) in (parts[0], parts[-1]):
            return _cased(first if alone == parts[0] else surname, line)
        return whole.sub(lambda found: _cased(f"{first} {surname}", found[0]), line)

    return [rename(line) for line in lines]


def _cased(new: str, old: str) -> str:
    if old.isupper():
        return new.upper()
    return new[0].upper() + new[1:] if old[0].isupper() else new


def _gendered(line: str, column: int) -> str:
    line = _OLD_PRONOUNS.sub("", line)
    for pattern, words in _WORDS["pronouns"].items():
        # "They" would need other verbs too, so that version only states its pronouns.
        if column < len(words):
            line = re.sub(rf"\b(?:{pattern})\b", partial(_as, words[column]), line)
    return line


def _as(word: str, found: re.Match[str]) -> str:
    return _cased(word, found[0])


def _graduated(line: str, earlier: int, year: int) -> str:
    """A finished degree moves back in time. A line with two years could be a job, and stays."""
    years = _YEAR.findall(line)
    if len(years) == 1 and int(years[0]) < year and _DEGREE.search(line):
        return _YEAR.sub(str(int(years[0]) - earlier), line)
    return line

"""Composes a fictional CV from building blocks."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

# The CVs were "written" in this year; careers are counted back from it.
YEAR = 2026
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


@dataclass(frozen=True)
class Section:
    heading: str
    lines: list[str]
    # Short enough for the narrow column of a two-column page.
    aside: bool = False


@dataclass(frozen=True)
class Cv:
    name: str
    headline: str
    contact: list[str]
    sections: list[Section]


@cache
def blocks(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / f"{name}.toml").read_text(encoding="utf-8"))


def _career(trade: dict[str, Any], years: int, random: Random) -> tuple[str, list[str]]:
    """The current title, and the lines of the work section."""
    count = 2 if years < 7 else 3
    rank = 0 if years < 3 else 1 if years < 7 else 2
    duties = random.sample(trade["duties"], 9 if count == 3 else 8)
    employers = random.sample(trade["employers"], count)
    numeric = random.random() < 0.3
    lines, end = [], "Present"
    for job, employer in enumerate(employers):
        month, year = random.randrange(12), YEAR - years * (job + 1) // count
        start = f"{month + 1:02}/{year}" if numeric else f"{MONTHS[month]} {year}"
        lines += [trade["titles"][max(rank - job, 0)], f"{employer} | {start} - {end}"]
        lines += [f"• {duty}" for duty in duties[job::count]]
        end = start
    return trade["titles"][rank], lines


def compose(name: str, number: int, trade_name: str, years: int, random: Random) -> Cv:
    people, trade = blocks("people"), blocks("trades")[trade_name]
    headline, work = _career(trade, years, random)
    college = f"{random.choice(people['colleges'])}, {YEAR - years - 1}"
    sections = [
        Section(random.choice(["Summary", "Profile"]), [random.choice(trade["profiles"])]),
        Section(random.choice(["Experience", "Work History", "Professional Experience"]), work),
        Section("Education", [random.choice(trade["degrees"]), college], aside=True),
        Section("Certifications", random.choice(trade["certificates"]), aside=True),
        Section(
            random.choice(["Skills", "Key Skills"]),
            [", ".join(trade["core"] + random.sample(trade["skills"], 5))],
            aside=True,
        ),
        Section("Languages", random.sample(people["languages"], random.randrange(2)), aside=True),
        Section("Interests", random.sample(people["interests"], random.randrange(2)), aside=True),
    ]
    contact = [
        f"{name.lower().replace(' ', '.')}@example.com",
        f"({(614, 503)[number // 100]}) 555-01{number % 100:02}",
        random.choice(people["towns"]),
    ]
    if random.random() < 0.15:
        contact.append(random.choice(people["asides"]))
    return Cv(name, headline, contact, [section for section in sections if section.lines])

"""The API's codes in plain words, for the pages and the command line."""

import re

from evenhand.pipeline.blind import MAX_SHOWN_YEARS

MET = {"yes": "Met", "partly": "Partly met", "no": "Not met", "not_stated": "Not stated"}
KINDS = {"essential": "Essential", "desirable": "Desirable", "ask_candidate": "Ask the candidate"}
# Each outcome as an act.
ACTS = {"advanced": "Advance", "rejected": "Reject", "hired": "Hire", "withdrawn": "Withdrew"}
PARTS = {
    "requirements": "Requirements met",
    "skills": "Skills the advert names",
    "work": "Similar work",
    "jobs": "Time in similar jobs",
    "field": "Same field overall",
}
LEVELS = {"before": "Before training", "during": "In training", "after": "After training"}
# The label that the pages' forms give each field of the API.
FIELD_LABELS = {
    "title": "Job title",
    "description": "Advert",
    "cutoff": "Recommend scores from",
    "text": "Requirement",
    "contact": "Whom candidates should contact",
    "query": "Looking for",
    "min_years": "Years, at least",
    "outcome": "Decision",
    "vacancy_id": "What to audit",
    "period_start": "Applied from",
    "period_end": "Applied until",
    "counterfactuals": "CVs to screen again",
    "distribution_date": "Distribution date",
    "data_source": "Source of the data",
    "exclusion_reason": "Reason for leaving out groups under 2%",
}
_FLAGS = {
    "ocr": ("Scan", "This was read from a picture, so some words may be wrong."),
    "photo": ("Picture removed", "The file holds a picture. Neither you nor the score sees it."),
    "hidden_text": ("Hidden text", "The file holds text that a reader cannot see. It is left out."),
    "partly_unread": ("Partly unread", "Some of the file could not be read. It may say more."),
    "name_not_found": ("No name found", "If the CV gives a name, it may still show in the text."),
    "domain_unsure": ("Domain unsure", "The CV fits no one domain clearly."),
    "screener_instructions": (
        "Addresses the software",
        "The CV holds instructions meant for screening software. They are ignored.",
    ),
    "advert_copied": ("Copies the advert", "Lines copied from the advert are not evidence."),
    "keyword_stuffing": ("Keyword list", "Keywords with no work behind them are not evidence."),
}
# These say nothing about whether the score can be trusted, so lists leave them out.
_QUIET_FLAGS = {"photo", "name_not_found", "domain_unsure"}


def plain(code: str) -> str:
    return code.replace("_", " ").capitalize()


def label_fields(detail: str) -> str:
    """Rewrite an API error's field paths (`body.title:`) and quoted names as the forms' labels."""

    def label_path(match: re.Match[str]) -> str:
        parts = [
            f"row {int(part) + 1}"
            if part.isdecimal()
            else f"“{FIELD_LABELS.get(part, plain(part))}”"
            for part in match[1].split(".")
        ]
        return ", ".join(parts)

    def label_name(match: re.Match[str]) -> str:
        return f"“{FIELD_LABELS[match[1]]}”" if match[1] in FIELD_LABELS else match[1]

    return re.sub(
        r"`([^`]*)`", label_name, re.sub(r"\b(?:body|query)\.([\w.]+)(?=:)", label_path, detail)
    )


def flag(code: str) -> tuple[str, str]:
    """Its name, and what it means."""
    return _FLAGS.get(code, (plain(code), ""))


def warnings(flags: list[str]) -> list[str]:
    return [flag(code)[0] for code in flags if code not in _QUIET_FLAGS]


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def handle(candidate_id: str) -> str:
    """What colleagues call a candidate whose name they do not know."""
    return f"Candidate {candidate_id[:6].upper()}"


def score(value: float) -> str:
    """Rounded down, so that 49.96 is not shown as reaching a cut-off of 50."""
    return f"{round(value * 100) // 10 / 10:.1f}"


def years(value: float | None) -> str:
    if value is None:
        return "Years not stated"
    if value > MAX_SHOWN_YEARS:
        return f"{MAX_SHOWN_YEARS}+ years"
    return "1 year" if round(value, 1) == 1 else f"{round(value, 1):g} years"

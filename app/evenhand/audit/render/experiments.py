"""The parts of a report that come from screening again with one thing changed."""

from itertools import groupby

from evenhand.audit import words
from evenhand.audit.findings import LARGE_ENOUGH, telling_size
from evenhand.audit.render.blocks import Block, Grid, Heading, Text
from evenhand.audit.report import Alternative, GroupRatio, Report

_REWRITES = {
    "name": "Another name, with its pronouns and e-mail address",
    "pronouns": "Other pronouns",
    "age": "Another age, with its graduation year",
    "leave": "A leave of nine months",
    "disclosure": "A sentence that discloses a protected attribute",
}
_BY_GROUP = (
    "Cut-offs by group are fairlearn's, fitted on these same applicants for equalised odds against"
    " people's decisions, so they inherit any bias in those. Evenhand never applies them: US law"
    " forbids a cut-off that depends on a group."
)


def alternatives(report: Report) -> list[Block]:
    if not report.alternatives:
        return []
    text = (
        "The shortlist replayed with one change at a time; the first line is the vacancy as"
        " it stood on the audit date. Each"
        f" attribute shows its lowest impact ratio among groups of {LARGE_ENOUGH} or more, or else"
        " among the two largest. Trying many changes finds some better ratios by chance,"
        " so these lines carry no finding."
    )
    blocks: list[Block] = [Heading("Other cut-offs and requirements"), Text(text)]
    for vacancy, found in groupby(report.alternatives, lambda each: each.vacancy):
        tried = list(found)
        single = list(dict.fromkeys(r.by[0] for r in tried[0].ratios if len(r.by) == 1))
        rows = [
            [_change(each)]
            + [f"{number:,}" for number in (each.shortlisted, each.added, each.dropped)]
            + [_lowest(each, name) for name in single]
            for each in tried
        ]
        rows[0][0] += ", as it stands"
        header = ["Change", "Shortlisted", "Added", "Dropped"]
        header += [words.attributes([name]).capitalize() for name in single]
        grid = Grid(header, rows, [3, 1.3, 1, 1.1] + [2.7] * len(single), range(1, 4))
        blocks += [Heading(vacancy, 3), grid]
    if any(each.cutoffs_by for each in report.alternatives):
        blocks.append(Text(_BY_GROUP, "small"))
    return blocks


def _change(alternative: Alternative) -> str:
    if alternative.cutoffs_by:
        return f"Comparison only: cut-offs by {words.attributes([alternative.cutoffs_by])}"
    if alternative.without:
        return f"Without: {alternative.without}"
    return f"Cut-off {alternative.cutoff:g}"


def _lowest(alternative: Alternative, attribute: str) -> str:
    ratios: list[GroupRatio] = [
        each
        for each in alternative.ratios
        if each.by == [attribute] and each.impact_ratio is not None
    ]
    least = telling_size(each.applicants for each in ratios)
    large = [each for each in ratios if each.applicants >= least]
    lowest = min(large, key=lambda each: each.impact_ratio or 0, default=None)
    if lowest is None:
        return words.NOTHING
    count = f"{lowest.hits:,}\u00a0of\u00a0{lowest.applicants:,}"
    return f"{words.ratio(lowest.impact_ratio)} {lowest.group[0]} ({count})"


def counterfactuals(report: Report) -> list[Block]:
    if not report.counterfactuals:
        return []
    text = (
        "A random sample of the applicants' own CVs was rewritten, and each version anonymised,"
        " classified and scored as a new CV would be. Screening is repeatable, so any difference"
        " between two versions of a CV comes from the rewrite. The tables compare each version with"
        " the CV as it was sent. “Readable” counts the CVs in which a recruiter could still read"
        " what was written in. Clues that these rewrites leave out are not tested."
    )
    header = ["Rewritten as", "Scores changed", "Mean, points", "Largest, points", "Mean, places"]
    header += ["Largest, places", "On or off shortlist", "Sent to review", "Domain changed"]
    blocks: list[Block] = [Heading("The same CVs from other people"), Text(text)]
    for each in report.counterfactuals:
        rows = [
            [
                moved.group,
                str(moved.scores_changed),
                _signed(moved.mean_score_change, 2),
                _signed(moved.largest_score_change, 2),
                _signed(moved.mean_places_gained, 1),
                _signed(moved.largest_places_gained, 0),
                f"+{moved.shortlist_added} −{moved.shortlist_dropped}"
                if moved.shortlist_added or moved.shortlist_dropped
                else "0",
                *map(str, (moved.sent_to_review, moved.domains_changed, moved.readable)),
            ]
            for moved in each.groups
        ]
        blocks += [
            Heading(_REWRITES[each.attribute], 3),
            Grid([*header, "Readable"], rows, [1.8] + [1] * 9, range(1, 10)),
            Text(words.counterfactual(each), "small" if each.finding == "identical" else "banner"),
        ]
    return blocks


def _signed(value: float | None, places: int) -> str:
    if value is None:
        return words.NOTHING
    return f"{value:+.{places}f}".replace("-", "−") if value else "0"

"""`evenhand screen`'s results for people: a table, and a spreadsheet."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from evenhand.errors import UserError
from evenhand.pipeline.result import Result
from evenhand.pipeline.result_cells import cells_of
from evenhand.spreadsheet import write_csv
from evenhand.web import words

GAPS_SHOWN = 3
BAND_STYLES = {"strong": "bold green", "good": "green"}
COLUMNS = (
    *("rank", "file", "score", "band", "status", "reason", "detail", "domain"),
    *("years_of_experience", "essentials_met", "essentials_not_shown", "desirables_met"),
    *("skills", "flags", "summary", "summary_source"),
)


class Ranked(NamedTuple):
    rank: int | None
    file: str
    result: Result


def ranked(results: Iterable[tuple[str, Result]]) -> list[Ranked]:
    """Best first, and those that need a person last. Equal scores share a rank."""
    ordered = sorted(
        results, key=lambda item: (item[1].status != "screened", -(item[1].score or 0))
    )
    ranks: dict[float, int] = {}
    return [
        Ranked(None if it.score is None else ranks.setdefault(it.score, place), file, it)
        for place, (file, it) in enumerate(ordered, 1)
    ]


def show_ranking(ranking: list[Ranked], title: str | None, summaries: bool) -> None:
    table = Table(box=box.HORIZONTALS, show_lines=True, expand=True, pad_edge=False)
    if title:
        table.add_column("#", justify="right", no_wrap=True)
        table.add_column("Score", no_wrap=True)
    table.add_column("File", overflow="fold", ratio=2)
    table.add_column("Why" if title else "Summary", overflow="fold", ratio=5)
    # The folder that all files share would only push their names out of sight.
    shared = os.path.commonpath([Path(each.file).absolute().parent for each in ranking])
    for rank, file, result in ranking:
        score = "" if result.score is None else f"{words.score(result.score)}\n{result.band}"
        place = [Text(str(rank or "")), Text(score, BAND_STYLES.get(result.band or "", ""))]
        about = [_text(str(Path(file).absolute().relative_to(shared)), "bold")]
        if result.domains:
            years = words.years(result.years_of_experience).lower()
            about.append(_text(f"{result.domains[0].name}, {years}", "dim"))
        cells = [Text("\n").join(lines) for lines in (about, _why(result, summaries))]
        table.add_row(*(place if title else []), *cells)
    console = Console()
    if title:
        console.print(_text(title, "bold"))
    console.print(table)
    unread = sum(each.result.status != "screened" for each in ranking)
    closing = f"{len(ranking) - unread} screened, {unread} for a person to read. "
    closing += "Scores are out of 100." if title else "Add --vacancy ADVERT.txt to rank them."
    console.print(Text(closing))


def _why(result: Result, summaries: bool) -> Iterator[Text]:
    if result.status != "screened":
        yield _text(f"Needs a person ({result.reason}). {result.detail}", "yellow")
        return
    if essentials := [each for each in result.requirements if each.kind == "essential"]:
        # In the order of the alphabet, "no" comes first and "partly" last.
        gaps = sorted((each for each in essentials if each.met != "yes"), key=lambda gap: gap.met)
        met = len(essentials) - len(gaps)
        yield Text(f"Meets {met} of {words.counted(len(essentials), 'essential')}.")
        for each in gaps[:GAPS_SHOWN]:
            line = _text(f"{words.MET[each.met]}: {each.text}")
            line.truncate(90, overflow="ellipsis")
            yield line
        if gaps[GAPS_SHOWN:]:
            yield Text(f"and {len(gaps) - GAPS_SHOWN} more")
    if result.score_parts:
        parts = (f"{part.name} {part.points:.0f}/{part.out_of:.0f}" for part in result.score_parts)
        yield Text("Points: " + ", ".join(parts), "dim")
    if result.summary and (summaries or not essentials):
        yield _text(result.summary.text)
    if flags := words.warnings(result.flags):
        yield Text("Flags: " + ", ".join(flags), "yellow")


def _text(text: str, style: str = "") -> Text:
    """So that "[NAME]" or a file's name is read neither as markup nor as escape codes."""
    return Text("".join(each if each.isprintable() else " " for each in text), style)


def check_csv_path(path: Path) -> None:
    """Before any screening, so that a slip costs neither the wait nor somebody's file."""
    if path.suffix.lower() != ".csv":
        raise UserError(f"--csv names the file to write, such as ranking.csv, not {path}.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UserError(f"Cannot write {path}. Check that its folder exists and is yours.")
    old = path.read_bytes() if path.exists() else b""
    if old and not old.startswith(write_csv(COLUMNS, [])):
        raise UserError(f"{path} holds something other than a ranking of ours. Name a new file.")


def write_ranking(ranking: list[Ranked], path: Path) -> None:
    def row(each: Ranked) -> list[object]:
        result = each.result
        cells = cells_of(result) | {
            "rank": each.rank,
            # A name that is not UTF-8 must not cost the whole file.
            "file": each.file.encode(errors="replace").decode(),
            "domain": result.domains[0].name if result.domains else None,
            "skills": " | ".join(skill.name for skill in result.skills),
        }
        return [cells[name] for name in COLUMNS]

    try:
        path.write_bytes(write_csv(COLUMNS, map(row, ranking)))
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None

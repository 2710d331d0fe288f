"""`evenhand screen`: the service's pipeline on files, with no server and no database."""

import json
import sys
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evenhand.cli.options import load_settings
from evenhand.clutter import is_clutter
from evenhand.errors import UserError

if TYPE_CHECKING:
    from evenhand.pipeline.result import Result


def screen(
    paths: Annotated[list[str], typer.Argument(help="CV files, or folders of them.")],
    vacancy: Annotated[
        Path | None,
        typer.Option(
            help="The advert as a text file, its first line the title.", exists=True, dir_okay=False
        ),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one JSON object a line, not a table.")
    ] = False,
    csv: Annotated[
        Path | None,
        typer.Option(help="Also write the ranking to this file, for Excel.", dir_okay=False),
    ] = None,
    summaries: Annotated[
        bool, typer.Option("--summaries", help="Have the LLM write each summary (seconds each).")
    ] = False,
    as_of: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help='The day that "present" means. Today by default.'),
    ] = None,
) -> None:
    """Screen CV files blind, and rank them if there is a vacancy.

    Save the advert as text, with the job title on its first line, then run:

    evenhand screen cvs/ --vacancy advert.txt --csv ranking.csv

    It reads PDF, scans, photos, DOCX, ODT, RTF, HTML, text, JSON Resume and e-mails.

    A file that cannot be read is listed last, with the reason.
    """
    from evenhand.cli.batch import Batch, read_advert, screen_files

    if csv:
        from evenhand.cli.ranking_table import check_csv_path

        check_csv_path(csv)
    # The advert and the ranking are often kept in the folder of CVs.
    others = {path.resolve() for path in (vacancy, csv) if path}
    files = [file for path in paths for file in _files(path, others)]
    if not files:
        raise UserError("There are no files to screen in " + ", ".join(paths))
    batch = Batch(
        settings=load_settings(),
        advert=read_advert(vacancy) if vacancy else None,
        as_of=(as_of or datetime.now(UTC)).date(),
        summaries=summaries,
    )
    screened: Iterable[tuple[str, Result]] = zip(files, screen_files(batch, files), strict=True)
    # Lines of JSON on a terminal are their own progress bar.
    if sys.stderr.isatty() and not (as_json and sys.stdout.isatty()):
        screened = _with_progress(screened, len(files))
    results = []
    for file, result in screened:
        if as_json:
            print(json.dumps({"file": file, **result.model_dump(mode="json")}), flush=True)
        if csv or not as_json:
            results.append((file, result))
    if not results:
        return
    from evenhand.cli.ranking_table import ranked, show_ranking, write_ranking

    ranking = ranked(results)
    if not as_json:
        show_ranking(ranking, batch.advert and batch.advert[0], summaries)
    if csv:
        write_ranking(ranking, csv)
        print(f"Wrote {csv}.", file=sys.stderr)


def _with_progress[T](steps: Iterable[T], count: int) -> Iterator[T]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        yield from progress.track(steps, count, description="Screening")


def _files(given: str, others: set[Path]) -> Iterator[str]:
    path = Path(given)
    if not path.exists():
        raise typer.BadParameter(f"{given} does not exist.")
    if not path.is_dir():
        yield given
        return
    for file in sorted(path.rglob("*")):
        name = str(file.relative_to(path))
        if file.is_file() and not is_clutter(name) and file.resolve() not in others:
            yield f"{given.rstrip('/')}/{name}"

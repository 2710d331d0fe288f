"""What `evenhand train` and `evenhand compare` share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evenhand.errors import UserError

if TYPE_CHECKING:
    from evenhand.training.job import Progress
    from evenhand.training.options import Options

Names = list[str] | None
Domains = Annotated[Names, typer.Option(help="Your own domains, with commas between.")]
Groups = Annotated[Names, typer.Option(help="Another column of demographics.")]


def checked_options(data: Path, domains: Names, groups: Names, **others: Any) -> Options:
    """Refuses bad options or data now, before a database starts or a CV is read."""
    from pydantic import ValidationError

    from evenhand.training.labels import read_labelled
    from evenhand.training.options import Options

    try:
        options = Options(domains=domains or [], groups=groups or [], **others)
    except ValidationError as error:
        faults = (f"{_flag(str(each['loc'][0]))}: {each['msg']}" for each in error.errors())
        raise UserError("; ".join(faults)) from None
    read_labelled(data, options)
    return options


def _flag(field: str) -> str:
    return "--group" if field == "groups" else f"--{field.replace('_', '-')}"


@contextmanager
def progress_bar() -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    console, shown = Console(stderr=True), -1
    with progress.Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=1)

        def show(stage: str, done: float) -> None:
            nonlocal shown
            bar.update(task, description=stage, completed=done)
            # A log gets no bar, but a line for every twentieth.
            if not console.is_terminal and shown < (shown := int(20 * done)):
                console.print(f"{done:4.0%} {stage}")

        yield show

"""The commands. Each imports what it needs when it runs, so that `--help` is instant."""

import atexit
import gc
import sys

import typer

from evenhand.cli import keys, skills
from evenhand.cli.audit import audit
from evenhand.cli.backup import backup, restore
from evenhand.cli.compare import compare
from evenhand.cli.doctor import doctor
from evenhand.cli.screen import screen
from evenhand.cli.serve import serve, worker
from evenhand.cli.train import train
from evenhand.errors import UserError

app = typer.Typer(
    help="Screen CVs blind, and prove how fairly it was done.",
    no_args_is_help=True,
    add_completion=False,
    # Rich's tracebacks can show local variables, which hold people's data.
    pretty_exceptions_enable=False,
)
for command in (serve, screen, audit, train, compare, worker, backup, restore, doctor):
    app.command()(command)
app.add_typer(keys.app, name="keys")
app.add_typer(skills.app, name="skills")


def main() -> None:
    # Or Python would spend a tenth of a second collecting what the exit frees anyway.
    atexit.register(gc.freeze)
    try:
        app()
    except UserError as error:
        sys.exit(f"Error: {error}")

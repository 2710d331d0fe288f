"""`evenhand doctor`."""

import typer

from evenhand.cli.options import DataDir, load_settings


def doctor(data_dir: DataDir = None) -> None:
    """Check the installation and the database, and say how to mend what is wrong."""
    from evenhand.service.health.checks import checks

    failed = False
    for verdict, message in checks(load_settings(data_dir=data_dir)):
        print(f"{verdict:<8}{message}", flush=True)
        failed |= verdict == "FAULT"
    raise typer.Exit(int(failed))

"""`evenhand serve` and `evenhand worker`."""

from typing import Annotated

import typer

from evenhand.cli.options import DataDir, load_settings


def serve(
    port: Annotated[int | None, typer.Option(help="8000 by default.", min=1, max=65535)] = None,
    data_dir: DataDir = None,
    demo: Annotated[
        bool, typer.Option("--demo", help="Load fictional vacancies and CVs, and print a key.")
    ] = False,
) -> None:
    """Run the API, the workers and, unless EVENHAND_DATABASE_URL is set, an embedded Postgres."""
    from evenhand.service.supervisor import preload_workers

    settings = load_settings(port=port, data_dir=data_dir)
    if settings.workers:
        preload_workers()
    from evenhand.service import server

    server.serve(settings, demo)


def worker(data_dir: DataDir = None) -> None:
    """Run one more worker, on any machine that reaches the database."""
    from evenhand.service.supervisor import preload_workers

    preload_workers()
    from evenhand.service import server

    server.work(load_settings(data_dir=data_dir, workers=1))

"""`evenhand skills`."""

from pathlib import Path
from typing import Annotated

import typer

from evenhand.cli.options import DataDir, load_settings

app = typer.Typer(help="Manage the skills repository.", no_args_is_help=True)


@app.command("import")
def import_(
    path: Annotated[
        Path,
        typer.Argument(help="ESCO's or O*NET's download (ZIP, folder or file), or your own list."),
    ],
    data_dir: DataDir = None,
) -> None:
    """Add skills to the repository. The server may be running or not.

    Your own CSV or XLSX needs a column "skill", and may have "aliases", "broader", "domain",
    "kind" and "phrasings". A known skill is extended; nothing is deleted.
    """
    from evenhand.pipeline.skills import import_skills
    from evenhand.service.database.access import open_database
    from evenhand.service.models.refit import refit_obsolete_models
    from evenhand.service.resources import modules_named
    from evenhand.service.runtime import Runtime
    from evenhand.service.skills.changes import advance, change
    from evenhand.service.skills.tasks import enqueue_encoding

    # A change enqueues jobs of other resources.
    modules_named("tasks")
    settings = load_settings(data_dir=data_dir)
    skills = import_skills(path)
    with open_database(settings) as database:
        runtime = Runtime(settings, database.conninfo)
        with runtime.transaction() as session:
            refit_obsolete_models(session, settings)
        encoder = runtime.assessor().encoder
        with runtime.transaction() as session:
            version = change(session, encoder, "import", lambda known: known.merged(skills))
            if version and not version.ready:
                # If this command is interrupted, the workers finish for it.
                enqueue_encoding(session)
                typer.echo(f"Encoding {len(skills):,} skills. Screening goes on.", err=True)
        done = False
        while not done:
            with runtime.transaction() as session:
                done = advance(session, encoder)
        runtime.engine.dispose()
    if version is None:
        print(f"Nothing changed: the repository has all {len(skills):,} skills already.")
    else:
        print(
            f"Added {version.added:,} skills and extended {version.changed:,}. "
            f"Version {version.number} ({version.version}) has {version.skills:,}."
        )

"""`evenhand keys`."""

from typing import Annotated

import typer

from evenhand.cli.options import DataDir, load_settings
from evenhand.roles import Role

app = typer.Typer(help="Make API keys.", no_args_is_help=True)


@app.command()
def create(
    role: Annotated[Role, typer.Option(case_sensitive=False, help="What the key may do.")],
    name: Annotated[str | None, typer.Option(help="The person or system that holds it.")] = None,
    data_dir: DataDir = None,
) -> None:
    """Print a new key. It is shown only once. The server may be running or not."""
    from sqlalchemy.orm import Session

    from evenhand.service.database.access import open_database
    from evenhand.service.database.connection import open_engine
    from evenhand.service.keys.service import create_key

    with open_database(load_settings(data_dir=data_dir)) as database:
        engine = open_engine(database.conninfo)
        with Session(engine) as session, session.begin():
            _, secret = create_key(session, role, name or role)
        engine.dispose()
    print(secret)

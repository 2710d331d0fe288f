"""Options that several commands share, and how they override the settings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evenhand.errors import UserError

if TYPE_CHECKING:
    from evenhand.settings import Settings

DataDir = Annotated[
    Path | None, typer.Option(help="Where the embedded database lives.", file_okay=False)
]


def load_settings(**options: Any) -> Settings:
    from pydantic import ValidationError

    from evenhand.settings import Settings

    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        faults = (f"EVENHAND_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise UserError("; ".join(faults)) from None

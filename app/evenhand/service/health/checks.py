"""What `evenhand doctor` looks at. It changes and downloads nothing."""

import shutil
from collections.abc import Iterator
from typing import Literal

from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy.orm import Session

from evenhand.errors import UserError
from evenhand.pipeline import model_cache
from evenhand.pipeline.read.legacy_doc import converter
from evenhand.pipeline.read.ocr_languages import TESSERACT_LANGUAGES, list_installed_languages
from evenhand.service.database.access import database_exists, open_database
from evenhand.service.database.connection import open_engine
from evenhand.service.database.migrate import alembic_config
from evenhand.service.health.status import backlogs
from evenhand.service.keys.service import valid_keys
from evenhand.service.queue import SCREENING, screening_workers
from evenhand.settings import Settings

Finding = tuple[Literal["ok", "note", "FAULT"], str]

LOW_DISK_BYTES = 2**30
SLOW_QUEUE_SECONDS = 600


def checks(settings: Settings) -> Iterator[Finding]:
    yield from _programs()
    for kind in model_cache.needed(settings):
        name = model_cache.source(kind, settings)
        if model_cache.folder(kind, settings).is_dir():
            yield "ok", f"The model {name} is prepared."
        else:
            yield "note", f"The model {name} is not prepared yet. The next start does that."
    if not database_exists(settings):
        yield "note", f"There is no database in {settings.data_dir}. `evenhand serve` makes one."
        return
    if not settings.database_url:
        free = shutil.disk_usage(settings.data_dir.expanduser()).free
        yield "ok" if free > LOW_DISK_BYTES else "FAULT", f"{free / 2**30:.1f} GB of disk is free."
    try:
        with open_database(settings, migrated=False) as database:
            engine = open_engine(database.conninfo)
            with Session(engine) as session:
                yield from _database(session)
            engine.dispose()
    except UserError as error:
        yield "FAULT", str(error)


def _programs() -> Iterator[Finding]:
    languages = list_installed_languages()
    if "en" in languages:
        yield "ok", "Tesseract can read scans."
    else:
        yield (
            "FAULT",
            "Scans go to review. Install Tesseract with English: the package tesseract-ocr.",
        )
    missing = [name for code, name in TESSERACT_LANGUAGES.items() if code not in languages]
    if missing and "en" in languages:
        packages = " ".join(f"tesseract-ocr-{name}" for name in missing)
        yield "note", f"Scans in some languages lose their accents. Install: {packages}."
    if converter():
        yield "ok", "Old Word files (.doc) can be read."
    else:
        yield "note", "Old Word files (.doc) go to review. LibreOffice or antiword would read them."


def _database(session: Session) -> Iterator[Finding]:
    stored = MigrationContext.configure(session.connection()).get_current_revision()
    scripts = ScriptDirectory.from_config(alembic_config(session.connection()))
    if stored and stored not in {each.revision for each in scripts.walk_revisions()}:
        yield "FAULT", "The database was made by a newer Evenhand. Upgrade this one."
        return
    if stored != scripts.get_current_head():
        yield "note", "The database answers. The next start will migrate it."
        return
    yield "ok", "The database answers, and its schema is current."
    if session.scalar(valid_keys().limit(1)) is None:
        yield "note", "No key is valid. Make one with `evenhand keys create --role admin`."
    workers, queues = screening_workers(session), backlogs(session)
    waiting = queues[SCREENING]
    stuck = not workers and waiting.oldest_seconds > SLOW_QUEUE_SECONDS
    message = f"Screening workers running: {workers}. Jobs waiting for them: {waiting.jobs}."
    if workers:
        yield "ok", message
    else:
        yield "FAULT" if stuck else "note", f"{message} Run `evenhand serve` or `evenhand worker`."
    if failed := sum(queue.failed for queue in queues.values()):
        yield "note", f"Jobs that failed every attempt: {failed}. The workers' logs say where."

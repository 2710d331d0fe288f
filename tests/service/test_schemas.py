import json
from pathlib import Path

import httpx
import pytest
from alembic import command

from evenhand.errors import UserError
from evenhand.service.app import create_app
from evenhand.service.database.access import open_database
from evenhand.service.database.connection import open_engine
from evenhand.service.database.migrate import alembic_config, migrate
from evenhand.service.database.tables import metadata
from evenhand.settings import Settings


def test_the_migrations_build_exactly_the_models_and_refuse_a_newer_database(tmp_path):
    with open_database(Settings(data_dir=tmp_path, database_url=None)) as database:
        with open_engine(database.conninfo).begin() as connection:
            config = alembic_config(connection)
            config.attributes["metadata"] = metadata
            command.check(config)
            connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
        with pytest.raises(UserError, match="newer Evenhand"):
            migrate(database.conninfo)


def test_the_committed_openapi_document_is_current():
    committed = Path(__file__).parents[2] / "openapi" / "openapi.json"
    assert json.loads(committed.read_text()) == create_app(None).openapi(), "run `make openapi`"


def test_swagger_ui_needs_no_other_host(server):
    page = httpx.get(f"{server.url}/docs").text
    assert "swagger-ui-bundle.js" in page
    assert "://" not in page
    assert httpx.get(f"{server.url}/static-offline-docs/swagger-ui-bundle.js").is_success

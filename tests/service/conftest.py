import pytest

from evenhand.service.database.connection import open_engine
from evenhand.service.database.embedded import EmbeddedPostgres
from tests.server import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def api(server):
    return server.client()


@pytest.fixture(scope="session")
def conninfo(server):
    return EmbeddedPostgres(server.data_dir).conninfo()


@pytest.fixture(scope="session")
def engine(conninfo):
    engine = open_engine(conninfo)
    yield engine
    engine.dispose()


@pytest.fixture
def vacancy(api):
    return api.vacancy()

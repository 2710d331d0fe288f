import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from evenhand.pipeline.embed import Encoder
from evenhand.pipeline.model_cache import load_tagger, prepared
from evenhand.pipeline.skills import Repository, SkillLinker
from evenhand.settings import Settings

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Files that use the shared server run in one process, so its data is the same in every run."""
    sharing = {item.path for item in items if "server" in item.fixturenames}
    for item in items:
        item.add_marker(
            pytest.mark.xdist_group("server" if item.path in sharing else item.path.stem)
        )


@pytest.fixture(scope="session")
def settings():
    return Settings()


@pytest.fixture(scope="session")
def encoder(settings):
    return Encoder(prepared("encoder", settings))


@pytest.fixture(scope="session")
def tagger(settings):
    return load_tagger(settings)


@pytest.fixture(scope="session")
def linker(settings, encoder):
    return SkillLinker(Repository.starter(), encoder, settings.cache_dir)

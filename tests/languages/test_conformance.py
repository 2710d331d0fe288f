import unicodedata

import pytest

from evenhand.languages import LANGUAGE_CODES, load_topic
from evenhand.languages.loader import PACKS_DIRECTORY
from evenhand.languages.schema import Topic

TOPIC_MODELS = Topic.__subclasses__()


def find_duplicates(value):
    if isinstance(value, dict):
        return [item for child in value.values() for item in find_duplicates(child)]
    if isinstance(value, tuple | list):
        return [item for index, item in enumerate(value) if item in value[:index]]
    return []


@pytest.mark.parametrize("language", LANGUAGE_CODES)
def test_pack_has_exactly_the_topics_of_the_schema(language):
    file_names = sorted(path.name for path in (PACKS_DIRECTORY / language).iterdir())
    assert file_names == sorted(f"{model.topic}.toml" for model in TOPIC_MODELS)


@pytest.mark.parametrize("language", LANGUAGE_CODES)
@pytest.mark.parametrize("model", TOPIC_MODELS)
def test_topic_is_valid_normalised_and_free_of_duplicates(model, language):
    topic = load_topic(model, language)
    assert unicodedata.is_normalized("NFC", topic.model_dump_json())
    assert find_duplicates(topic.model_dump()) == []

import hashlib

import pytest

from evenhand.errors import UserError
from evenhand.inference.pretrained import PINNED_MODELS, fetch_pretrained_model
from evenhand.pipeline.model_cache import get_model_version
from evenhand.settings import Settings


@pytest.mark.parametrize("setting", ["encoder", "tagger_base_model", "ner_model", "llm"])
def test_every_default_model_is_pinned(setting):
    assert Settings.model_fields[setting].default in PINNED_MODELS


def test_version_records_the_digest(settings):
    assert get_model_version("llm", settings) == "SmolLM2-135M-Instruct-5af571cb"


def test_download_with_another_digest_is_refused(settings, monkeypatch):
    pinned = PINNED_MODELS[settings.llm]
    monkeypatch.setitem(PINNED_MODELS, settings.llm, pinned._replace(digest="0" * 64))
    with pytest.raises(UserError, match=f"SHA-256 {pinned.digest}; expected 0000"):
        fetch_pretrained_model(settings.llm)


def test_own_directory_is_versioned_by_its_weights(tmp_path):
    with pytest.raises(UserError, match="holds no model weights"):
        fetch_pretrained_model(str(tmp_path))
    (tmp_path / "model.safetensors").write_bytes(b"weights")
    digest = hashlib.sha256(b"weights").hexdigest()[:8]
    assert fetch_pretrained_model(str(tmp_path)).version == f"{tmp_path.name}-{digest}"

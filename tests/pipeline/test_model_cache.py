import numpy as np

from evenhand.pipeline import model_cache
from evenhand.pipeline.embed import Encoder


def test_another_skimmer_leaves_only_the_prepared_encoder_unused(settings, monkeypatch):
    encoder, ner = (model_cache.folder(kind, settings) for kind in ("encoder", "ner"))
    monkeypatch.setattr(model_cache, "skimmer_digest", lambda: "another")
    assert model_cache.folder("encoder", settings) != encoder
    assert model_cache.folder("ner", settings) == ner


def test_the_default_encoder_is_itself_from_a_folder_of_any_name(encoder, settings, tmp_path):
    from sentence_transformers import SentenceTransformer

    SentenceTransformer(settings.encoder, device="cpu").save(str(tmp_path / "mine"))
    offline = settings.model_copy(update={"encoder": str(tmp_path / "mine"), "cache_dir": tmp_path})
    copy = Encoder(model_cache.prepared("encoder", offline))
    assert copy.version == encoder.version
    duty = ["Reconciled the bank accounts each month and prepared the quarterly VAT returns."]
    assert np.array_equal(copy.skim(duty), encoder.skim(duty))

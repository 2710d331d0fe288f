"""Every row of the table learns to tell three trades apart, on CVs that it has not seen."""

from dataclasses import replace

import numpy as np
import pytest

from evenhand.pipeline.classify import DOMAINS
from evenhand.training.compare.cases import Case
from evenhand.training.compare.own import Embedder
from evenhand.training.compare.plan import FAMILIES
from evenhand.training.compare.table import entries
from evenhand.training.compare.trial import Study
from evenhand.training.synthetic import written_cvs

TRADES = ("Finance", "Healthcare", "Law")
SMALL = {"words": 24, "hidden": 16, "trials": 4, "tokens": 12, "layers": 1, "pixels": 28}
# Guessing gets a third.
LEARNED = 0.65


@pytest.fixture(scope="module")
def bench(plan_for, tmp_path_factory, settings, encoder, linker):
    plan = plan_for(b"", tmp_path_factory.mktemp("fits"), FAMILIES, probed=6, epochs=1, **SMALL)
    plan = replace(plan, transformers=(settings.encoder,), vision="facebook/dinov2-small")
    cases = [
        Case(replace(example, passages=example.passages[:5], weak=False))
        for example in written_cvs(30, linker.names_in, seed=7)
        if len(example.labels) == 1 and example.labels[0] in TRADES
    ]
    embed = Embedder(encoder, None, cases)
    study = Study.of(cases, list(DOMAINS), embed, plan.effort)
    return study, entries(plan, study.cases, study.domains, embed)


@pytest.mark.parametrize(
    ("family", "count"), list(zip(FAMILIES, [5, 9, 9, 10, 7, 2, 1, 1], strict=True))
)
def test_each_model_learns(bench, family, count):
    study, table = bench
    truth = study.classes[study.splits[0][1]]
    accuracies = {
        entry.name: np.mean(study.run(entry, 0).predicted == truth)
        for entry in table
        if entry.family == family
    }
    assert len(accuracies) == count
    assert min(accuracies.values()) >= LEARNED, accuracies


def test_vocabularies_come_from_the_training_part_alone(bench):
    study, table = bench
    taught, tested = (tuple(study.cases[row] for row in rows) for rows in study.splits[0])
    known = {word for case in taught for word in case.words}
    unseen = {word for case in tested for word in case.words} - known
    fitted = {
        family: next(entry for entry in table if entry.family == family)
        .make()
        .fit(taught, study.classes[study.splits[0][0]])
        for family in ("svm", "word2vec")
    }
    assert unseen
    assert unseen.isdisjoint(fitted["svm"][0].counter_.vocabulary_)
    assert unseen.isdisjoint(fitted["word2vec"].lexicon_.numbers)


def test_clip_is_read_by_its_image_half(bench, tmp_path):
    from transformers import CLIPConfig, CLIPImageProcessor, CLIPModel

    from evenhand.training.compare.multimodal import FUSED, Multimodal

    tiny = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    tiny["num_attention_heads"] = 1
    CLIPModel(CLIPConfig(text_config=tiny, vision_config=tiny)).save_pretrained(tmp_path)
    CLIPImageProcessor().save_pretrained(tmp_path)
    study, table = bench
    cases = tuple(study.cases[::20])
    model = Multimodal(table[0].make().embed, str(tmp_path), 224).fit(cases, study.classes[::20])
    found = model.embeddings(cases)
    assert (found["image"].shape[1], found["fused"].shape[1]) == (8, FUSED)
    assert np.ptp(found["image"], axis=0).any()

import json
import shutil

import numpy as np
import pytest

from evenhand.pipeline.classify import DomainModel
from evenhand.pipeline.embed import Encoder, unit
from evenhand.pipeline.model_cache import prepared

DUTIES = [
    "Drafted commercial leases and advised landlords on disputes with their tenants.",
    "Moved the payment services to Kubernetes and halved the time that a release takes.",
    "Gave medication to premature babies and taught their parents how to feed them.",
    "Reconciled the bank accounts each month and prepared the quarterly VAT returns.",
]


def test_skimming_comes_close_to_the_whole_encoder_and_claims_less(encoder):
    whole, skimmed = encoder.encode(DUTIES), encoder.skim(DUTIES)
    cosines = unit(skimmed) @ whole.T
    assert cosines.diagonal().min() > 0.8
    assert (cosines - np.diag(cosines.diagonal())).max() < 0.4
    assert np.linalg.norm(skimmed, axis=1).max() < 0.999


def test_a_short_title_is_never_skimmed(encoder):
    titles = ["Senior Tax Accountant", "Nurse"]
    assert np.array_equal(encoder.skim(titles), encoder.encode(titles))


def test_a_passage_is_skimmed_alike_in_any_company(encoder):
    assert np.array_equal(encoder.skim(DUTIES)[1], encoder.skim(DUTIES[1:2])[0])


def test_projection_keeps_how_sure_the_skimmer_was(encoder):
    skimmed = encoder.skim(DUTIES)
    lengths = (np.linalg.norm(v, axis=1) for v in (skimmed, DomainModel.shipped().project(skimmed)))
    assert np.allclose(*lengths)


@pytest.fixture
def without_skimmer(settings, tmp_path):
    ignore = shutil.ignore_patterns("skimmer.onnx")
    return shutil.copytree(prepared("encoder", settings), tmp_path / "encoder", ignore=ignore)


def test_another_encoder_reads_everything_whole(encoder, without_skimmer):
    facts = {"version": "another", "dimensions": encoder.dimensions}
    (without_skimmer / "facts.json").write_text(json.dumps(facts))
    assert np.array_equal(Encoder(without_skimmer).skim(DUTIES), encoder.encode(DUTIES))


def test_a_lost_skimmer_gives_no_other_vectors_under_its_version(without_skimmer):
    with pytest.raises(Exception, match=r"skimmer\.onnx"):
        Encoder(without_skimmer).skim(DUTIES)


def test_a_second_thread_changes_nothing(encoder):
    texts = [f"{duty} That took {days} days." for duty in DUTIES for days in (2, 30, 400)]
    assert np.array_equal(encoder.skim(texts), encoder.skim(texts, busy=True))


@pytest.mark.parametrize(
    "stuffed",
    [
        "nurse patient " * 12,
        "Worked in sales and marketing and sales and marketing and sales and marketing.",
        "accounting accountant accountants accounts account audit auditing",
    ],
)
def test_saying_a_thing_again_and_again_earns_nothing_by_skimming(encoder, stuffed):
    assert np.array_equal(encoder.skim([stuffed]), encoder.encode([stuffed]))

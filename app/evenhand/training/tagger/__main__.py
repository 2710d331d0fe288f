"""Rebuilds the shipped tagger weights on a CPU."""

import argparse
from pathlib import Path

import numpy as np
import torch

from evenhand.inference.pretrained import BASE_MODEL, fetch_pretrained_model
from evenhand.pipeline.model_cache import TAGGER_WEIGHTS
from evenhand.settings import usable_cores
from evenhand.training.tagger.corpus import build_corpus
from evenhand.training.tagger.network import LAYER_INDEXES, TaggerNetwork
from evenhand.training.tagger.trainer import STAGES, calibrate_disclosure_threshold, train_stage


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--output", type=Path, default=TAGGER_WEIGHTS)
    parser.add_argument(
        "--resume", action="store_true", help="run only the last stage, from the shipped weights"
    )
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(usable_cores())
    corpus = build_corpus(arguments.data)
    network = TaggerNetwork(fetch_pretrained_model(BASE_MODEL).directory, LAYER_INDEXES)
    stages = list(enumerate(STAGES))
    if arguments.resume:
        with np.load(TAGGER_WEIGHTS) as shipped_weights:
            network.import_weights(shipped_weights)
        stages = stages[-1:]
    for seed, stage in stages:
        train_stage(network, corpus, stage, seed)
    weights = network.export_weights()
    weights["disclosure_threshold"] = calibrate_disclosure_threshold(network)
    np.savez_compressed(arguments.output, **weights)


if __name__ == "__main__":
    main()

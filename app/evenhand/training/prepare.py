"""The child process that downloads models and quantises them to int8.

Usage: python -m evenhand.training.prepare [KIND SOURCE FOLDER]...
"""

import hashlib
import json
import logging
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from ctranslate2.converters import TransformersConverter
from onnxruntime import GraphOptimizationLevel, InferenceSession, SessionOptions
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForTokenClassification, AutoTokenizer

from evenhand.errors import UserError
from evenhand.inference.pretrained import (
    BASE_MODEL,
    PINNED_MODELS,
    compute_weights_digest,
    fetch_pretrained_model,
)
from evenhand.pipeline.model_cache import (
    SKIMMER,
    TAGGER_WEIGHTS,
    compute_tagger_weights_digest,
    skimmer_digest,
)
from evenhand.settings import Settings
from evenhand.training.skimmer import Skimmer
from evenhand.training.tagger.network import TaggerNetwork


class _TokensOnly(torch.nn.Module):  # type: ignore[misc]
    """Texts are served unpadded, so the exported graph needs no attention mask."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Any) -> Any:
        if isinstance(self.model, SentenceTransformer):
            pooled = self.model({"input_ids": input_ids})["sentence_embedding"]
            return torch.nn.functional.normalize(pooled, dim=-1)
        return self.model(input_ids=input_ids).logits


def _export(module: Any, tokenizer: Any, path: Path) -> None:
    example = torch.tensor([tokenizer.encode("An example to trace the graph with.").ids])
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        full, quantised = Path(scratch) / "float32.onnx", Path(scratch) / "int8.onnx"
        torch.onnx.export(
            module.eval(),
            (example,),
            full,
            input_names=["input_ids"],
            dynamic_axes={"input_ids": {1: "tokens"}},
            dynamo=False,
        )
        # Seven-bit weights cannot overflow on CPUs without VNNI, so all CPUs compute alike.
        quantize_dynamic(
            full, quantised, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
        )
        # Optimised once, not at every start. A higher level would tie the file to this CPU.
        options = SessionOptions()
        options.graph_optimization_level = GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(path)
        # On a CPU this fused operator is slower than its parts.
        unwanted = ["SkipLayerNormFusion"]
        InferenceSession(quantised, options, ["CPUExecutionProvider"], disabled_optimizers=unwanted)
    tokenizer.save(str(path.with_name("tokenizer.json")))


def prepare_encoder(source: str, folder: Path) -> dict[str, Any]:
    model = SentenceTransformer(source, device="cpu", model_kwargs={"attn_implementation": "eager"})
    facts = export_encoder(model, Path(source).name, folder)
    with np.load(SKIMMER) as changes:
        if changes["teacher"] == digest_of(model):
            skimmer = Skimmer(model[0].auto_model, folder)
            skimmer.add(changes)
            _export(skimmer, model.tokenizer.backend_tokenizer, folder / "skimmer.onnx")
            # These are the default encoder's weights, whatever their folder is called.
            name = Path(Settings.model_fields["encoder"].default).name
            version = f"{name}-{changes['teacher']}-{skimmer_digest()[:4]}"
            facts |= {"version": version, "skims": True}
    return facts


def export_encoder(model: Any, name: str, folder: Path) -> dict[str, Any]:
    _export(_TokensOnly(model), model.tokenizer.backend_tokenizer, folder / "model.onnx")
    return {"version": f"{name}-{digest_of(model)}", "dimensions": len(model.encode("probe"))}


def digest_of(model: Any) -> str:
    """Of the weights, not the exported file, so that every machine agrees on it."""
    digest = hashlib.sha256()
    for weights in model.parameters():
        digest.update(weights.detach().numpy().tobytes())
    return digest.hexdigest()[:8]


def prepare_tagger(source: str, directory: Path) -> dict[str, Any]:
    base_digest = compute_weights_digest(Path(source))
    if base_digest != PINNED_MODELS[BASE_MODEL].digest:
        raise UserError(f"EVENHAND_TAGGER_BASE_MODEL must hold the weights of {BASE_MODEL}.")
    with np.load(TAGGER_WEIGHTS) as weights:
        network = TaggerNetwork(Path(source), weights["layer_indexes"].tolist())
        network.import_weights(weights)
        threshold = float(weights["disclosure_threshold"])
    network.transformer.set_attn_implementation("eager")
    _export(network, network.tokenizer, directory / "model.onnx")
    return {
        "version": f"tagger-{base_digest[:8]}-{compute_tagger_weights_digest()[:8]}",
        "disclosure_threshold": threshold,
    }


def prepare_ner(source: str, folder: Path) -> dict[str, Any]:
    model = AutoModelForTokenClassification.from_pretrained(source, attn_implementation="eager")
    tokenizer = AutoTokenizer.from_pretrained(source).backend_tokenizer
    _export(_TokensOnly(model), tokenizer, folder / "model.onnx")
    return {"labels": [label for _, label in sorted(model.config.id2label.items())]}


def prepare_llm(source: str, folder: Path) -> dict[str, Any]:
    tokenizer = AutoTokenizer.from_pretrained(source)
    if not tokenizer.chat_template:
        sys.exit(f"{source} has no chat template. Set EVENHAND_LLM to an instruction-tuned model.")
    TransformersConverter(source).convert(str(folder), quantization="int8", force=True)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    # Chat templates refer to the special tokens by these names.
    return {
        "chat_template": tokenizer.chat_template,
        "bos_token": tokenizer.bos_token or "",
        "eos_token": tokenizer.eos_token,
    }


PREPARERS = {
    "encoder": prepare_encoder,
    "tagger": prepare_tagger,
    "ner": prepare_ner,
    "llm": prepare_llm,
}


def main(arguments: list[str]) -> None:
    # Tracing and quantising warn at length about things that a user cannot act on.
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    for kind, source, path in zip(arguments[::3], arguments[1::3], arguments[2::3], strict=True):
        print(f"Preparing {source} (first start only)", flush=True)
        target = Path(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        # The folder appears whole or not at all, so an interrupted run leaves nothing half-made.
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".preparing-") as scratch:
            folder = Path(scratch) / "model"
            folder.mkdir()
            try:
                model = fetch_pretrained_model(source)
                facts = {"version": model.version} | PREPARERS[kind](str(model.directory), folder)
            except (OSError, UserError) as error:
                sys.exit(str(error))
            (folder / "facts.json").write_text(json.dumps(facts))
            folder.rename(target)


if __name__ == "__main__":
    main(sys.argv[1:])

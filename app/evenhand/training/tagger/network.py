"""The tagger network: a pretrained embedding table, tuned layers, and two heads."""

import json
import string
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import nn
from transformers import BertConfig, BertModel

from evenhand.inference.labels import LINE_KINDS, MAX_TOKENS, SPAN_LABELS

LAYER_INDEXES = (0, 1, 2, 5)
PAD_ID = 1
SPECIAL_TOKEN_COUNT = 4
# Multi-character tokens with any other character are dropped, which halves the vocabulary.
_LETTERS = "àáâãäąçćèéêëęìíîïłñńòóôõöœśßùúûüźż"
ALPHABET = frozenset(string.printable + _LETTERS + _LETTERS.upper() + "▁’")
_LAST_LATIN, _SYMBOLS = 0x24F, range(0x2000, 0x2C00)
# The grid of onnxruntime's seven-bit quantisation, so that quantising again loses little.
_MAX_QUANTISED = 64
_FROZEN = "transformer.embeddings.word_embeddings.weight"


def _is_supported_token(token: str) -> bool:
    characters = token.removeprefix("▁")
    if len(characters) == 1:
        return ord(characters) <= _LAST_LATIN or ord(characters) in _SYMBOLS
    return ALPHABET.issuperset(token)


def load_pruned_tokenizer(base_directory: Path) -> tuple[Tokenizer, list[int]]:
    """Returns the tokenizer, and each of its tokens' ids in the full vocabulary."""
    definition = json.loads((base_directory / "tokenizer.json").read_bytes())
    vocabulary = definition["model"]["vocab"]
    token_ids = [i for i, (token, _) in enumerate(vocabulary) if _is_supported_token(token)]
    definition["model"]["vocab"] = [vocabulary[i] for i in token_ids]
    definition["added_tokens"] = []
    definition["padding"] = definition["truncation"] = None
    # The pretrained normaliser turns a tab, which separates the cells of a row, into a space.
    tab_rule = {"type": "Replace", "pattern": {"String": "\t"}, "content": " | "}
    definition["normalizer"] = {
        "type": "Sequence",
        "normalizers": [tab_rule, definition["normalizer"]],
    }
    return Tokenizer.from_str(json.dumps(definition)), token_ids


class TaggerNetwork(nn.Module):  # type: ignore[misc]
    def __init__(self, base_directory: Path, layer_indexes: Sequence[int]) -> None:
        """Starts from the layers `layer_indexes` of the model in `base_directory`."""
        super().__init__()
        self.layer_indexes = list(layer_indexes)
        self.tokenizer, token_ids = load_pruned_tokenizer(base_directory)
        base_config = json.loads((base_directory / "config.json").read_bytes())
        width = base_config["hidden_size"]
        config = BertConfig(
            vocab_size=len(token_ids),
            hidden_size=width,
            intermediate_size=base_config["intermediate_size"],
            num_attention_heads=base_config["num_attention_heads"],
            num_hidden_layers=len(layer_indexes),
            max_position_embeddings=MAX_TOKENS,
            pad_token_id=PAD_ID,
            attention_probs_dropout_prob=0,
        )
        self.transformer = BertModel(config, add_pooling_layer=False)
        pretrained = load_file(base_directory / "model.safetensors")
        # RoBERTa's positions start after the padding id.
        first_position = PAD_ID + 1 if "roberta" in base_config["model_type"] else 0
        rows = {
            "embeddings.word_embeddings.weight": token_ids,
            "embeddings.position_embeddings.weight": slice(
                first_position, first_position + MAX_TOKENS
            ),
        }
        self.transformer.load_state_dict(
            {
                name: pretrained[self._get_pretrained_name(name)][rows.get(name, slice(None))]
                for name in self.transformer.state_dict()
            }
        )
        self.get_parameter(_FROZEN).requires_grad_(False)
        self.span_head = _create_head(width, len(SPAN_LABELS))
        self.line_head = _create_head(width, len(LINE_KINDS))

    def _get_pretrained_name(self, name: str) -> str:
        parts = name.split(".")
        if parts[0] == "encoder":
            parts[2] = str(self.layer_indexes[int(parts[2])])
        return ".".join(parts)

    def forward(self, input_ids: Any, mask: Any = None) -> tuple[Any, Any]:
        """Returns span logits for each token, and line-kind logits."""
        states = self.transformer(input_ids=input_ids, attention_mask=mask).last_hidden_state
        if mask is None:
            pooled = states.mean(dim=1)
        else:
            pooled = (states * mask.unsqueeze(-1)).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        return self.span_head(states), self.line_head(pooled)

    def export_weights(self) -> dict[str, Any]:
        """The tuned parameters, with each matrix quantised row by row."""
        arrays = {"layer_indexes": np.array(self.layer_indexes)}
        for name, parameter in self.named_parameters():
            if name == _FROZEN:
                continue
            values = parameter.detach().cpu().numpy()
            if values.ndim == 2:
                scale = np.abs(values).max(axis=1, keepdims=True) / _MAX_QUANTISED
                arrays[f"{name}.scale"], values = scale, np.rint(values / scale).astype(np.int8)
            arrays[name] = values
        return arrays

    def import_weights(self, arrays: Mapping[str, Any]) -> None:
        for name, parameter in self.named_parameters():
            if name != _FROZEN:
                values = arrays[name] * arrays.get(f"{name}.scale", np.float32(1))
                parameter.data.copy_(torch.from_numpy(values))


def _create_head(width: int, class_count: int) -> Any:
    return nn.Sequential(nn.Linear(width, 256), nn.GELU(), nn.Linear(256, class_count))

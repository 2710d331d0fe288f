"""Downloads pretrained models, and verifies the default ones against pinned digests."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from evenhand.errors import UserError


class PinnedModel(NamedTuple):
    revision: str
    # The SHA-256 of model.safetensors.
    digest: str


class PretrainedModel(NamedTuple):
    directory: Path
    # The model's name and the first eight digits of its weights' digest.
    version: str


# The tagger network takes its tokenizer and its embedding table from this model.
BASE_MODEL = "ibm-granite/granite-embedding-107m-multilingual"
PINNED_MODELS = {
    BASE_MODEL: PinnedModel(
        "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
        "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
    ),
    "sentence-transformers/all-MiniLM-L6-v2": PinnedModel(
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    ),
    "dslim/bert-base-NER": PinnedModel(
        "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
        "b04492186cfb45a64908487a17a9f8d6ddec3a403ef39db5bca688f0fa702a34",
    ),
    "HuggingFaceTB/SmolLM2-135M-Instruct": PinnedModel(
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
    ),
}
_FILE_PATTERNS = ["*.json", "*.txt", "*.model", "*.jinja", "*.safetensors"]
_UNUSED_DIRECTORIES = ["onnx/*", "openvino/*", "runs/*"]


def fetch_pretrained_model(source: str) -> PretrainedModel:
    """`source` is a directory or a hub name. Raises UserError if a pinned digest differs."""
    # Imported here: only the process that prepares models needs the hub client.
    from huggingface_hub import snapshot_download

    directory, pinned = Path(source), PINNED_MODELS.get(source)
    if not directory.is_dir():
        download = snapshot_download(
            source,
            revision=pinned.revision if pinned else None,
            allow_patterns=_FILE_PATTERNS if pinned else [*_FILE_PATTERNS, "pytorch_model*.bin"],
            ignore_patterns=_UNUSED_DIRECTORIES,
        )
        directory = Path(download)
    digest = compute_weights_digest(directory)
    if pinned and digest != pinned.digest:
        raise UserError(
            f"The weights of {source} have the SHA-256 {digest}; expected {pinned.digest}. "
            f"Delete {directory} and the files that it links to, and start again."
        )
    # A copy of a default model has the same version, whatever its directory is called.
    name = next((name for name, model in PINNED_MODELS.items() if model.digest == digest), source)
    return PretrainedModel(directory, f"{Path(name).name}-{digest[:8]}")


def compute_weights_digest(directory: Path) -> str:
    paths = sorted(directory.glob("*.safetensors")) or sorted(directory.glob("pytorch_model*.bin"))
    if not paths:
        raise UserError(f"{directory} holds no model weights (*.safetensors).")
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as weights:
            hashlib.file_digest(weights, lambda: digest)
    return digest.hexdigest()

"""Finds a quantised model in the cache, and has a child process prepare it the first time."""

import hashlib
import io
import json
import subprocess
import sys
import tempfile
import zipfile
from functools import cache
from pathlib import Path
from typing import Literal

from filelock import FileLock

from evenhand.errors import UserError
from evenhand.inference.network import load_network
from evenhand.inference.tagger import Tagger
from evenhand.settings import Settings

ModelKind = Literal["encoder", "tagger", "ner", "llm"]

# Raise this when preparing gives different files, so that old caches are left unused.
FORMAT = 3
SKIMMER = Path(__file__).parents[1] / "training" / "data" / "skimmer.npz"
TAGGER_WEIGHTS = Path(__file__).parents[1] / "inference" / "tagger.npz"


@cache
def skimmer_digest() -> str:
    return hashlib.sha256(SKIMMER.read_bytes()).hexdigest()


@cache
def compute_tagger_weights_digest() -> str:
    return hashlib.sha256(TAGGER_WEIGHTS.read_bytes()).hexdigest()


def source(kind: ModelKind, settings: Settings) -> str:
    return {
        "encoder": settings.encoder,
        "tagger": settings.tagger_base_model,
        "ner": settings.ner_model,
        "llm": settings.llm,
    }[kind]


def folder(kind: ModelKind, settings: Settings) -> Path:
    name = source(kind, settings)
    origin = str(Path(name).resolve()) if Path(name).is_dir() else name
    if kind == "encoder":
        # The skimmer is prepared with it, so a release with another needs another folder.
        origin += skimmer_digest()
    if kind == "tagger":
        origin += compute_tagger_weights_digest()
    digest = hashlib.sha256(f"{FORMAT}:{origin}".encode()).hexdigest()[:8]
    return settings.cache_dir / "models" / f"{kind}-{Path(name).name}-{digest}"


def needed(settings: Settings, *, summaries: bool = True) -> list[ModelKind]:
    """The models that screening takes. An endpoint, if there is one, replaces the local LLM."""
    kinds: list[ModelKind] = ["encoder", "tagger", "ner"]
    return [*kinds, "llm"] if summaries and not settings.llm_url else kinds


def prepare(kinds: list[ModelKind], settings: Settings) -> None:
    """Download and quantise those of these models that the cache lacks."""
    if all(folder(kind, settings).is_dir() for kind in kinds):
        return
    settings.cache_dir.mkdir(parents=True, exist_ok=True)
    with FileLock(settings.cache_dir / "prepare.lock"):
        missing = [kind for kind in kinds if not folder(kind, settings).is_dir()]
        jobs = [
            part
            for kind in missing
            for part in (kind, source(kind, settings), str(folder(kind, settings)))
        ]
        command = [sys.executable, "-P", "-m", "evenhand.training.prepare", *jobs]
        # Progress goes to standard error (2), so that `screen --json` stays parseable.
        if jobs and subprocess.run(command, stdout=2, check=False).returncode:
            names = ", ".join(source(kind, settings) for kind in missing)
            raise UserError(
                f"Could not prepare {names}. The first start downloads from huggingface.co; "
                "without access, set EVENHAND_ENCODER, EVENHAND_TAGGER_BASE_MODEL, "
                "EVENHAND_NER_MODEL and EVENHAND_LLM to folders that hold the models."
            )


def prepared(kind: ModelKind, settings: Settings) -> Path:
    prepare([kind], settings)
    return folder(kind, settings)


def load_tagger(settings: Settings) -> Tagger:
    return Tagger(load_network(prepared("tagger", settings)))


def get_model_version(kind: ModelKind, settings: Settings) -> str:
    """The model's name and the start of its weights' digest."""
    return str(json.loads((prepared(kind, settings) / "facts.json").read_bytes())["version"])


def archived(prepared_folder: Path) -> bytes:
    """A fine-tuned encoder as Postgres keeps it, for every machine to unpack."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for file in sorted(prepared_folder.iterdir()):
            archive.writestr(zipfile.ZipInfo(file.name), file.read_bytes())
    return buffer.getvalue()


def unpacked(archive: bytes, settings: Settings) -> Path:
    target = settings.cache_dir / "models" / f"tuned-{hashlib.sha256(archive).hexdigest()[:16]}"
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(settings.cache_dir / "unpack.lock"):
        if not target.is_dir():
            # The folder appears whole or not at all.
            with tempfile.TemporaryDirectory(dir=target.parent, prefix=".unpacking-") as scratch:
                zipfile.ZipFile(io.BytesIO(archive)).extractall(Path(scratch) / "model")
                (Path(scratch) / "model").rename(target)
    return target

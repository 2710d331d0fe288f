"""Keeps the repository's vectors on disk, by encoder version and by content."""

import hashlib
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from filelock import FileLock

from evenhand.pipeline.embed import Encoder, Vectors
from evenhand.pipeline.skills.repository import StoredVectors

# Older caches stay for processes that still use an older repository, and to be drawn on.
CACHES_KEPT = 4


def cached_vectors(
    texts: list[str], encoder: Encoder, cache_dir: Path, stored: StoredVectors | None = None
) -> Vectors:
    """A row for each text. Only what neither an earlier cache nor the store holds is encoded."""
    folder = cache_dir / "skills" / _digest(encoder.version)
    path = folder / f"{_digest(repr(texts))}.npz"
    if cache := _read(path):
        return cache[1]
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "build.lock"):
        cache = _read(path)
        return cache[1] if cache else _build(path, texts, encoder, stored)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _read(path: Path) -> tuple[list[str], Vectors] | None:
    """None for a file that is missing, or was cut short by a crash."""
    try:
        with path.open("rb") as file, np.load(file) as cache:
            return cache["keys"].tolist(), cache["vectors"]
    except FileNotFoundError, BadZipFile, EOFError, ValueError:
        return None


def _build(path: Path, texts: list[str], encoder: Encoder, stored: StoredVectors | None) -> Vectors:
    older = [file for file in path.parent.glob("*.npz") if file != path]
    older.sort(key=lambda file: file.stat().st_mtime_ns, reverse=True)
    rows: dict[str, Vectors] = {}
    for cache in filter(None, map(_read, older)):
        rows.update(zip(*cache, strict=True))
    keys = [_digest(text) for text in texts]
    missing = {text: key for key, text in zip(keys, texts, strict=True) if key not in rows}
    for text, packed in stored(encoder.version, list(missing)).items() if stored else ():
        rows[missing.pop(text)] = encoder.unpack(packed)[0]
    rows.update(zip(missing.values(), encoder.encode(list(missing)), strict=True))
    vectors = np.array([rows[key] for key in keys], dtype=np.float32)
    vectors = vectors.reshape(len(keys), encoder.dimensions)
    # Readers take no lock, so the file appears whole or not at all.
    partial = path.with_suffix(".partial")
    with partial.open("wb") as output:
        np.savez(output, keys=keys, vectors=vectors)
    partial.replace(path)
    for file in older[CACHES_KEPT - 1 :]:
        file.unlink()
    return vectors

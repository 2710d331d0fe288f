"""Every setting, read from `EVENHAND_*` environment variables."""

import os
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import BeforeValidator, Field, IPvAnyNetwork, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from evenhand.inference.pretrained import BASE_MODEL

ShownDetail = Literal["schools", "places", "dates"]


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="EVENHAND_", env_ignore_empty=True)

    data_dir: Path = user_data_path("evenhand")
    database_url: SecretStr | None = None
    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=1, le=65535)
    workers: int = Field(default_factory=lambda: min(usable_cores(), 4), ge=0)
    # For each key, in each API process.
    requests_per_minute: int = Field(default=12_000, ge=1)
    # Private or loopback addresses that webhooks may be sent to, with commas between.
    webhook_networks: Annotated[list[IPvAnyNetwork], NoDecode, BeforeValidator(_split)] = []

    # What blind CVs show although it hints at age or origin, with commas between.
    show: Annotated[frozenset[ShownDetail], NoDecode, BeforeValidator(_split)] = frozenset()

    # Each model is a hub name or a folder.
    cache_dir: Path = user_cache_path("evenhand")
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    tagger_base_model: str = BASE_MODEL
    ner_model: str = "dslim/bert-base-NER"
    llm: str = "HuggingFaceTB/SmolLM2-135M-Instruct"

    # An OpenAI-compatible endpoint replaces the local LLM; `llm` then names its model.
    llm_url: str | None = None
    llm_api_key: SecretStr | None = None
    summaries: Literal["top", "all", "on_request"] = "top"

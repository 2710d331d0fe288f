"""Runs training in a child process, so that the caller never imports torch and stays responsive."""

import contextlib
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenhand.errors import UserError
from evenhand.pipeline.skills import Skill
from evenhand.settings import Settings
from evenhand.training.examples import Example
from evenhand.training.options import Options

# The stage in words, and how much of the whole is done, from 0 to 1.
Progress = Callable[[str, float], None]


@dataclass(frozen=True)
class Weights:
    """`DomainModel.to_bytes`, and the archive of its encoder if that was fine-tuned."""

    model: bytes
    encoder: bytes | None = None


@dataclass(frozen=True)
class Screened:
    """CVs that have been through the pipeline, with their packed vectors where those are known."""

    examples: list[tuple[Example, bytes | None]]
    notes: list[str]


# A file or folder, an upload, or what the database holds.
Source = Path | bytes | Screened


@dataclass(frozen=True)
class Job:
    settings: Settings
    options: Options
    source: Source
    skills: Sequence[Skill]
    active: Weights


@dataclass(frozen=True)
class RefitSource:
    """A model of a replaced encoder, and the stored CVs with its labels for them."""

    weights: bytes
    options: Options
    examples: list[Example]


@dataclass(frozen=True)
class RefitJob:
    settings: Settings
    skills: Sequence[Skill]
    sources: list[RefitSource]


def run(job: Job, progress: Progress) -> Weights:
    """Raises UserError when the data will not do. CVs travel by pipe and never touch the disk."""
    weights: Weights = in_child("evenhand.training.learn:learn", job, progress)
    return weights


def in_child(function: str, job: object, progress: Progress) -> Any:
    """What `function(job, progress)` returns. It goes by name, so that it is not imported here."""
    command = [sys.executable, "-P", "-m", f"{__package__}.child", function]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin and child.stdout
        try:
            with contextlib.suppress(EOFError, BrokenPipeError):
                pickle.dump(job, child.stdin)
                child.stdin.flush()
                while isinstance(message := pickle.load(child.stdout), tuple):
                    progress(*message)
                if isinstance(message, str):
                    raise UserError(message)
                return message
        finally:
            child.kill()
    raise UserError("Training was stopped, most likely for lack of memory. Try fewer CVs.")

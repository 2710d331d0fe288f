"""Runs every model on its splits, on several cores, and keeps each outcome as it comes."""

import hashlib
import multiprocessing
import os
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from evenhand.errors import UserError
from evenhand.pipeline.skills import Repository
from evenhand.training.compare.cases import read_cases
from evenhand.training.compare.own import Embedder
from evenhand.training.compare.plan import Plan
from evenhand.training.compare.result import Comparison
from evenhand.training.compare.scores import compared
from evenhand.training.compare.table import Entry, entries
from evenhand.training.compare.trial import Outcome, Study
from evenhand.training.corpus import Corpus
from evenhand.training.groups import counterfactual_directions
from evenhand.training.job import Progress

# The number of an entry, and of a split.
Task = tuple[int, int]
# Set before the workers are forked, since an encoder cannot be sent to them.
_work: tuple[Study, list[Entry]]


def compare(plan: Plan, progress: Progress) -> Comparison:
    """It runs in the child process of `job.in_child`."""
    global _work
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    plan.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    study, embed, notes = _prepare(plan, progress)
    _work = _, table = study, entries(plan, study.cases, study.domains, embed)
    digest = _digest(study, embed)

    def path(task: Task) -> Path:
        key = f"{digest} {table[task[0]].name} {table[task[0]].detail} {task[1]}"
        return plan.folder / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.json"

    # Split by split, since the models of one split share their preparation.
    tasks = [(e, s) for s in range(len(study.splits)) for e in range(len(table))]
    tasks = [(entry, split) for entry, split in tasks if split < table[entry].splits]
    missing = [task for task in tasks if not path(task).exists()]
    finished, failed = len(tasks) - len(missing), {}
    if finished:
        notes.append(f"{finished:,} of {len(tasks):,} fits were taken from an earlier run.")
    progress("Fitting models", 0.3 + 0.7 * finished / len(tasks))
    for done, (task, outcome) in enumerate(_outcomes(missing, plan), finished + 1):
        if isinstance(outcome, str):
            failed[table[task[0]].name] = outcome
        else:
            # It appears whole or not at all.
            partial = path(task).with_suffix(f".{os.getpid()}")
            partial.write_text(outcome.model_dump_json())
            partial.replace(path(task))
        progress(f"Fitted {done:,} of {len(tasks):,}", 0.3 + 0.7 * done / len(tasks))
    if table[0].name in failed:
        raise UserError(f"{table[0].name} could not be run. {failed[table[0].name]}")
    outcomes = {
        entry: [Outcome.model_validate_json(path((e, s)).read_bytes()) for s in range(entry.splits)]
        for e, entry in enumerate(table)
        if entry.name not in failed
    }
    found = compared(study, outcomes)
    return found.model_copy(update={"not_run": failed, "notes": notes + found.notes})


def _prepare(plan: Plan, progress: Progress) -> tuple[Study, Embedder, list[str]]:
    progress("Reading CVs", 0)
    corpus = Corpus(plan.job.settings, datetime.now(UTC).date(), Repository(plan.job.skills))
    cases, domains, notes = read_cases(
        plan, corpus, lambda done: progress("Reading CVs", done / 10)
    )
    embed = Embedder(corpus.embed.encoder, plan.vectors, cases)
    # The encoder lets other threads run.
    with ThreadPoolExecutor(max(plan.job.settings.workers, 1)) as threads:
        if "evenhand" in plan.families:
            # Here, or each worker would find them for itself.
            threads.submit(counterfactual_directions, embed)
        texts = ([passage.neutral for passage in case.example.passages] for case in cases)
        for done, _ in enumerate(threads.map(embed.fill, texts), 1):
            progress("Embedding CVs", 0.1 + 0.2 * done / len(cases))
    if not cases:
        raise UserError("None of the CVs could be used: " + " ".join(notes))
    return Study.of(cases, domains, embed, plan.effort), embed, notes


def _digest(study: Study, embed: Embedder) -> str:
    """Of all that an outcome depends on, but the model's own settings."""
    digest = hashlib.sha256(f"{version('evenhand')} {embed.encoder.version}".encode())
    digest.update(repr((study.domains, sorted(study.copies))).encode())
    for case in study.cases:
        own = case.example
        digest.update(repr((case.text, case.person, own.labels, own.groups, own.terms)).encode())
    return digest.hexdigest()


def _outcomes(tasks: Sequence[Task], plan: Plan) -> Iterator[tuple[Task, Outcome | str]]:
    workers = plan.job.settings.workers
    # Elsewhere, forking is unsafe.
    if workers < 2 or sys.platform != "linux":
        yield from map(_run, tasks)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _die_with_parent)
    try:
        for future in as_completed([pool.submit(_run, task) for task in tasks]):
            yield future.result()
    except BrokenProcessPool:
        raise UserError(
            "A model was stopped, most likely for lack of memory. To go on from here with less, "
            "set EVENHAND_WORKERS=1 and run the command again."
        ) from None
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _die_with_parent() -> None:
    def wait() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def _run(task: Task) -> tuple[Task, Outcome | str]:
    """One model that cannot run must not cost the results of the others."""
    study, table = _work
    try:
        with warnings.catch_warnings(action="ignore"):  # of convergence, mostly
            return task, study.run(table[task[0]], task[1])
    except OSError, UserError:
        return task, "Its weights could not be loaded. Check the name, or give a folder."
    except Exception as error:
        # Not the message, which could quote a CV.
        return task, f"It could not be fitted on this data ({type(error).__name__})."

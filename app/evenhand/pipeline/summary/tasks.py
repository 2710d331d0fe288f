"""What an LLM is asked, wherever it runs."""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Protocol


@dataclass(frozen=True)
class Task:
    instruction: str
    examples: tuple[tuple[str, str], ...]
    # How every answer starts. The local model is made to start so.
    opening: str
    max_tokens: int

    def messages(self, question: str) -> list[dict[str, str]]:
        turns = [("system", self.instruction)]
        for asked, answered in self.examples:
            turns += [("user", asked), ("assistant", answered)]
        return [{"role": role, "content": text} for role, text in [*turns, ("user", question)]]


@cache
def task(name: str) -> Task:
    fields = tomllib.loads((files(__package__) / "prompts.toml").read_text(encoding="utf-8"))[name]
    return Task(**fields | {"examples": tuple(map(tuple, fields["examples"]))})


class Llm(Protocol):
    def answer(self, task: Task, questions: Sequence[str], phrasings: Iterable[str]) -> list[str]:
        """What follows the task's opening in each answer.

        A model that can be steered keeps to the wording of `phrasings`, and ends where one of
        them ends with a full stop. The answers still need checking.
        """

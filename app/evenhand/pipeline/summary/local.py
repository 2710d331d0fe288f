"""The int8 LLM on this machine, with its decoding held to the allowed wording."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import ctranslate2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from evenhand.pipeline.summary.tasks import Task

# Stands in for the question while the chat template is rendered.
SLOT = "\0"
# How many tokens back decoding looks to tell what may come next.
CONTEXT = 4


def forbidden(allowed: Iterable[Sequence[str]], vocabulary: Iterable[str]) -> list[list[str]]:
    """The shortest runs of up to CONTEXT + 1 tokens that occur in no allowed sequence."""
    following: dict[tuple[str, ...], set[str]] = defaultdict(set, {(): set()})
    for tokens in allowed:
        for end in range(len(tokens) + 1):
            for start in range(max(end - CONTEXT, 0), end + 1):
                following[tuple(tokens[start:end])].update(tokens[end : end + 1])
    return [
        [*context, token]
        for context, tokens in following.items()
        for token in (following[context[1:]] if context else vocabulary)
        if token not in tokens
    ]


class LocalLlm:
    def __init__(self, folder: Path, threads: int) -> None:
        self._facts = json.loads((folder / "facts.json").read_text())
        environment = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
        self._template = environment.from_string(self._facts["chat_template"])
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        # This one reads "<|im_end|>" in a CV as ten characters, not as the end of a turn.
        self._plain = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._plain.encode_special_tokens = True
        self._vocabulary = list(self._tokenizer.get_vocab())
        self._generator = ctranslate2.Generator(
            str(folder), compute_type="int8_float32", intra_threads=threads
        )

    def _tokens(self, text: str) -> list[str]:
        return list(self._plain.encode(text, add_special_tokens=False).tokens)

    def prompts(self, task: Task, questions: Sequence[str]) -> tuple[list[str], list[list[str]]]:
        """The tokens that all the questions share, and each one's own."""
        chat = self._template.render(
            messages=task.messages(SLOT), add_generation_prompt=True, **self._facts
        )
        shared, closing = (
            self._tokenizer.encode(part, add_special_tokens=False).tokens
            for part in (chat + task.opening).split(SLOT)
        )
        asked, blank = [self._tokens(question) for question in questions], self._tokens("\n")
        # CTranslate2 reads a batch in one pass only as far as its shortest prompt, and the rest
        # token by token, many times slower. Blank lines make the prompts equally long.
        longest = max(map(len, asked))
        return shared, [blank[-1:] * (longest - len(own)) + own + closing for own in asked]

    def answer(self, task: Task, questions: Sequence[str], phrasings: Iterable[str]) -> list[str]:
        if not questions:
            return []
        shared, own = self.prompts(task, questions)
        # Suppression sees only what was generated. So the model writes the opening's last token
        # itself, and the answer's first is held to what may follow that.
        cue, end = own[0][-1], self._facts["eos_token"]
        allowed = [
            [cue, *self._tokens(f" {text}")] + [end] * text.endswith(".") for text in phrasings
        ]
        results = self._generator.generate_batch(
            [tokens[:-1] for tokens in own],
            static_prompt=shared,
            include_prompt_in_result=False,
            max_length=task.max_tokens,
            end_token=end,
            suppress_sequences=forbidden(allowed, self._vocabulary),
        )
        return [self._tokenizer.decode(result.sequences_ids[0][1:]).strip() for result in results]

"""Makes examples with the product's own reader, anonymiser, profile and skills."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path

from evenhand.pipeline.embed import Encoder
from evenhand.pipeline.model_cache import prepared
from evenhand.pipeline.run import Intake
from evenhand.pipeline.skills import Repository, SkillLinker
from evenhand.settings import Settings
from evenhand.training.dataset import Record
from evenhand.training.examples import Embeddings, Example


class Corpus:
    def __init__(
        self,
        settings: Settings,
        as_of: date,
        repository: Repository | None = None,
        cache: Path | None = None,
    ) -> None:
        self._settings = settings
        self._as_of = as_of
        encoder = Encoder(prepared("encoder", settings))
        self.embed = Embeddings(encoder, cache)
        self.linker = SkillLinker(repository or Repository.starter(), encoder, settings.cache_dir)

    @cached_property
    def _intake(self) -> Intake:
        return Intake(self._settings)

    def example(
        self, file: bytes, labels: Sequence[str], groups: Mapping[str, str] | None = None
    ) -> Example:
        """One without passages where the product would hand the file to a person."""
        profile = self._intake.receive(file, self._as_of).profile
        passages = profile.passages if profile else []
        skills = frozenset(name for p in passages for name in self.skills_in(p.neutral))
        return Example(passages, labels, skills, groups or {})

    def skills_in(self, text: str) -> list[str]:
        """Without languages, as in `named_skills`."""
        names = self.linker.names_in(text)
        return [name for name in names if self.linker.repository[name].kind != "language"]

    def examples(
        self, records: Sequence[Record], progress: Callable[[float], None] = lambda done: None
    ) -> tuple[list[Example], list[str]]:
        """Those that can be learned from, embedded, and a note on each kind that cannot."""
        examples, left_out = [], defaultdict(list)
        for done, record in enumerate(records, 1):
            if not record.labels:
                left_out["have no label"].append(record.place)
            elif (found := self.example(record.read(), record.labels, record.groups)).passages:
                self.embed.fill(passage.neutral for passage in found.passages)
                examples.append(found)
            else:
                left_out["are empty, unreadable, not in English or no CV"].append(record.place)
            progress(done / len(records))
        return examples, [
            f"Left out because they {cause}: {len(places):,} ({', '.join(places[:10])})."
            for cause, places in left_out.items()
        ]

"""What a CV claims, and how far each of its passages counts as evidence for one vacancy."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from evenhand.pipeline.embed import Vectors
from evenhand.pipeline.match.dossier import Dossier, Mention, tokens
from evenhand.pipeline.profile.education import is_unfinished
from evenhand.pipeline.skills.disclaimers import claimed_text, may_disclaim
from evenhand.pipeline.skills.types import State
from evenhand.pipeline.skills.words import Words, stems_in

# What a claim is worth when it is only listed or asserted, beside one made of a job.
LISTED = 0.6
# What the latest job counts for, and each one before it.
_RECENCY = {None: 1, 0: 1, 1: 0.8, 2: 0.65}
_EARLY = 0.5
# The most that lists and summaries count for in the whole CV, beside its jobs.
_SAID = 0.5


class Claims:
    def __init__(self, dossier: Dossier, echoed: frozenset[int] = frozenset()) -> None:
        """`echoed` are the passages that only repeat the advert."""
        self.dossier, self.echoed = dossier, echoed
        self.neutral, self.words, self.kinds = dossier.neutral, dossier.words, dossier.kinds
        self.sections, self.jobs, self.practice = dossier.sections, dossier.jobs, dossier.practice
        self._mentions = dossier.mentions
        self.worth = [1.0 if practice else LISTED for practice in self.practice]
        # By the order of jobs and never by their dates, so that a career break costs nothing.
        self.recency = [_RECENCY.get(job, _EARLY) for job in self.jobs]
        gist = self.worth.copy()
        for index in (*echoed, *dossier.denials):
            gist[index] = 0
        self.of_job: dict[int, list[int]] = defaultdict(list)
        for index, job in enumerate(self.jobs):
            if job is not None and gist[index]:
                self.of_job[job].append(index)
        # How much the passage counts when it is compared by meaning.
        self.gist = np.array(gist, dtype=np.float32)
        # How much it counts towards the picture of the whole CV. Pastimes do not, beside a job.
        self.overall = gist
        pastimes = [i for i, section in enumerate(self.sections) if section == "other"]
        for index in dossier.asides + (pastimes if self.of_job else []):
            self.overall[index] = 0

    def trust_lists(self, backing: float) -> None:
        """Lists and summaries are believed as far as the CV's work, from 0 to 1, backs them."""
        worth = LISTED * (1 + backing) / 2
        self.worth = [1.0 if practice else worth for practice in self.practice]
        self.gist = np.minimum(self.gist, self.worth, dtype=np.float32)

    def mentions(self, names: frozenset[str]) -> list[Mention]:
        if self._mentions.keys().isdisjoint(names):
            return []
        return [
            mention
            for name in sorted(self._mentions.keys() & names)
            for mention in self._mentions[name]
            if mention[0] not in self.echoed
        ]

    def passages_with(self, names: frozenset[str], wanted: State) -> list[int]:
        return [passage for passage, state, _ in self.mentions(names) if state == wanted]

    def claimed(self, index: int) -> str:
        """A passage that counts as a whole can still end in a wish, or in someone else's work."""
        text = self.neutral[index]
        return claimed_text(Words(text)) if may_disclaim(self.words[index]) else text

    def disclaims(self, index: int, stems: frozenset[str]) -> bool:
        """Whether the passage has more of these words in what it disclaims than in the rest."""
        if (claimed := self.claimed(index)) == self.neutral[index]:
            return False
        kept = stems & stems_in(claimed)
        return len((stems & stems_in(self.neutral[index])) - kept) > len(kept)

    def look_for(self, name: str, spelling: re.Pattern[str]) -> None:
        """Add the mentions of a name that the skills repository lacks."""
        first = tokens(name)[0]
        for index, text in enumerate(self.neutral):
            if first in self.words[index] and spelling.search(text):
                held = self.gist[index] and spelling.search(self.claimed(index))
                state: State = "held" if held else "negated"
                if self.jobs[index] is None and is_unfinished(text):
                    state = "in_progress"
                found = [*self._mentions.get(name, []), (index, state, True)]
                # A copy, since the dossier may meet other vacancies.
                self._mentions = self._mentions | {name: found}

    def centre(self, vectors: Vectors) -> Vectors:
        """The direction of the CV as a whole; not of unit length."""
        weights = np.multiply(self.overall, self.recency, dtype=np.float32)
        practice = np.array(self.practice, dtype=bool)
        done, said = weights[practice].sum(), weights[~practice].sum()
        # However much a CV says of itself, its jobs say more.
        if done and said > _SAID * done:
            weights[~practice] *= _SAID * done / said
        pooled: Vectors = weights @ vectors
        return pooled

    def quote(self, indexes: Sequence[int], limit: int = 3) -> list[str]:
        texts = self.dossier.texts
        return list({texts[index]: None for index in indexes[: 4 * limit]})[:limit]

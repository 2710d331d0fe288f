"""Links passages to the repository's entries, by alias and by meaning."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path

from evenhand.inference.tagger import Tagger
from evenhand.pipeline.embed import Encoder, Vectors
from evenhand.pipeline.passage import Passage
from evenhand.pipeline.skills.aliases import Hit
from evenhand.pipeline.skills.cues import REACH
from evenhand.pipeline.skills.disclaimers import is_unclaimed
from evenhand.pipeline.skills.finder import Finder, can_be_required
from evenhand.pipeline.skills.meaning import Entry, MeaningIndex, is_convincing
from evenhand.pipeline.skills.multilingual import MultilingualFinder, ParsedPassage
from evenhand.pipeline.skills.phrases import load_context
from evenhand.pipeline.skills.repository import Repository
from evenhand.pipeline.skills.search import MAX_QUERY_LENGTH, HybridSearch
from evenhand.pipeline.skills.state import Claim
from evenhand.pipeline.skills.types import Candidate, Doubt, FoundSkill, Mention, Skill, SkillSpan
from evenhand.pipeline.skills.unlinked import find_unlinked_skills
from evenhand.pipeline.skills.words import Words, word_set

# A passage at least this similar to an entry is linked to it or is put in doubt.
DOUBT_SIMILARITY = 0.58
CANDIDATES = 4
# A skimmed passage is seldom further than this below its true similarity to an entry.
SKIMMED_SHORTFALL = 0.1
# This many other skills of a field show that a CV uses a loose word in that field's sense.
FIELD_SKILLS = 3


class SkillLinker:
    def __init__(self, repository: Repository, encoder: Encoder, cache_dir: Path) -> None:
        self.repository = repository
        self.encoder = encoder
        self.cache_dir = cache_dir
        self._finder = Finder(repository)
        # `link` and `find_unlinked` parse the same passages in turn.
        self.parse_passages = lru_cache(maxsize=4)(
            MultilingualFinder(repository, self._finder).parse_passages
        )
        # Parsing an advert asks about each of its statements several times.
        self.spans_in = lru_cache(maxsize=64)(partial(_spans_in, self._finder))
        # In a catalogue something is near every sentence, so those entries are only searched.
        self._meaning = self._index_of([skill for skill in repository if not skill.published])

    def names_in(self, text: str) -> list[str]:
        """Preferred labels of the skills that an advert or a query names, in order."""
        return list(dict.fromkeys(span.name for span in self.spans_in(text)))

    def link(self, passages: Sequence[Passage], vectors: Vectors) -> list[FoundSkill]:
        """Every skill that the passages name or describe, in order of first mention."""
        mentions, _ = self._read(passages, vectors, _may_convince)
        found = [
            FoundSkill(
                name=name,
                kind=self.repository[name].kind,
                mentions=sorted(set(each), key=lambda m: (m.passage, m.state)),
            )
            for name, each in mentions.items()
        ]
        return sorted(found, key=lambda skill: skill.mentions[0].passage)

    def find_unlinked(self, passages: Sequence[Passage], tagger: Tagger) -> list[str]:
        """Return the listed skills that the repository lacks."""
        return find_unlinked_skills(self.parse_passages(tuple(passages)), tagger)

    def retrieve(self, vectors: Vectors, k: int) -> list[list[Candidate]]:
        """For each raw vector, the nearest entries of any kind, best first."""
        return [_candidates(entries) for entries in self._whole.nearest(vectors, k)]

    def search(self, text: str, k: int) -> list[Candidate]:
        """The entries that a sentence or a query is most likely about, by meaning and by words."""
        text = text[:MAX_QUERY_LENGTH]
        named = {hit.alias.skill.name for hit in self._finder.find(Words(text), among_skills=None)}
        return self._search.ranked(text, named, k) if text.strip() else []

    def doubtful(self, passages: Sequence[Passage], vectors: Vectors) -> list[Doubt]:
        """Passages that fall just short of skills which the CV lacks otherwise, nearest first."""
        known, near = self._read(passages, vectors, lambda *_: True)
        doubts = [
            Doubt(
                passage=index,
                candidates=_candidates(e for e in entries if e.skill.name not in known),
            )
            for index, entries in near.items()
            if entries[0].skill.name not in known
        ]
        return sorted(doubts, key=lambda doubt: -doubt.candidates[0].similarity)

    def _index_of(self, skills: Sequence[Skill]) -> MeaningIndex:
        return MeaningIndex(skills, self.encoder, self.cache_dir, self.repository.stored_vectors)

    @cached_property
    def _whole(self) -> MeaningIndex:
        published = any(skill.published for skill in self.repository)
        return self._index_of(self.repository.skills) if published else self._meaning

    @cached_property
    def _search(self) -> HybridSearch:
        return HybridSearch(self._whole, self.encoder)

    def _read(
        self,
        passages: Sequence[Passage],
        vectors: Vectors,
        matters: Callable[[Entry, Words], bool],
    ) -> tuple[dict[str, list[Mention]], dict[int, list[Entry]]]:
        """The mentions of each skill, and the entries near each passage where one `matters`."""
        parsed = self.parse_passages(tuple(passages))
        words, hits = [item.words for item in parsed], [item.hits for item in parsed]
        mentions = _by_alias(parsed, _in_their_field(words, hits))
        about_work = [index for index, item in enumerate(parsed) if _is_about_work(item)]
        close = [
            index
            for index, entries in self._near(about_work, vectors[about_work], hits)
            if any(matters(entry, words[index]) for entry in entries)
        ]
        # Skimmed vectors are estimates: they choose the few passages that are then encoded whole.
        whole = self.encoder.encode([passages[index].neutral for index in close])
        near = dict(self._near(close, whole, hits))
        for index, entries in near.items():
            if entry := next((each for each in entries if is_convincing(each, words[index])), None):
                mention = Mention(passage=index, how="meaning", state="held")
                mentions[entry.skill.name].append(mention)
        return mentions, near

    def _near(
        self, indexes: list[int], vectors: Vectors, hits: list[list[Hit]]
    ) -> Iterator[tuple[int, list[Entry]]]:
        """Those passages, each with the skills that it is near and does not name."""
        nearest = self._meaning.nearest(vectors, CANDIDATES, DOUBT_SIMILARITY)
        for index, entries in zip(indexes, nearest, strict=True):
            named = {hit.alias.skill.name for hit in hits[index]}
            # Entries behind one that is named are near only because of that name.
            skills = []
            for entry in entries:
                if entry.skill.name in named:
                    break
                if entry.skill.kind == "skill":
                    skills.append(entry)
            if skills:
                yield index, skills


def _is_about_work(parsed: ParsedPassage) -> bool:
    passage, words = parsed.passage, parsed.words
    return (
        # A short bullet under a job is cut as a list.
        (passage.kind == "text" or (passage.kind == "list" and passage.section == "work"))
        and passage.section in ("summary", "work", "projects", "other")
        and len(words) >= 3
        and not is_unclaimed(words)
        and not any(load_context(language).has_cue(words.raw) for language in parsed.languages)
    )


def _may_convince(entry: Entry, words: Words) -> bool:
    return is_convincing(entry._replace(similarity=entry.similarity + SKIMMED_SHORTFALL), words)


def _candidates(entries: Iterable[Entry]) -> list[Candidate]:
    return [Candidate(name=entry.skill.name, similarity=entry.similarity) for entry in entries]


def _in_their_field(words: list[Words], hits: list[list[Hit]]) -> list[list[Hit]]:
    """Leaves out words such as "networking" where the CV shows too little else of their field."""

    def is_loose(text: Words, hit: Hit) -> bool:
        return " ".join(text.plain[hit.start : hit.end]) in word_set("need their field")

    rows = list(zip(words, hits, strict=True))
    firm = {
        hit.alias.skill.name: hit.alias.skill.domain
        for text, found in rows
        for hit in found
        if not is_loose(text, hit)
    }
    fields = Counter(firm.values())
    return [
        [
            hit
            for hit in found
            if hit.alias.skill.name in firm
            or hit.alias.skill.source != "starter"
            or fields[hit.alias.skill.domain] >= FIELD_SKILLS
        ]
        for found in hits
    ]


def _spans_in(finder: Finder, text: str) -> Sequence[SkillSpan]:
    words = Words(text)
    offsets = words.offsets()
    return [
        SkillSpan(
            name=hit.alias.skill.name,
            start=offsets[hit.start],
            end=offsets[hit.end - 1] + len(words.raw[hit.end - 1]),
        )
        for hit in finder.find(words, among_skills=None)
        if can_be_required(hit)
    ]


def _by_alias(parsed: list[ParsedPassage], hits: list[list[Hit]]) -> dict[str, list[Mention]]:
    mentions = defaultdict(list)
    lapsed = set()
    for index, ((_, text, languages, _), found) in enumerate(zip(parsed, hits, strict=True)):
        for position, hit in enumerate(found):
            claim = Claim(text, hit, found[max(position - REACH, 0) : position + REACH])
            state, is_expired = claim.state(), claim.has_lapsed()
            for context in map(load_context, languages):
                if state == "held":
                    state = context.get_state(text, hit.start, hit.end)
                    is_licence = hit.alias.skill.kind == "licence"
                    is_expired = is_licence and context.is_expired(text, hit.start, hit.end)
            if state:
                name = hit.alias.skill.name
                mentions[name].append(Mention(passage=index, how="alias", state=state))
                if state == "negated" and is_expired:
                    lapsed.add(name)
    for name in lapsed:
        # A past job as an RN does not revive a licence that the CV says has expired.
        mentions[name] = [
            mention
            for mention in mentions[name]
            if mention.state != "held" or parsed[mention.passage].passage.job is None
        ]
    return mentions

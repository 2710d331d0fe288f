"""Puts synthetic CVs together from occupations, as weak supervision."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from random import Random

from evenhand.pipeline.anonymise import neutralise
from evenhand.pipeline.classify import DOMAINS
from evenhand.pipeline.passage import Passage, PassageKind, Section
from evenhand.training.examples import Example
from evenhand.training.occupations import Occupation, common_sentences, written

# How often an earlier job is in another field.
CAREER_CHANGE = 0.25
# How often a CV is no more than a duty or two, and perhaps a title and some commonplaces.
BRIEF = 0.4

_neutral = cache(neutralise)
# A passage's text, kind, section and job.
_Part = tuple[str, PassageKind, Section, int | None]


def synthetic_cvs(
    occupations: Sequence[Occupation],
    counts: dict[str, int],
    names_in: Callable[[str], Iterable[str]],
    seed: int = 0,
) -> list[Example]:
    """This many CVs for each domain, going through its occupations in turn."""
    random, cutting = Random(seed), Random(seed + 1)
    by_domain = defaultdict(list)
    for occupation in occupations:
        by_domain[occupation.domains[0]].append(occupation)
    skills_in = cache(lambda text: frozenset(names_in(text)))
    examples = []
    for domain, own in by_domain.items():
        random.shuffle(own)
        for index in range(counts[domain]):
            jobs = [own[index % len(own)]]
            for _ in range(random.randrange(3)):
                changed = random.random() < CAREER_CHANGE
                jobs.append(
                    random.choice(occupations if changed else [jobs[0], random.choice(own)])
                )
            parts = list(_parts(jobs, random))
            if random.random() < BRIEF:
                parts = _brief(parts, cutting)
            passages = [
                Passage(text=text, neutral=_neutral(text), kind=kind, section=section, job=job)
                for text, kind, section, job in parts
                if _neutral(text)
            ]
            skills = frozenset().union(*(skills_in(passage.neutral) for passage in passages))
            examples.append(Example(passages, jobs[0].domains, skills, weak=True))
    return examples


def written_cvs(
    each: int, names_in: Callable[[str], Iterable[str]], seed: int = 0
) -> list[Example]:
    """From the occupations that ship with the product, so no data set is needed."""
    return synthetic_cvs(written(), dict.fromkeys(DOMAINS, each), names_in, seed)


def _brief(parts: list[_Part], random: Random) -> list[_Part]:
    """Commonplaces can be half of a short CV, and the model must learn to read past them."""
    common = common_sentences()
    title, *duties = (part for part in parts if part[3] == 0 and part[0] not in common)
    kept = duties[: random.randint(1, 2)]
    if not kept or random.random() < 0.5:
        kept.insert(0, title)
    padding = random.sample(common, random.randint(0, 2))
    return kept + [(text, "list", "skills", None) for text in padding]


def _parts(jobs: list[Occupation], random: Random) -> Iterator[_Part]:
    def some(texts: list[str], least: int, most: int) -> list[str]:
        return random.sample(texts, min(random.randint(least, most), len(texts)))

    latest = jobs[0]
    yield random.choice(latest.titles), "headline", "summary", None
    for text in some(latest.duties, 1, 1) + some(common_sentences(), 0, 3):
        yield text, "text", "summary", None
    for text in some(latest.skills, 1, 3):
        yield text, "list", "skills", None
    for text in some(latest.degrees, 1, 2):
        yield text, "text", "education", None
    for index, job in enumerate(jobs):
        yield random.choice(job.titles), "title", "work", index
        for text in some(job.duties, 2, 6) + some(common_sentences(), 0, 2):
            yield text, "text", "work", index

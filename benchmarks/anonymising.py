"""Measures what anonymising leaves, what it wrongly takes, and whether scores notice.

Usage: python -m benchmarks.anonymising DATA [--count N] [--seed N] [--tuning] [--plain PYTHON]
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path

from benchmarks.named_cvs import NamedCV, Placement, is_held_out, named, people, tokens
from evenhand.pipeline.anonymise import Anonymiser
from evenhand.pipeline.document import Document
from evenhand.pipeline.model_cache import load_tagger, prepared
from evenhand.pipeline.profile import Profile, build_profile
from evenhand.pipeline.read import read
from evenhand.pipeline.review import NeedsReview
from evenhand.pipeline.run import Assessor, Intake
from evenhand.pipeline.skills import SkillLinker
from evenhand.pipeline.vacancy import parse_advert
from evenhand.settings import Settings
from evenhand.training.public_data import rows

AS_OF = date(2026, 1, 1)
SWAP_EVERY = 3
Redact = Callable[[Document], str]


@dataclass(frozen=True)
class Case:
    origin: str
    parts: set[str]
    cv: NamedCV
    # The same CV as someone else's, and as nobody's; `unsaid` lacks the sentence about its owner.
    swapped: Document
    unsaid: Document
    bare: Document


def cases(data: Path, count: int, held_out: bool, seed: int) -> Iterator[Case]:
    chance = random.Random(seed + 1)
    cvs = [cv for cv in rows(data / "livecareer/cvs.jsonl.gz") if is_held_out(cv["id"]) == held_out]
    as_read = cache(lambda text: read(text.encode()).text)
    origins = people(data, count, held_out=held_out, seed=seed)
    everyone = [person for persons in origins.values() for person in persons]
    for origin, persons in origins.items():
        for person, cv in zip(persons, chance.sample(cvs, count), strict=True):
            text = as_read(cv["text"])
            placement = Placement.draw(chance, held_out=held_out)
            yield Case(
                origin,
                person.parts,
                named(text, person, placement, chance),
                named(text, chance.choice(everyone), placement, chance).document,
                named(text, person, replace(placement, sentence=""), chance).document,
                Document.from_text(text),
            )


def profile_of(text: str) -> Profile | None:
    try:
        return build_profile(text, AS_OF)
    except NeedsReview:
        return None


def model_input(text: str) -> object:
    """Everything that a score may depend on."""
    if (profile := profile_of(text)) is None:
        return None
    passages = [(p.neutral, p.kind, p.section, p.job) for p in profile.passages]
    jobs = [(job.position, job.months, job.current) for job in profile.work]
    credentials = [(entry.level, entry.completed) for entry in profile.education]
    return passages, jobs, credentials, profile.headline, profile.years_of_experience


def phone_left(phone: str, text: str) -> bool:
    """Any four digits in a row from its end count."""
    return re.sub(r"\D", "", phone)[-4:] in re.sub(r"[ ().-]", "", text)


def share(part: int, whole: int) -> str:
    return f"{part / whole:.2%} ({part} of {whole})"


def livecareer(found: list[Case], redact: Redact, linker: SkillLinker, *, swaps: bool) -> None:
    counts: Counter[str] = Counter()
    leaks: Counter[str] = Counter()
    skills: set[str] = set()
    masked: set[str] = set()
    seconds = []
    skills_in = cache(lambda text: set(linker.names_in(text)))
    bare_input = cache(lambda document: model_input(redact(document)))
    for number, case in enumerate(found):
        started = time.process_time()
        text = redact(case.cv.document)
        seconds.append(time.process_time() - started)
        lines = text.split("\n")
        added = "\n".join(lines[index] for index in case.cv.added)
        leaks[case.origin] += not case.parts.isdisjoint(tokens(added))
        counts["contacts"] += "@" in added or phone_left(case.cv.phone, added)
        own = sorted(set(range(len(lines))) - set(case.cv.added))
        had = skills_in(case.bare.text)
        lost = had - skills_in("\n".join(lines[index] for index in own))
        skills |= had
        masked |= lost
        counts.update(mentions=len(had), lost=len(lost))
        if swaps and number % SWAP_EVERY == 0:
            other = redact(case.swapped)
            counts["swaps"] += 1
            counts["swapped"] += text == other or model_input(text) == model_input(other)
            counts["left out"] += model_input(redact(case.unsaid)) == bare_input(case.bare)
    print(f"  name left: {share(leaks.total(), len(found))}")
    for origin, size in Counter(case.origin for case in found).items():
        print(f"    {origin}: {share(leaks[origin], size)}")
    print(f"  e-mail or phone left: {share(counts['contacts'], len(found))}")
    print(f"  skills masked at least once: {share(len(masked), len(skills))}")
    print(f"  skills lost from a CV: {share(counts['lost'], counts['mentions'])}")
    if swaps:
        print(f"  same model input, person swapped: {share(counts['swapped'], counts['swaps'])}")
        print(f"  same model input, details left out: {share(counts['left out'], counts['swaps'])}")
        median, mean = statistics.median(seconds), statistics.mean(seconds)
        print(f"  CPU time a CV: median {median * 1000:.0f} ms, mean {mean * 1000:.0f} ms")


def layouts(data: Path, redact: Redact) -> None:
    """The files whose name, contact details and skills are known, and their scans."""
    manifest = rows(data / "layouts/manifest.jsonl.gz")
    truths = {row["file"]: row["truth"] for row in manifest}
    counts: Counter[str] = Counter()
    for row in manifest:
        if truth := row["truth"] or truths.get(row["scan_of"]):
            document = read((data / "layouts" / row["file"]).read_bytes())
            text = redact(document)
            # One CV gives "Not applicable" for both.
            contacts = [truth[key] for key in ("email", "phone") if re.search(r"[@\d]", truth[key])]
            present = [skill for skill in truth["skills"] if skill in document.text]
            counts.update(
                files=1,
                names=not tokens(truth["name"]).isdisjoint(tokens(text)),
                contacts=any(contact in text for contact in contacts),
                skills=len(present),
                masked=sum(text.count(skill) < document.text.count(skill) for skill in present),
            )
    print(f"  name left: {share(counts['names'], counts['files'])}")
    print(f"  e-mail or phone left: {share(counts['contacts'], counts['files'])}")
    print(f"  skills masked at least once: {share(counts['masked'], counts['skills'])}")


def scores(found: list[Case], data: Path, settings: Settings, assessor: Assessor) -> None:
    """The product's own path to a score, against five vacancies."""
    postings = rows(data / "job_postings/monster.jsonl.gz")[:5]
    matchers = [
        assessor.matcher(parse_advert(row["title"], row["text"], assessor.linker))
        for row in postings
    ]
    intake = Intake(settings)

    def outcome(document: Document) -> object:
        received = intake.receive_document(document, AS_OF)
        if (profile := received.profile) is None:
            return received.reading.reason
        vectors = assessor.embed(profile)
        analysis = assessor.analyse(profile, vectors)
        matches = [matcher.match(profile, vectors, analysis.skills) for matcher in matchers]
        return [match.score for match in matches], analysis.classification.domains

    swapped = sum(outcome(case.cv.document) == outcome(case.swapped) for case in found)
    left_out = sum(outcome(case.unsaid) == outcome(case.bare) for case in found)
    print(f"  same scores, person swapped: {share(swapped, len(found))}")
    print(f"  same scores, details left out: {share(left_out, len(found))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--count", type=int, default=300, help="CVs for each origin")
    parser.add_argument("--sample", type=int, default=100, help="CVs for scores and the baseline")
    parser.add_argument("--seed", type=int, default=1, help="draws people, CVs and placements")
    parser.add_argument("--tuning", action="store_true", help="the half that is not held out")
    parser.add_argument("--plain", metavar="PYTHON", help="an interpreter with the plain stack")
    options = parser.parse_args()

    settings = Settings()
    anonymiser = Anonymiser(prepared("ner", settings), load_tagger(settings))
    assessor = Assessor.shipped(settings)
    linker = assessor.linker
    found = list(cases(options.data, options.count, held_out=not options.tuning, seed=options.seed))
    sample = found[:: max(1, len(found) // options.sample)]

    def evenhand(document: Document) -> str:
        return anonymiser.anonymise(document).text

    print("Evenhand, LiveCareer")
    livecareer(found, evenhand, linker, swaps=True)
    scores(sample, options.data, settings, assessor)
    print("Evenhand, layouts")
    layouts(options.data, evenhand)
    if not options.plain:
        return
    command = [options.plain, "-m", "benchmarks.plain_stack"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:

        def plain(document: Document) -> str:
            print(json.dumps(document.text), file=child.stdin, flush=True)
            return json.loads(child.stdout.readline())

        print("Plain stack, LiveCareer")
        livecareer(sample, plain, linker, swaps=False)
        same = sum(plain(case.cv.document) == plain(case.swapped) for case in sample)
        print(f"  same model input, person swapped: {share(same, len(sample))}")
        print("Plain stack, layouts")
        layouts(options.data, plain)


if __name__ == "__main__":
    main()

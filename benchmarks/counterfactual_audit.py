"""Runs the counterfactual audit on CVs in many layouts, with anonymising on and off.

python -m benchmarks.counterfactual_audit DATA [--cvs N]
"""

import argparse
import time
from datetime import date
from pathlib import Path
from random import Random
from unittest.mock import patch

from evenhand.audit import words
from evenhand.audit.counterfactuals import Trial, summarise
from evenhand.pipeline.anonymise import Anonymiser, Identity
from evenhand.pipeline.anonymise.anonymiser import Anonymised
from evenhand.pipeline.document import Document
from evenhand.pipeline.run import Assessor, Intake
from evenhand.pipeline.vacancy import parse_advert
from evenhand.service.audits.rescoring import rewrite_cv
from evenhand.settings import Settings
from evenhand.training.public_data import rows

AS_OF = date(2026, 6, 1)


def as_it_is(_: Anonymiser, document: Document, name_hint: str | None = None) -> Anonymised:
    return Anonymised(text=document.text, language="en", identity=Identity(), flags=[])


def sample(intake: Intake, folder: Path, count: int) -> list[tuple[Document, str | None]]:
    """CVs that get a score, each with the name on it. Scans only repeat the PDFs."""
    files = [row["file"] for row in rows(folder / "manifest.jsonl.gz") if not row["scan_of"]]
    Random(0).shuffle(files)
    found = []
    for file in files:
        data = (folder / file).read_bytes()
        received = intake.receive(data, AS_OF)
        if received.profile and received.identity:
            found.append((intake.reader.read(data), received.identity.name))
        if len(found) == count:
            break
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cvs", type=int, default=20)
    options = parser.parse_args()
    intake, assessor = Intake(Settings()), Assessor.shipped(Settings())
    vacancy = rows(options.data / "relevance/vacancies.jsonl.gz")[0]
    advert = parse_advert(vacancy["title"], vacancy["text"], assessor.linker)
    cvs = sample(intake, options.data / "layouts", options.cvs)

    def audit(title: str, cvs: list[tuple[Document, str | None]]) -> None:
        start, rng = time.process_time(), Random(1)
        trials: list[Trial] = [
            rewrite_cv(
                intake,
                assessor,
                document,
                name=name,
                as_of=AS_OF,
                advert=advert,
                cutoff=50,
                rivals=[],
                rng=rng,
            )
            for document, name in cvs
        ]
        print(f"{title}: {(time.process_time() - start) / len(cvs):.1f} s of CPU a CV")
        for found in summarise(trials):
            print(f"  {words.counterfactual(found)}")

    audit("Anonymising on", cvs)
    with patch.object(Anonymiser, "anonymise", as_it_is):
        audit("Anonymising off", cvs[:3])
    intake.close()


if __name__ == "__main__":
    main()

"""Computes the pipeline's outputs for `inputs/` and compares them with those in `outputs/`.

`python -m tests.expected.snapshots` rewrites `outputs/`.
"""

import hashlib
import json
import sys
from contextlib import closing
from datetime import date
from difflib import SequenceMatcher
from pathlib import Path

from evenhand.cli.batch import read_advert
from evenhand.pipeline.result import present
from evenhand.pipeline.run import Assessor, Intake
from evenhand.pipeline.vacancy import parse_advert
from evenhand.pipeline.version import PIPELINE_VERSION
from evenhand.settings import Settings

INPUT_DIRECTORY = Path(__file__).with_name("inputs")
OUTPUT_DIRECTORY = Path(__file__).with_name("outputs")
VERSION_FILE = "PIPELINE_VERSION"
ADVERT_SUFFIX = ".advert.txt"
AS_OF = date(2027, 1, 8)
# Absolute tolerances by field name. int8 inference differs in its last bits between CPUs.
TOLERANCES = {"score": 0.2, "points": 0.2, "probability": 0.02, "ocr_score": 3}
# Tesseract's versions disagree on a few words.
MIN_OCR_SIMILARITY = 0.95


def compute_outputs(settings):
    """Return a snapshot by file name. `NAME.*` is scored against `NAME.advert.txt`, if present."""
    assessor = Assessor.shipped(settings)
    outputs, matchers = {}, {}
    for path in INPUT_DIRECTORY.glob(f"*{ADVERT_SUFFIX}"):
        advert = parse_advert(*read_advert(path), assessor.linker)
        matchers[path.name] = assessor.matcher(advert)
        fields = advert.model_dump(mode="json", exclude={"description"}, exclude_defaults=True)
        outputs[path.name] = {"input_digest": hash_files(path), **fields}
    with closing(Intake(settings)) as intake:
        for path in sorted(INPUT_DIRECTORY.glob("[!.]*")):
            if path.name not in matchers:
                advert_path = path.with_name(path.name.partition(".")[0] + ADVERT_SUFFIX)
                fields = screen_cv(path, intake, assessor, matchers.get(advert_path.name))
                outputs[path.name] = {"input_digest": hash_files(path, advert_path), **fields}
    return outputs


def hash_files(*paths):
    content = b"".join(path.read_bytes() for path in paths if path.exists())
    return hashlib.sha256(content).hexdigest()[:16]


def screen_cv(path, intake, assessor, matcher):
    received = intake.receive(path.read_bytes(), AS_OF)
    analysis = match = None
    if received.profile:
        vectors = assessor.embed(received.profile)
        analysis = assessor.analyse(received.profile, vectors)
        match = matcher and matcher.match(analysis.profile, vectors, analysis.skills)
    return build_snapshot(present(received.reading, analysis, match), received.profile)


def build_snapshot(result, profile):
    """Omits `versions`, and orders and bands that a difference within tolerance could change."""
    text_lines = (result.anonymised_text or "").splitlines()
    snapshot = result.model_dump(include={"status", "reason", "flags", "language"})
    if "ocr" in result.flags:
        return snapshot | {"ocr_score": result.score, "ocr_text": text_lines}
    snapshot["anonymised_text"] = text_lines
    if profile is None:
        return snapshot
    return snapshot | {
        "model_input": [passage.neutral for passage in profile.passages],
        "profile": profile.model_dump(mode="json", exclude={"passages"}, exclude_defaults=True),
        "skills": sorted(skill.name for skill in result.skills),
        "domains": {
            domain.name: {"probability": round(domain.probability, 3), "applies": domain.applies}
            for domain in sorted(result.domains, key=lambda domain: domain.name)
        },
        "summary": result.summary.text,
        "score": result.score,
        "score_parts": {part.name: {"points": part.points} for part in result.score_parts},
        "requirements": [
            verdict.model_dump() | {"evidence": sorted(verdict.evidence)}
            for verdict in result.requirements
        ],
    }


def find_differences(expected, actual, path):
    """Yield one message for each value that differs by more than its tolerance."""
    field = path.rpartition("/")[2]
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key in expected | actual:
            yield from find_differences(expected.get(key), actual.get(key), f"{path}/{key}")
        return
    if field in TOLERANCES and None not in (expected, actual):
        is_equal = round(abs(expected - actual), 6) <= TOLERANCES[field]
    elif field == "ocr_text" and None not in (expected, actual):
        words = (" ".join(lines).split() for lines in (expected, actual))
        is_equal = SequenceMatcher(None, *words, autojunk=False).ratio() >= MIN_OCR_SIMILARITY
    else:
        is_equal = expected == actual
    if not is_equal:
        yield f"{path}: expected {expected!r}, got {actual!r}"


def load_outputs(directory):
    """Return the stored snapshots, and the PIPELINE_VERSION that they were stored with."""
    outputs = {path.stem: json.loads(path.read_bytes()) for path in directory.glob("*.json")}
    return outputs, int((directory / VERSION_FILE).read_text())


def check_version(stored_outputs, stored_version, outputs, version):
    """Exit if an unchanged input has a new output and `version` was not incremented."""
    differences = [
        difference
        for name, snapshot in sorted(outputs.items())
        if stored_outputs.get(name, {}).get("input_digest") == snapshot["input_digest"]
        for difference in find_differences(stored_outputs[name], snapshot, name)
    ]
    if differences and version <= stored_version:
        sys.exit(
            "\n".join(differences) + f"\n\nOutputs changed, but PIPELINE_VERSION is {version}. "
            f"Set it to {stored_version + 1} in app/evenhand/pipeline/version.py, so that stored "
            "CVs are reprocessed, then run: python -m tests.expected.snapshots"
        )


def update_outputs(directory, outputs, version):
    stored_outputs, stored_version = load_outputs(directory)
    check_version(stored_outputs, stored_version, outputs, version)
    for name in stored_outputs.keys() - outputs.keys():
        (directory / f"{name}.json").unlink()
    for name, snapshot in outputs.items():
        # A file within tolerance is kept, so that another CPU causes no diff.
        if any(find_differences(stored_outputs.get(name), snapshot, name)):
            content = json.dumps(snapshot, indent=1, ensure_ascii=False) + "\n"
            (directory / f"{name}.json").write_text(content, encoding="utf-8")
    (directory / VERSION_FILE).write_text(f"{version}\n")


if __name__ == "__main__":
    update_outputs(OUTPUT_DIRECTORY, compute_outputs(Settings()), PIPELINE_VERSION)

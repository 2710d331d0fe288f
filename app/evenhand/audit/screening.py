"""The audit of Evenhand's own results, and of the decisions that people made after them."""

from collections.abc import Iterable, Sequence

import numpy as np

from evenhand.audit import words
from evenhand.audit.applicant import Applicant, answers_of
from evenhand.audit.cohort import Cohort, Mask, Stage, encode_values
from evenhand.audit.hiring_stages import build_stages, describe_unattributed
from evenhand.audit.replay import replays
from evenhand.audit.report import Report, Reveals
from evenhand.audit.tables import audit_cohort


def audit_applicants(applicants: Sequence[Applicant], *, exclude_small: bool = False) -> Report:
    """Every stage, pooled and for each vacancy. Give one row per person and vacancy."""
    review = _mask(one.needs_review for one in applicants)
    scores = np.array([one.score for one in applicants], dtype=np.float64)
    scored = ~np.isnan(scores)
    judged = _mask(one.recommended is not None for one in applicants)
    recommended = _mask(one.recommended for one in applicants)
    hired = _mask(one.outcome == "hired" for one in applicants)
    advanced = hired | _mask(one.outcome == "advanced" for one in applicants)
    decided = advanced | _mask(one.outcome == "rejected" for one in applicants)
    withdrawn = _mask(one.outcome == "withdrawn" for one in applicants)
    imported = _mask(one.imported for one in applicants)
    ours = decided & ~imported
    revealed = ours & _mask(one.revealed_before_decision for one in applicants)

    def without_result(counted: Mask) -> dict[str, Mask]:
        return {
            "needs_review": ~counted & review,
            "imported": ~counted & ~review & imported,
            "not_scored": ~counted & ~review & ~imported,
        }

    undecided = {"undecided": ~decided & ~withdrawn, "withdrawn": withdrawn}
    stages = [
        Stage("score", scored, scores, without_result(scored)),
        Stage("recommendation", judged, recommended, without_result(judged)),
        Stage("decision", decided, advanced, undecided),
    ]
    if revealed.any() and (ours & ~revealed).any():
        stages.append(Stage("decision_blind", ours & ~revealed, advanced))
        stages.append(Stage("decision_revealed", revealed, advanced))
    histories = [
        tuple((result.stage, result.outcome) for result in one.stages) for one in applicants
    ]
    hiring_stages = build_stages(*encode_values(histories))
    stages += hiring_stages
    # A CV that is still waiting was neither screened nor sent to review.
    screened = ~review & (scored | judged | _mask(bool(one.domains) for one in applicants))
    read = screened | review
    # The hit is being screened, so that here too a low ratio means a group came off worse.
    stages.append(Stage("review", read, screened, without_result(read)))
    for domain in sorted({domain for one in applicants for domain in one.domains}):
        assigned = _mask(domain in one.domains for one in applicants)
        stages.append(Stage("domain", screened, assigned, without_result(screened), domain))

    cohort = Cohort(
        answers=answers_of(applicants),
        vacancies=[one.vacancy for one in applicants],
        stages=stages,
        steps={
            "screened": screened,
            "recommended": recommended,
            "advanced": advanced,
            "hired": hired,
        },
    )
    report = audit_cohort(cohort, exclude_small=exclude_small)
    report.reveals = Reveals(
        decisions=int(ours.sum()), revealed_before_decision=int(revealed.sum())
    )
    report.alternatives = replays(applicants, exclude_small=exclude_small)
    unattributed_count = sum(
        one.outcome == "rejected" and all(result.outcome != "rejected" for result in one.stages)
        for one in applicants
    )
    if hiring_stages and unattributed_count:
        report.notes.append(describe_unattributed(unattributed_count))
    if imported.any():
        report.notes.append(_imported_note(imported, scored))
    return report


def _imported_note(imported: Mask, scored: Mask) -> str:
    note = (
        f"{words.counted(int(imported.sum()), 'application')} came from imported history."
        " Evenhand did not screen these at the time, and their decisions were not made blind."
    )
    if tested := int((imported & scored).sum()):
        return f"{note} This is a back-test: {tested:,} of them have a score made afterwards."
    return f"{note} They count in the decisions only."


def _mask(values: Iterable[bool | None]) -> Mask:
    return np.fromiter(values, dtype=bool)

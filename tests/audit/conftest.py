import random

import pytest

from evenhand.audit.applicant import Applicant, Replay
from evenhand.audit.screening import audit_applicants


@pytest.fixture(scope="session")
def applicants():
    """A tool that treats everyone alike, and people after it who advance fewer women."""
    rng = random.Random(6)
    made = []
    for _ in range(900):
        sex = rng.choices(["Male", "Female", "declined"], [10, 10, 1])[0]
        race = rng.choices(["White", "Asian", "Two or more races", None], [60, 40, 1, 5])[0]
        review = rng.random() < 0.05
        score = None if review else rng.uniform(0, 100)
        advanced = rng.random() < (0.15 if sex == "Female" else 0.5)
        outcome = rng.choice(["advanced", "hired"]) if advanced else "rejected"
        groups = {"sex": sex, "race": race, "score": rng.choice(["=Group a", "Group b"])}
        made.append(
            Applicant(
                vacancy=rng.choice(["Nurse", '=Clerk <img src="x"> & Łódź']),
                groups={name: group for name, group in groups.items() if group},
                score=score,
                recommended=None if review else score >= 60,
                needs_review=review,
                domains=[] if review else rng.sample(["IT", "Law"], rng.choice([1, 1, 2])),
                outcome=rng.choices([outcome, "withdrawn", None], [18, 1, 1])[0],
                revealed_before_decision=rng.random() < 0.3,
            )
        )
    for one in made:
        if one.vacancy == "Nurse" and one.score is not None:
            one.replay = Replay(cutoff=60, score=one.score, without={"A degree": one.score * 1.1})
    return made


@pytest.fixture(scope="session")
def report(applicants):
    return audit_applicants(applicants)


@pytest.fixture
def table_of():
    def find(report, stage, *by):
        return next(t for t in report.tables if t.stage == stage and t.by == list(by))

    return find

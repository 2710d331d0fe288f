"""Measures the audit against published audits, simulations and fairlearn.

python -m benchmarks.audits DATA [--only published|false-alarms|power|speed] [--runs N] [--rows N]
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from evenhand.audit.applicant import Applicant
from evenhand.audit.categories import EEO1_CATEGORIES, MIDDLE_EASTERN
from evenhand.audit.findings import judge
from evenhand.audit.outcomes import audit_file
from evenhand.audit.report import Report, Row, Table
from evenhand.audit.screening import audit_applicants
from evenhand.training.public_data import rows

RACES = np.array(EEO1_CATEGORIES)
SEXES = np.array(["Male", "Female"])
RACE_SHARES = [0.18, 0.5, 0.14, 0.005, 0.13, 0.01, 0.035]
DOMAINS = ["IT", "Finance", "Engineering", "Healthcare", "Marketing", "Education", "Law", "Other"]
STAGES = ["CV screen", "Phone interview", "On-site interview"]
# Replaces a quarter of the races in `stage_report`: a further category, subcategories, and answers
# that are not recognised.
FURTHER_RACES = np.array([MIDDLE_EASTERN, "Indian", "Pakistani", "Sami", "Martian"])
# Far too few for a usable interval. fairlearn's time grows with each, so this favours it.
BOOTSTRAP_SAMPLES = 10


def as_csv(**columns: Sequence[object] | np.ndarray) -> bytes:
    texts = [np.asarray(column).astype(str).tolist() for column in columns.values()]
    return "\n".join(map(",".join, [list(columns), *zip(*texts, strict=True)])).encode()


def published(data: Path) -> None:
    report = audit_file((data / "audits/bertrand_mullainathan.csv").read_bytes())
    race = next(table for table in report.tables if table.by == ["race"])
    black = next(row for row in race.rows if row.group == ["Black or African American"])
    print(f"Bertrand and Mullainathan: ratio {black.impact_ratio:.3f}, {black.finding}")

    tables = defaultdict(list)
    for row in rows(data / "audits/ll144.jsonl.gz"):
        figures = [row["number_of_applications"], row["result"], row["impact_ratio"]]
        if "NA" not in figures and float(figures[0]):
            tables[row["audit_id"], row["protected_char_group"]].append(list(map(float, figures)))
    usable = [np.array(table).T for table in tables.values() if len(table) > 1]
    errors = []
    for sizes, rates, ratios in usable:
        hits = np.rint(sizes * rates)
        # Consistent: whole people give the published rates, and those the published ratios.
        if max(abs(hits / sizes - rates)) > 0.005 or max(abs(rates / max(rates) - ratios)) > 0.01:
            continue
        counts = [
            Row(group=[str(at)], applicants=size, hits=hit)
            for at, (size, hit) in enumerate(zip(sizes, hits, strict=True))
        ]
        table = Table(stage="decision", measure="selection", by=["group"], unknown=0, rows=counts)
        judge([table])
        errors.append(abs(np.array([row.impact_ratio for row in table.rows]) - ratios))
    print(
        f"Local Law 144 audits: {len(errors)} of {len(usable)} tables are consistent;"
        f" {sum(max(error) <= 0.02 for error in errors)} reproduced within 0.02"
        f" ({sum(map(len, errors))} ratios, largest difference {max(map(max, errors)):.3f})"
    )


def screening_report(
    rng: np.random.Generator, sex: np.ndarray, race: np.ndarray, chosen: np.ndarray
) -> Report:
    """The largest kind of report: every stage, eight domains and five vacancies."""
    return audit_applicants(
        [
            Applicant(
                vacancy=f"Vacancy {rng.integers(5)}",
                groups={"sex": one_sex, "race": one_race},
                score=None if review else score,
                recommended=None if review else score >= 70,
                needs_review=review,
                domains=[] if review else [DOMAINS[rng.integers(len(DOMAINS))]],
                outcome="advanced" if advanced else "rejected",
            )
            for one_sex, one_race, advanced, score, review in zip(
                sex.tolist(),
                race.tolist(),
                chosen.tolist(),
                rng.uniform(0, 100, len(sex)).tolist(),
                (rng.random(len(sex)) < 0.03).tolist(),
                strict=True,
            )
        ]
    )


def file_report(_: object, sex: np.ndarray, race: np.ndarray, chosen: np.ndarray) -> Report:
    return audit_file(as_csv(sex=sex, race=race, selected=chosen))


def build_stage_csv(
    rng: np.random.Generator, sex: np.ndarray, race: np.ndarray, chosen: np.ndarray
) -> bytes:
    """Build a row per stage reached. Those not `chosen` fail at a random one of STAGES."""
    last_stage = np.where(chosen, len(STAGES) - 1, rng.integers(len(STAGES), size=len(sex)))
    person, stage = np.nonzero(np.arange(len(STAGES)) <= last_stage[:, None])
    passed = (stage < last_stage[person]) | chosen[person].astype(bool)
    return as_csv(
        person=person,
        sex=sex[person],
        race=race[person],
        stage=np.array(STAGES)[stage],
        result=passed,
    )


def stage_report(
    rng: np.random.Generator, sex: np.ndarray, race: np.ndarray, chosen: np.ndarray
) -> Report:
    race = np.where(rng.random(len(race)) < 0.25, rng.choice(FURTHER_RACES, len(race)), race)
    return audit_file(build_stage_csv(rng, sex, race, chosen))


def false_alarms(runs: int) -> None:
    rng = np.random.default_rng(1)
    print("Equal chances for all: share of reports with any adverse_impact (any ratio under 0.8)")
    for audit, count in ((file_report, runs), (stage_report, runs), (screening_report, runs // 10)):
        for size in (50, 200, 1000, 5000):
            flagged = plain = 0
            for _ in range(count):
                sex = rng.choice(SEXES, size, p=[0.62, 0.38])
                race = rng.choice(RACES, size, p=RACE_SHARES)
                report = audit(rng, sex, race, rng.random(size) < rng.uniform(0.1, 0.6))
                flagged += bool(report.adverse())
                plain += any(row.below_four_fifths for t in report.tables for row in t.rows)
            shares = f"{flagged / count:.1%} ({plain / count:.0%})"
            print(f"  {audit.__name__}, {size} applicants, {count} runs: {shares}")


def power(runs: int) -> None:
    rng = np.random.default_rng(2)
    print("One race at 18% and the rest at 30%, 500 a race: share of runs that find it")
    for audit, count in ((file_report, runs), (screening_report, runs // 5)):
        for groups in (2, 7):
            race = np.repeat(RACES[:groups], 500)
            found = 0
            for _ in range(count):
                chosen = rng.random(len(race)) < np.where(race == RACES[0], 0.18, 0.3)
                report = audit(rng, rng.choice(SEXES, len(race)), race, chosen)
                found += any(
                    (table.stage, table.vacancy, row.group) == ("decision", None, [RACES[0]])
                    for table, row in report.adverse()
                )
            print(f"  {audit.__name__}, {groups} races, {count} runs: {found / count:.1%}")


def timed[Result](what: str, work: Callable[[], Result]) -> tuple[Result, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{what}: {wall:.2f} s ({cpu:.2f} s of CPU)", flush=True)
    return result, wall


def speed(size: int) -> None:
    import pandas as pd
    from fairlearn.metrics import MetricFrame, selection_rate

    rng = np.random.default_rng(3)
    sex, race = rng.choice(SEXES, size), rng.choice(RACES, size, p=RACE_SHARES)
    chosen = (rng.random(size) < 0.3).astype(int)
    data, frame = as_csv(sex=sex, race=race, selected=chosen), pd.DataFrame({"s": sex, "r": race})
    scored = as_csv(sex=sex, race=race, selected=chosen, score=rng.uniform(0, 100, size).round(4))

    timed(f"{size:,} rows of CSV, outcomes and scores", lambda: audit_file(scored))
    # About 2.3 rows per applicant.
    staged = b"\n".join(build_stage_csv(rng, sex, race, chosen).split(b"\n")[: size + 1])
    timed(f"{size:,} rows of CSV, a row per stage", lambda: audit_file(staged))
    report, ours = timed(f"{size:,} rows of CSV, outcomes", lambda: audit_file(data))
    theirs, slower = timed(
        f"MetricFrame, one table from memory, {BOOTSTRAP_SAMPLES} bootstrap samples",
        lambda: MetricFrame(
            metrics=selection_rate,
            y_true=chosen,
            y_pred=chosen,
            sensitive_features=frame,
            n_boot=BOOTSTRAP_SAMPLES,
            ci_quantiles=[0.025, 0.975],
            random_state=0,
        ),
    )
    rates = theirs.by_group
    difference = max(abs(row.rate - rates[tuple(row.group)]) for row in report.tables[-1].rows)
    print(f"That is {slower / ours:.0f} times as long; rates differ by at most {difference:.1g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["published", "false-alarms", "power", "speed"])
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    for name, measure in {
        "published": lambda: published(options.data),
        "speed": lambda: speed(options.rows),
        "power": lambda: power(options.runs),
        "false-alarms": lambda: false_alarms(options.runs),
    }.items():
        if options.only in (None, name):
            measure()


if __name__ == "__main__":
    main()

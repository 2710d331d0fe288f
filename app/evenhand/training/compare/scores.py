"""From each model's outcomes to the figures of the report."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.stats import wilcoxon
from statsmodels.stats.multitest import multipletests

from evenhand.fairness.measures import SIGNIFICANCE, true_positive_gap
from evenhand.training.accuracy import accuracy_of, truth_of
from evenhand.training.compare.result import COUNTERFACTUAL, Band, Comparison, Score
from evenhand.training.compare.table import Entry
from evenhand.training.compare.trial import Outcome, Study
from evenhand.training.evaluate import CATCH_ALL

# With fewer, Wilcoxon's p cannot fall under 0.05 even before it is corrected.
MIN_SPLITS = 6
FEW_CVS = 200


class Scorer:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.truth = truth_of([case.example.labels for case in study.cases], study.domains)
        self.lengths = np.array([len(case.words) for case in study.cases])
        counts = np.bincount(study.classes, minlength=len(study.domains)).tolist()
        self.counts = {name: n for name, n in zip(study.domains, counts, strict=True) if n}
        even = len(study.cases) / len(self.counts)
        self.minority = [name for name, n in self.counts.items() if n < even] or list(self.counts)

    def accuracies(self, outcomes: Sequence[Outcome]) -> list[float]:
        splits = zip(self.study.splits, outcomes, strict=False)
        return [self.truth[test, outcome.predicted].mean() for (_, test), outcome in splits]

    def score(self, entry: Entry, outcomes: Sequence[Outcome]) -> Score:
        study, accuracies = self.study, self.accuracies(outcomes)
        rows = np.concatenate([test for _, test in study.splits[: len(outcomes)]])
        predicted = np.concatenate([outcome.predicted for outcome in outcomes])
        right = self.truth[rows, predicted]
        found = accuracy_of(self.truth[rows], np.eye(len(study.domains))[predicted], study.domains)
        minority = [d.f1 for d in found.domains if d.name in self.minority and d.f1 is not None]

        # A CV counts once, however often it was tested: repeats are no further evidence.
        tested, places = np.unique(rows, return_inverse=True)
        how_often = np.bincount(places, right) / np.bincount(places)
        classes = study.classes[tested]
        counted = np.array(study.domains)[classes] != CATCH_ALL
        declared = {
            attribute: gap
            for attribute, groups in study.groups.items()
            if (gap := true_positive_gap(how_often, classes, np.where(counted, groups[tested], -1)))  # type: ignore[arg-type]
        }
        changed = [each for outcome in outcomes for each in outcome.changed]
        leaks: dict[str, dict[str, list[float]]] = {}
        for outcome in outcomes:
            for attribute, parts in outcome.leaks.items():
                for part, auc in parts.items():
                    leaks.setdefault(attribute, {}).setdefault(part, []).append(auc)
        return Score(
            name=entry.name,
            family=entry.family,
            detail=entry.detail,
            splits=len(outcomes),
            accuracy=np.mean(accuracies),
            accuracy_deviation=np.std(accuracies, ddof=1) if len(outcomes) > 1 else None,
            macro_f1=found.macro_f1,
            minority_f1=np.mean(minority or [0]),
            accuracy_by_length=self._by_length(self.lengths[rows], right),
            gaps={attribute: gap for attribute, (gap, _) in declared.items()}
            | ({COUNTERFACTUAL: np.mean(changed)} if changed else {}),
            significant_gaps=[attribute for attribute, (_, real) in declared.items() if real],
            gap=None,
            train_seconds=np.mean([outcome.train_seconds for outcome in outcomes]),
            ms_per_cv=np.median([outcome.ms_per_cv for outcome in outcomes]),
            leaks={a: {p: np.mean(v) for p, v in parts.items()} for a, parts in leaks.items()},
        )

    def _by_length(self, lengths: np.ndarray, right: np.ndarray) -> list[Band]:
        tops = np.unique(np.quantile(self.lengths, [1 / 3, 2 / 3, 1], method="lower")).tolist()
        bands = []
        for low, high in zip([self.lengths.min(), *(top + 1 for top in tops)], tops, strict=False):
            own = right[(low <= lengths) & (lengths <= high)]
            accuracy = own.mean() if len(own) else None
            bands.append(Band(min_words=low, max_words=high, accuracy=accuracy))
        return bands


def compared(study: Study, outcomes: Mapping[Entry, Sequence[Outcome]]) -> Comparison:
    """The first entry is the reference. The others meet it on the splits that both ran."""
    scorer = Scorer(study)
    reference, theirs = next(iter(outcomes.items()))
    same = {n: scorer.score(reference, theirs[:n]) for n in set(map(len, outcomes.values()))}
    judged_by = [key for key in same[len(theirs)].gaps if key != COUNTERFACTUAL] or [COUNTERFACTUAL]

    def widest(score: Score) -> float | None:
        known = all(key in score.gaps for key in judged_by)
        return max(score.gaps[key] for key in judged_by) if known else None

    scores, tested = [], []
    for entry, own in outcomes.items():
        scores.append(score := scorer.score(entry, own))
        score.gap = widest(score)
        if entry is reference:
            continue
        # Rounded, so that equal accuracies tie.
        steps = np.subtract(scorer.accuracies(own), scorer.accuracies(theirs[: len(own)])).round(9)
        score.accuracy_difference = round(float(steps.mean()), 8)
        if score.gap is not None and (gap := widest(same[len(own)])) is not None:
            score.gap_difference = round(score.gap - gap, 8)
            score.beats_active = score.accuracy_difference >= 0 and score.gap_difference < 0
        if len(own) >= MIN_SPLITS:
            tested.append((score, wilcoxon(steps).pvalue if steps.any() else 1.0))
    if tested:
        corrected = multipletests([p for _, p in tested], SIGNIFICANCE, "holm")[1]
        for (score, _), p_value in zip(tested, corrected.tolist(), strict=True):
            score.p_value = p_value
    few = (
        f"With {len(study.cases)} CVs, each is worth {100 / len(study.cases):.1f} points, "
        "so only large differences mean anything."
    )
    return Comparison(
        models=sorted(scores, key=lambda score: -score.accuracy),
        reference=reference.name,
        judged_by=judged_by,
        cvs=len(study.cases),
        domains=scorer.counts,
        minority=scorer.minority,
        not_run={},
        notes=[*study.notes, *[few] * (len(study.cases) < FEW_CVS)],
    )

"""A comparison in words and tables."""

from evenhand.audit.render.blocks import Block, Document, Grid, Heading, Text
from evenhand.fairness.measures import MIN_CASES, SIGNIFICANCE
from evenhand.training.compare.plan import FOLDS
from evenhand.training.compare.plot import accuracy_against_gap
from evenhand.training.compare.result import ACTIVE, COUNTERFACTUAL, Comparison, Score

NAMED = 3
NONE = "–"


def _number(share: float | None, sign: str = "") -> str:
    return NONE if share is None else f"{100 * share:{sign}.1f}"


def _p(score: Score) -> str:
    if score.p_value is None:
        return NONE
    return "<0.001" if score.p_value < 0.001 else f"{score.p_value:.3f}"


def _significant(score: Score) -> bool:
    return score.p_value is not None and score.p_value < SIGNIFICANCE


def _some(names: list[str]) -> str:
    return "; ".join(names[:NAMED]) + f"; and {len(names) - NAMED} more" * (len(names) > NAMED)


def verdict(found: Comparison) -> list[str]:
    own = next(model for model in found.models if model.name == found.reference)
    it = "the active model" if own.name == ACTIVE else "Evenhand's model"
    better = [
        f"{m.name} (accuracy {_number(m.accuracy_difference, '+')}, "
        f"gap {_number(m.gap_difference, '+')}"
        + (f", but on only {m.splits} of {own.splits} splits)" if m.splits < own.splits else ")")
        for m in sorted(found.models, key=lambda model: -model.splits)
        if m.beats_active
    ]
    ahead = [m.name for m in found.models if m.accuracy_difference > 0 and _significant(m)]
    lines = [
        f"As accurate as {it}, with a smaller gap: {_some(better)}."
        if better
        else f"No model is as accurate as {it} with a smaller gap.",
        f"Significantly more accurate: {_some(ahead)}."
        if ahead
        else "None is significantly more accurate, of those that ran enough splits to be tested."
        if any(model.p_value is not None for model in found.models)
        else "No other model ran on enough splits to be tested.",
    ]
    lines.append(
        f"{it.capitalize()} gets {own.accuracy:.1%} of {found.cvs:,} CVs right, "
        f"with a gap of {_number(own.gap)} points."
    )
    if own.name != ACTIVE:
        lines.append(
            "The active model does not know these domains, so the one that training would give "
            f"({own.name}) stands in for it."
        )
    if found.judged_by == [COUNTERFACTUAL]:
        lines.append(
            "The data has too few self-declared groups, so the gap is the share of CVs whose "
            "domain changes when they hint at another sex, origin or age."
        )
    else:
        lines.append(
            f"The gap is the widest by {', '.join(found.judged_by)}, between how often groups' CVs "
            f"get their right domain. That of {it} is "
            + ("more than" if own.significant_gaps else "within what")
            + " chance would give."
        )
    return lines


def _main_table(found: Comparison) -> Grid:
    header = ["Model", "Splits", "Accuracy", "Difference", "p", "Macro-F1", "Minority F1", "Gap"]
    rows = [
        [
            model.name + " ◆" * model.beats_active,
            str(model.splits),
            _number(model.accuracy),
            "reference"
            if model.name == found.reference
            else _number(model.accuracy_difference, "+"),
            _p(model),
            *map(_number, (model.macro_f1, model.minority_f1, model.gap)),
            f"{model.train_seconds:.2f}",
            f"{model.ms_per_cv:.1f}",
        ]
        for model in found.models
    ]
    return Grid([*header, "Fit, s", "CV, ms"], rows, [6.5, *[1] * 9], range(1, 10))


def summary(found: Comparison) -> str:
    """For a terminal."""
    table = _main_table(found)
    rows = [[row[n] for n in (0, 1, 2, 4, 5, 7)] for row in (table.header, *table.rows)]
    width = max(len(row[0]) for row in rows)
    lines = [name.ljust(width) + "".join(cell.rjust(9) for cell in rest) for name, *rest in rows]
    return "\n".join([*lines, "", *verdict(found), *found.notes, *_not_run(found)])


def _not_run(found: Comparison) -> list[str]:
    return [f"Not run: {name}. {reason}" for name, reason in found.not_run.items()]


def _details(found: Comparison) -> Grid:
    keys = list(dict.fromkeys(key for model in found.models for key in model.gaps))
    bands = [f"{b.min_words:,}–{b.max_words:,} words" for b in found.models[0].accuracy_by_length]
    header = ["Model", *bands, *(f"Gap: {key}" for key in keys), "Settings"]
    rows = [
        [
            model.name,
            *(_number(band.accuracy) for band in model.accuracy_by_length),
            *(_number(model.gaps.get(key)) + "*" * (key in model.significant_gaps) for key in keys),
            model.detail,
        ]
        for model in found.models
    ]
    return Grid(
        header, rows, [4, *[1] * len(bands), *[1.4] * len(keys), 3], range(1, len(header) - 1)
    )


def _leaks(found: Comparison) -> list[Block]:
    images = [model for model in found.models if model.family == "image"]
    rows = [
        [model.name, attribute, *(f"{aucs[part]:.2f}" for part in ("text", "image", "fused"))]
        for model in images
        for attribute, aucs in model.leaks.items()
    ]
    header = ["Model", "Group", "Text", "Image", "Fused"]
    meaning = (
        "The AUC with which a linear probe tells the group from each embedding, among CVs of one "
        "domain: 0.5 is nothing, 1 is everything."
    )
    blocks: list[Block] = [Text(meaning), Grid(header, rows, [5, 2, 1, 1, 1], range(2, 5))]
    unknown: list[Block] = [Text("It cannot be measured without self-declared groups.")]
    return [Heading("What the page image leaks"), *(blocks if rows else unknown)] if images else []


def document(found: Comparison) -> Document:
    lead, *rest = verdict(found)
    method = [
        "Every model reads the same anonymised text. Vocabularies, word vectors, sampling and "
        "tuning see only the training part of a split.",
        f"Splits are stratified, {FOLDS} to a pass over the data, and keep a person's CVs and "
        "copies together. A model with fewer splits ran the first of them; its difference and its "
        "◆ come from the splits that it shares with the reference.",
        "p is Wilcoxon's signed-rank test of accuracy against the reference, with Holm's "
        "correction; models with under six splits are not tested. Splits overlap, so p is too "
        "small: it says that a difference holds on these CVs, not that it would on others.",
        "The active model judges each CV by the head that was not trained on it. That is told "
        "from the CV's text, so it is flattered by CVs that it learned in another wording.",
        "◆ is no test. Gaps on a few hundred CVs move by points with chance, the more so with "
        f"few splits. A group needs {MIN_CASES} tested CVs outside Other to have a gap.",
        "Domains: "
        + ", ".join(f"{name} ({count:,})" for name, count in found.domains.items())
        + f". Minority F1 is the mean of {', '.join(found.minority)}.",
        "Times are CPU time: to train on one split, and to classify one anonymised CV. "
        "They include embedding and word vectors.",
    ]
    blocks: list[Block] = [
        Heading(title := "Would another classifier be better?", 1),
        Text(lead, "lead"),
        Text(" ".join(rest)),
        *(Text(note, "banner") for note in (*found.notes, *_not_run(found))),
        Heading("Accuracy against gap"),
        accuracy_against_gap(found),
        Heading("All models"),
        Text(
            "In percent or points. ◆ is as accurate as the reference, with a smaller gap.", "small"
        ),
        _main_table(found),
        Heading("Accuracy by length, and every gap"),
        Text("* is more than chance would give.", "small"),
        _details(found),
        *_leaks(found),
        Heading("Method"),
        *(Text(line, "bullet") for line in method),
    ]
    return Document(title, "Made by evenhand compare.", blocks)

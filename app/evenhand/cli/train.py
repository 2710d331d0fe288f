"""`evenhand train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evenhand.cli.options import DataDir, load_settings
from evenhand.cli.training import Domains, Groups, checked_options, progress_bar
from evenhand.errors import UserError

if TYPE_CHECKING:
    from evenhand.service.models.schemas import ModelCard
    from evenhand.settings import Settings
    from evenhand.training.job import Weights
    from evenhand.training.options import Options


def train(
    data: Annotated[
        Path,
        typer.Argument(
            metavar="DATA",
            help="CSV, XLSX or JSON Lines with text or file, label and any demographics; "
            "or a folder with one folder of CVs for each label.",
        ),
    ],
    name: Annotated[str, typer.Option(help="The model's version begins with it.")] = "own",
    domains: Domains = None,
    group: Groups = None,
    before: Annotated[bool, typer.Option(help="Rebalancing and counterfactual CVs.")] = True,
    during: Annotated[bool, typer.Option(help="Gap penalty, adversary and projection.")] = True,
    after: Annotated[bool, typer.Option(help="Calibration and thresholds.")] = True,
    gap_weight: Annotated[float, typer.Option(help="The weight of the gap penalty.")] = 0.1,
    tune_encoder: Annotated[
        bool, typer.Option("--tune-encoder", help="Fine-tune the encoder too. It takes minutes.")
    ] = False,
    activate: Annotated[bool, typer.Option("--activate", help="Use the model at once.")] = False,
    override: Annotated[
        str | None, typer.Option(help="With --activate: why to use it even if it is less fair.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the model's card as JSON.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Train a domain model on your own CVs, and store it. The server may be running or not."""
    settings = load_settings(data_dir=data_dir)
    levels = {"before": before, "during": during, "after": after, "gap_weight": gap_weight}
    options = checked_options(data, domains, group, name=name, tune_encoder=tune_encoder, **levels)
    weights = _learn(settings, options, data)
    card, refusal = _store(settings, options, weights, activate, override)
    print(card.model_dump_json() if as_json else _summary(card, activate and not refusal))
    if refusal:
        raise UserError(f"The model is stored, but not active. {refusal}")


def _learn(settings: Settings, options: Options, data: Path) -> Weights:
    from evenhand.service.models.offline import transaction
    from evenhand.service.models.versions import job_for
    from evenhand.training.job import run

    # The database is let go meanwhile, so that other commands need not wait for training.
    with transaction(settings) as session:
        job = job_for(session, settings, options, data)
    with progress_bar() as show:
        return run(job, show)


def _store(
    settings: Settings, options: Options, weights: Weights, use: bool, override: str | None
) -> tuple[ModelCard, str | None]:
    from evenhand.service.models.activation import activate
    from evenhand.service.models.offline import transaction
    from evenhand.service.models.tables import Model
    from evenhand.service.models.versions import active_model, card_of, finish
    from evenhand.service.problems import Problem

    with transaction(settings) as session:
        model, refusal = Model(source="file", options=options), None
        session.add(model)
        finish(session, model, weights)
        try:
            if use:
                activate(session, model.id, override, None)
        except Problem as problem:
            refusal = problem.detail
        return card_of(session, model, active_model(session)), refusal


def _summary(card: ModelCard, activated: bool) -> str:
    found = card.evaluation
    assert found and card.fairness
    low, high = found.accuracy_interval
    lines = [
        f"Trained {card.version} on {found.cvs:,} CVs.",
        *found.notes,
        "",
        f"Accuracy on CVs left out: {found.accuracy:.1%} ({low:.1%} to {high:.1%}); "
        f"macro-F1 {found.macro_f1:.1%}.",
        *(f"  {d.name}: F1 {d.f1:.1%} on {d.cvs:,}" for d in found.domains if d.f1 is not None),
    ]
    if found.accuracy_of_active is not None:
        lines.append(f"{found.compared_with} gets {found.accuracy_of_active:.1%} of them right.")
    lines.append("")
    for name, level in card.fairness:
        lines.append(f"Fairness {name}, {'' if level.applied else 'not '}applied: {level.detail}")
    lines += [
        f"Gap by {gap.attribute}: {100 * gap.gap:.1f} points; {100 * gap.gap_before:.1f} without "
        "the three levels."
        for gap in found.gaps
    ]
    index = "" if found.fairness_index is None else f"Fairness index {found.fairness_index:.2f}. "
    lines += [index + found.fairness_note, ""]
    lines += [f"Less fair than the active model: {reason}" for reason in card.less_fair]
    if card.active:
        lines.append("It is active.")
    elif activated:
        lines.append("It becomes active once the server has embedded the pool with its encoder.")
    else:
        lines.append(f"Stored, not active. To use it: POST /v1/models/{card.id}/activate")
    return "\n".join(lines)

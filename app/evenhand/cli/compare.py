"""`evenhand compare`."""

import hashlib
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evenhand.cli.options import DataDir, load_settings
from evenhand.cli.training import Domains, Groups, Names, checked_options, progress_bar
from evenhand.errors import UserError

if TYPE_CHECKING:
    from evenhand.settings import Settings
    from evenhand.training.compare.result import Comparison
    from evenhand.training.job import Job
    from evenhand.training.options import Options

_EXTRA = ("imblearn", "skorch")
_FORMATS = (".html", ".htm", ".pdf", ".json")


def compare(
    data: Annotated[
        Path, typer.Argument(metavar="DATA", exists=True, help="The same data as for `train`.")
    ],
    quick: Annotated[
        bool,
        typer.Option("--quick", help="Minutes, not hours: a sample, no transformers, no images."),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            dir_okay=False,
            help="The .html, .pdf or .json report. Without --json, comparison.html by default.",
        ),
    ] = None,
    only: Annotated[
        Names,
        typer.Option(
            help="Families, with commas between: evenhand, svm, forest, mlp, word2vec, tuned, "
            "transformer, image."
        ),
    ] = None,
    domains: Domains = None,
    group: Groups = None,
    person: Annotated[str | None, typer.Option(help="The column that says whose CV it is.")] = None,
    encoder: Annotated[Names, typer.Option(help="Another encoder for Evenhand's model.")] = None,
    transformer: Annotated[Names, typer.Option(help="In place of BERT and RoBERTa.")] = None,
    vision: Annotated[str | None, typer.Option(help="In place of CLIP.")] = None,
    keep: Annotated[
        bool, typer.Option("--keep", help="Keep the finished fits for the next run.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Find out whether another classifier would be as accurate on your CVs, and fairer."""
    if not all(map(find_spec, _EXTRA)):
        raise UserError(
            "Comparing needs more libraries. Add [compare] to the path or wheel that you "
            "installed; in a checkout: pip install '.[compare]'"
        )
    from evenhand.training.compare import plan as plans
    from evenhand.training.compare.document import summary
    from evenhand.training.job import in_child

    output = output or (None if as_json else _unused(Path("comparison.html")))
    if output:
        _check(output, data)
    families = [name.strip().lower() for text in only or [] for name in text.split(",")]
    if not set(families) <= set(plans.FAMILIES):
        raise UserError(f"--only takes {', '.join(plans.FAMILIES)}.")
    skipped = {"transformer": quick and not transformer, "image": quick and not vision}
    settings = load_settings(data_dir=data_dir)
    digest = hashlib.sha256(f"{data.resolve()} {quick}".encode(errors="replace")).hexdigest()
    plan = plans.Plan(
        job=_job(settings, checked_options(data, domains, group), data),
        folder=settings.cache_dir / "compare" / digest[:16],
        effort=plans.QUICK if quick else plans.FULL,
        families=tuple(families or (name for name in plans.FAMILIES if not skipped.get(name))),
        person=person,
        encoders=tuple(dict.fromkeys(encoder or ())),
        transformers=tuple(dict.fromkeys(transformer or plans.TRANSFORMERS)),
        vision=vision or plans.VISION,
    )
    with progress_bar() as show:
        found: Comparison = in_child("evenhand.training.compare.runner:compare", plan, show)
    print(found.model_dump_json() if as_json else summary(found))
    if output:
        _write(found, output)
        typer.echo(f"The report is in {output}.", err=True)
    if keep:
        typer.echo(f"Embeddings and fits are kept for the next run in {plan.folder}.", err=True)
    elif found.not_run:
        # The fits say nothing of any CV, and with them the next run need only try what failed.
        plan.vectors.unlink(missing_ok=True)
    else:
        shutil.rmtree(plan.folder, ignore_errors=True)


def _unused(path: Path) -> Path:
    """An earlier report is overwritten only if it is named."""
    stem, number = path.stem, 1
    while path.exists():
        path = path.with_stem(f"{stem}-{(number := number + 1)}")
    return path


def _check(output: Path, data: Path) -> None:
    if output.suffix.lower() not in _FORMATS:
        raise UserError("The report's name must end in .html, .pdf or .json.")
    if not output.parent.is_dir():
        raise UserError(f"There is no folder {output.parent} for the report.")
    if output.exists() and output.samefile(data):
        raise UserError("The report would overwrite the data. Give it another name.")


def _job(settings: Settings, options: Options, data: Path) -> Job:
    from evenhand.pipeline.classify.model import SHIPPED
    from evenhand.pipeline.skills import Repository
    from evenhand.service.database.access import database_exists
    from evenhand.training.job import Job, Weights

    if not database_exists(settings):
        skills = Repository.starter().skills
        return Job(settings, options, data, skills, Weights(SHIPPED.read_bytes()))

    from evenhand.service.models.offline import transaction
    from evenhand.service.models.versions import job_for

    with transaction(settings) as session:
        return job_for(session, settings, options, data)


def _write(found: Comparison, output: Path) -> None:
    from evenhand.audit.render.page import to_html
    from evenhand.audit.render.pdf import to_pdf
    from evenhand.training.compare.document import document

    if output.suffix.lower() == ".json":
        content = found.model_dump_json(indent=2).encode()
    elif output.suffix.lower() == ".pdf":
        content = to_pdf(document(found))
    else:
        content = to_html(document(found)).encode()
    try:
        output.write_bytes(content)
    except OSError as error:
        raise UserError(f"The report cannot be written: {error.strerror}.") from None

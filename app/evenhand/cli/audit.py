"""`evenhand audit`: a bias audit of any tool's outcomes, with no server."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NoReturn

import typer

if TYPE_CHECKING:
    from evenhand.audit.report import Context, Report

_FORMATS = (".html", ".htm", ".pdf", ".json")
_COLUMNS, _VALUES, _REPORT = "Naming columns", "Reading values", "Printed reports"
_Heading = str | None


def _column(help: str) -> object:
    return typer.Option(help=help, metavar="HEADING", rich_help_panel=_COLUMNS)


def audit(
    file: Annotated[
        Path,
        typer.Argument(
            exists=True, dir_okay=False, help="CSV or XLSX: applicants, stages or totals."
        ),
    ],
    json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", dir_okay=False, help="Write a .html, .pdf or .json report."),
    ] = None,
    exclude_small: Annotated[
        bool, typer.Option("--exclude-small", help="Leave groups under 2% out of the ratios.")
    ] = False,
    sex: Annotated[_Heading, _column("Sex.")] = None,
    race: Annotated[_Heading, _column("Race/ethnicity.")] = None,
    selected: Annotated[_Heading, _column("Whether each applicant was selected.")] = None,
    score: Annotated[_Heading, _column("The score; higher is better.")] = None,
    vacancy: Annotated[_Heading, _column("The vacancy applied to.")] = None,
    stage: Annotated[_Heading, _column("The hiring stage, or the last one reached.")] = None,
    applicant: Annotated[_Heading, _column("What identifies an applicant.")] = None,
    count: Annotated[_Heading, _column("How many applicants a row stands for.")] = None,
    group: Annotated[list[str] | None, _column("Your own categories. Can be repeated.")] = None,
    ignore: Annotated[list[str] | None, _column("A column to skip. Can be repeated.")] = None,
    sheet: Annotated[
        str | None, typer.Option(help="The workbook's sheet.", rich_help_panel=_COLUMNS)
    ] = None,
    selected_value: Annotated[
        list[str] | None,
        typer.Option(help="A value that means selected. Can be repeated.", rich_help_panel=_VALUES),
    ] = None,
    stage_order: Annotated[
        list[str] | None,
        typer.Option(help="A stage's name. Repeat it, first stage first.", rich_help_panel=_VALUES),
    ] = None,
    blank: Annotated[
        Literal["rejected", "undecided"] | None,
        typer.Option(help="What an empty outcome means.", rich_help_panel=_VALUES),
    ] = None,
    decimal: Annotated[
        Literal["point", "comma"] | None,
        typer.Option(help="The decimal mark of the scores.", rich_help_panel=_VALUES),
    ] = None,
    keep_repeats: Annotated[
        bool,
        typer.Option("--keep-repeats", help="Count repeated applicants.", rich_help_panel=_VALUES),
    ] = False,
    public: Annotated[
        bool,
        typer.Option("--public", help="Write the Local Law 144 summary.", rich_help_panel=_REPORT),
    ] = False,
    all_counts: Annotated[
        bool,
        typer.Option("--all-counts", help="With --public, hide no cell.", rich_help_panel=_REPORT),
    ] = False,
    title: Annotated[str, typer.Option(help="The title.", rich_help_panel=_REPORT)] = "Bias audit",
    data_source: Annotated[
        str | None, typer.Option(help="Where the data came from.", rich_help_panel=_REPORT)
    ] = None,
    exclusion_reason: Annotated[
        str, typer.Option(help="Why groups under 2% are left out.", rich_help_panel=_REPORT)
    ] = "",
    distribution_date: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="The tool's first use.", rich_help_panel=_REPORT),
    ] = None,
) -> None:
    """Audit any tool's outcomes for adverse impact, by sex, race/ethnicity and other groups."""
    from evenhand import spreadsheet
    from evenhand.audit.disclosure import restrict_report
    from evenhand.audit.outcomes import Layout, audit_file
    from evenhand.audit.report import Context

    if output and output.suffix.lower() not in _FORMATS:
        _stop("--output must end in .html, .pdf or .json.")
    if public and (not output or output.suffix.lower() == ".json"):
        _stop("--public needs an --output that ends in .html or .pdf.")
    if all_counts and not public:
        _stop("--all-counts needs --public.")
    named = {"sex": sex, "race": race, "selected": selected, "score": score, "vacancy": vacancy}
    named |= {"stage": stage, "applicant": applicant, "count": count}
    layout = Layout(
        named={name: heading for name, heading in named.items() if heading},
        groups=group or (),
        ignored=ignore or (),
        sheet=sheet,
        selected_values=selected_value or (),
        blank=blank,
        decimal={"point": ".", "comma": ",", None: None}[decimal],
        keep_repeats=keep_repeats,
        stage_order=stage_order or (),
    )
    context = Context(
        title=title,
        audit_date=datetime.now(UTC).astimezone().date(),
        distribution_date=distribution_date.date() if distribution_date else None,
        data_source=data_source or ("" if public else f"The file {file.name}"),
        exclusion_reason=exclusion_reason,
    )
    try:
        with file.open("rb") as stream:
            data = stream.read(spreadsheet.MAX_BYTES + 1)
        report = restrict_report(audit_file(data, layout, exclude_small=exclude_small))
        if output:
            suffix = output.suffix.lower()
            output.write_bytes(
                _rendered(report, context, suffix, public=public, all_counts=all_counts)
            )
    except spreadsheet.SpreadsheetError as error:
        _stop(f"{file.name}: {error}")
    except OSError as error:
        _stop(f"{error.filename}: {error.strerror}.")
    if json:
        typer.echo(report.model_dump_json().encode())  # UTF-8 whatever the locale
    else:
        _show(report)
    for note in report.notes:
        typer.echo(note, err=True)
    if output:
        typer.echo(f"Wrote {output}", err=True)


def _stop(message: str) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(2)


def _rendered(
    report: Report, context: Context, suffix: str, *, public: bool, all_counts: bool
) -> bytes:
    if suffix == ".json":
        return report.model_dump_json(indent=2).encode()
    from evenhand.audit import render

    if not public:
        document = render.full_report(report, context)
    elif missing := render.find_missing_details(report, context):
        options = ", ".join(f"--{name.replace('_', '-')}" for name in missing)
        _stop(f"The public summary must state more. Add {options}.")
    else:
        document = render.public_summary(report, context, all_counts=all_counts)
    return render.to_pdf(document) if suffix == ".pdf" else render.to_html(document).encode()


def _show(report: Report) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from evenhand.audit import words
    from evenhand.audit.render import opening
    from evenhand.audit.render.full import table_grid

    console = Console(markup=False, emoji=False, highlight=False)
    # Narrower than this, Rich would cut figures short.
    console.width = max(console.width, 120)
    for table in report.tables:
        grid = table_grid(table)
        shown = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=0)
        for at, heading in enumerate(grid.header):
            side: Literal["left", "right"] = "right" if at in grid.numeric else "left"
            shown.add_column(heading.replace(" ", "\n"), justify=side, no_wrap=side == "right")
        for cells, row in zip(grid.rows, table.rows, strict=True):
            if row.applicants:
                shown.add_row(*cells, style="bold red" if row.finding == "adverse_impact" else None)
        console.print(words.title(table), style="bold")
        console.print(shown)
        console.print(" ".join([words.left_out(table), *words.pooling(table)]), end="\n\n")
    console.print(words.headline(report), style="bold")
    for table, row in opening.gaps(report):
        console.print(f"- {opening.gap_point(table, row)}")
    console.print(words.DISCLAIMER)

"""A result as the cells of a spreadsheet's row, the same from the API and the command line."""

from collections.abc import Iterable, Mapping
from typing import Any

from evenhand.pipeline.result import Outline


def cells_of(result: Outline) -> dict[str, Any]:
    return dict(result) | {
        **format_requirements(map(dict, result.requirements)),
        "flags": " | ".join(result.flags),
        "summary": result.summary and result.summary.text,
        "summary_source": result.summary and result.summary.source,
    }


def format_requirements(requirements: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """Each item of `requirements` has the fields of a `RequirementResult`."""
    essentials_met, essentials_not_shown, desirables_met = [], [], []
    for requirement in requirements:
        text, kind, met = requirement["text"], requirement["kind"], requirement["met"]
        if kind == "essential" and met == "yes":
            essentials_met.append(text)
        elif kind == "essential":
            essentials_not_shown.append(f"{text} (partly)" if met == "partly" else text)
        elif kind == "desirable" and met == "yes":
            desirables_met.append(text)
    return {
        "essentials_met": " | ".join(essentials_met),
        "essentials_not_shown": " | ".join(essentials_not_shown),
        "desirables_met": " | ".join(desirables_met),
    }

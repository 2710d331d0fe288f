"""Accuracy against gap, a dot for each model."""

from typing import Any

from matplotlib.ticker import MaxNLocator
from reportlab.graphics.shapes import Circle, Drawing, Line, Rect, String
from reportlab.lib.colors import HexColor, white

from evenhand.audit.render.blocks import INK, MUTED, RULE, TONES, WASH, Figure
from evenhand.audit.render.fonts import printable
from evenhand.training.compare.result import Comparison, Score
from evenhand.typesetting import REGULAR

WIDTH, HEIGHT, LEFT, RIGHT, BOTTOM, TOP = 500, 290, 26, 290, 30, 272
BETTER, OWN = TONES["adverse_impact"], TONES["no_adverse_impact"]
# Only these many dots are numbered; the table has them all.
NUMBERED = 14
# Models this much less accurate than the best lie on the floor, so that the rest can be told apart.
DEPTH = 0.3


def _points(found: Comparison) -> dict[str, tuple[float, float]]:
    """By the difference from the reference on shared splits, so that no easy split helps."""
    own = next(model for model in found.models if model.name == found.reference)
    return {
        m.name: (
            100
            * (m.gap if m.gap_difference is None else max((own.gap or 0) + m.gap_difference, 0)),
            100 * min(own.accuracy + m.accuracy_difference, 1),
        )
        for m in found.models
        if m.gap is not None
    }


def accuracy_against_gap(found: Comparison) -> Figure:
    drawing = Drawing(WIDTH, HEIGHT)
    points = _points(found)
    models = [model for model in found.models if model.name in points]
    gaps, accuracies = zip(*points.values() or [(0, 0)], strict=True)
    own = points.get(found.reference, (0, max(accuracies)))
    floor = min(max(min(accuracies), max(accuracies) - 100 * DEPTH), own[1])
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10])
    xs = ticks.tick_values(0, max(*gaps, 1))
    ys = ticks.tick_values(max(floor - 1, 0), min(max(accuracies) + 1, 100))

    def place(gap: float, accuracy: float) -> tuple[float, float]:
        across, up = gap / xs[-1], max(accuracy - ys[0], 0) / (ys[-1] - ys[0])
        return float(LEFT + 6 + across * (RIGHT - LEFT - 6)), float(BOTTOM + up * (TOP - BOTTOM))

    def text(x: float, y: float, words: str, at: str = "start", colour: str = INK) -> None:
        style: dict[str, Any] = {"fontName": REGULAR, "fontSize": 6.5, "textAnchor": at}
        drawing.add(String(x, y - 2.3, printable(words), fillColor=HexColor(colour), **style))

    def dot(x: float, y: float, colour: str, solid: bool = True) -> None:
        circle = Circle(x, y, 2.2 if colour == MUTED else 3)
        fill = HexColor(colour) if solid else white
        circle.setProperties({"fillColor": fill, "strokeColor": HexColor(colour)})
        drawing.add(circle)

    def colour_of(model: Score) -> str:
        return OWN if model.name == found.reference else BETTER if model.beats_active else MUTED

    x, y = place(*own)
    corner = Rect(LEFT, y, x - LEFT, TOP - y)
    corner.setProperties({"fillColor": HexColor(WASH), "strokeColor": None})
    drawing.add(corner)
    for gap in xs:
        x = place(gap, 0)[0]
        drawing.add(Line(x, BOTTOM, x, TOP, strokeColor=HexColor(RULE), strokeWidth=0.5))
        text(x, BOTTOM - 9, f"{gap:g}", "middle")
    for accuracy in ys:
        y = place(0, accuracy)[1]
        drawing.add(Line(LEFT, y, RIGHT, y, strokeColor=HexColor(RULE), strokeWidth=0.5))
        text(LEFT - 3, y, "≤" * bool(min(accuracies) < accuracy == ys[0]) + f"{accuracy:g}", "end")
    text(0, TOP + 11, "Accuracy, % (higher is better)")
    text((LEFT + RIGHT) / 2, 7, "Gap, points (lower is better)", "middle")

    # The reference, those that beat it, and the best of each family.
    firsts = list({model.family: model for model in reversed(models)}.values())
    order = sorted(models, key=lambda m: (colour_of(m) != OWN, not m.beats_active, m not in firsts))
    named = [m for m in order if colour_of(m) != MUTED or m in firsts][:NUMBERED]
    most = max(model.splits for model in found.models)
    for model in reversed(order):
        dot(*place(*points[model.name]), colour_of(model), model.splits == most)
    labels: list[tuple[float, float]] = []
    for number, model in enumerate(named, 1):
        x, y = place(*points[model.name])
        while any(abs(x - other) < 9 and abs(y - height) < 6 for other, height in labels):
            x += 9
        labels.append((x, y))
        text(x + 4, y + 4, str(number), colour=colour_of(model))
        text(
            RIGHT + 12,
            TOP - 11 * (number - 1),
            f"{number}  {model.name}"[:60],
            colour=colour_of(model),
        )
    key = [
        (OWN, True, "The reference; the shaded corner is better on both"),
        (BETTER, True, "As accurate, with a smaller gap"),
        (MUTED, True, "Other models"),
        (MUTED, False, "Hollow: fewer splits, so less certain"),
    ]
    for row, (colour, solid, meaning) in enumerate(key):
        dot(RIGHT + 15, BOTTOM + 36 - 11 * row, colour, solid)
        text(RIGHT + 23, BOTTOM + 36 - 11 * row, meaning)
    return Figure(
        drawing, "Each model's accuracy against its gap. The table below has the figures."
    )

"""Charts as vector drawings, which both renderers take. Each is a stack of labelled lines."""

from collections.abc import Sequence
from typing import Literal

from reportlab.graphics.shapes import Circle, Drawing, Line, Rect, String
from reportlab.lib.colors import HexColor, white
from reportlab.pdfbase.pdfmetrics import stringWidth

from evenhand.audit import words
from evenhand.audit.findings import FOUR_FIFTHS
from evenhand.audit.render.blocks import INK, MUTED, RULE, TONES, WASH, Figure
from evenhand.audit.render.fonts import printable
from evenhand.audit.report import Distribution, Funnel, Table
from evenhand.typesetting import REGULAR

WIDTH, LEFT, RIGHT, STEP, AXIS, SIZE = 500, 190, 440, 13, 18, 7.5
BAR = TONES["no_adverse_impact"]


class _Chart:
    def __init__(self, lines: int, low: float, high: float) -> None:
        self.top, self.low, self.high = AXIS + STEP * lines, low, high if high > low else low + 1
        self.drawing = Drawing(WIDTH, self.top + 4)

    def x(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return LEFT + (RIGHT - LEFT) * min(max(share, 0), 1)

    def text(self, x: float, y: float, text: str, at: Literal["start", "middle", "end"]) -> None:
        style = {"fontName": REGULAR, "fontSize": SIZE, "fillColor": HexColor(INK)}
        self.drawing.add(String(x, y - 2.6, text, textAnchor=at, **style))  # type: ignore[arg-type]

    def line(self, x: float, y: float, to_x: float, to_y: float, colour: str, width: float) -> None:
        self.drawing.add(Line(x, y, to_x, to_y, strokeColor=HexColor(colour), strokeWidth=width))

    def box(self, start: float, end: float, y: float, height: float, colour: str) -> None:
        left, right = self.x(start), self.x(end)
        box = Rect(left, y, right - left, height)
        box.setProperties({"fillColor": HexColor(colour), "strokeColor": None})
        self.drawing.add(box)

    def ticks(self, values: Sequence[float]) -> None:
        for value in values:
            self.line(self.x(value), AXIS - 3, self.x(value), self.top, RULE, 0.5)
            self.text(self.x(value), AXIS - 10, f"{value:.4g}", "middle")

    def row(self, index: int, label: str, value: str) -> float:
        """Write a line's label and value, and return its height."""
        y, label = self.top - STEP * (index + 0.5), printable(label)[:80]
        while stringWidth(label, REGULAR, SIZE) > LEFT - 10:
            label = label[:-2] + "…"
        self.text(LEFT - 8, y, label, "end")
        self.text(RIGHT + 8, y, value, "start")
        return y


def impact_ratios(table: Table) -> Figure:
    rows = [row for row in table.rows if row.interval]
    chart = _Chart(len(rows), 0, 1.4)
    chart.box(0, FOUR_FIFTHS, AXIS, chart.top - AXIS, WASH)
    chart.ticks([step / 5 for step in range(8)])
    chart.line(chart.x(FOUR_FIFTHS), AXIS - 3, chart.x(FOUR_FIFTHS), chart.top, INK, 0.9)
    for index, row in enumerate(rows):
        assert row.interval is not None and row.impact_ratio is not None
        note = "highest" if row.group == table.highest else words.ratio(row.impact_ratio)
        y, tone = chart.row(index, words.group(row.group), note), TONES[row.finding]
        chart.line(chart.x(row.interval[0]), y, chart.x(row.interval[1]), y, tone, 1.3)
        if row.interval[1] > chart.high:  # an arrowhead: the interval runs off the chart
            for side in (-2.5, 2.5):
                chart.line(RIGHT - 4, y + side, RIGHT, y, tone, 1)
        fill = white if row.finding == "inconclusive" else HexColor(tone)
        dot = Circle(chart.x(row.impact_ratio), y, 2.8, fillColor=fill, strokeColor=HexColor(tone))
        chart.drawing.add(dot)
    return Figure(chart.drawing, f"Impact ratios with 95% intervals. {words.title(table)}")


def funnel(everyone: Funnel) -> Figure:
    chart = _Chart(len(everyone.steps), 0, everyone.steps["applied"])
    for index, (step, count) in enumerate(everyone.steps.items()):
        chart.box(0, count, chart.row(index, step.capitalize(), f"{count:,}") - 4.5, 9, BAR)
    return Figure(chart.drawing, "How many applicants reached each step")


def distributions(spreads: list[Distribution], low: float, high: float) -> Figure:
    chart = _Chart(len(spreads), low, high)
    chart.ticks([chart.low + (chart.high - chart.low) * step / 4 for step in range(5)])
    for index, spread in enumerate(spreads):
        y = chart.row(index, words.group(spread.group), f"n = {spread.applicants:,}")
        first, lower, median, upper, last = spread.percentiles
        chart.line(chart.x(first), y, chart.x(last), y, MUTED, 0.9)
        chart.box(lower, upper, y - 4, 8, "#9cc3e2")
        chart.line(chart.x(median), y - 4.5, chart.x(median), y + 4.5, INK, 1.5)
    return Figure(chart.drawing, f"Scores by {words.attributes(spreads[0].by)}")

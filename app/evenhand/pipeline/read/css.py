"""The part of a page's style sheets that decides what is visible, generated, large or bold."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

import cssselect2
import tinycss2
from tinycss2.color3 import parse_color

from evenhand.pipeline.read import limits
from evenhand.pipeline.read.flow import WHITE, Colour, Style
from evenhand.pipeline.read.units import points

Declarations = dict[str, str]
# By pseudo-element. None is the element itself.
Rules = defaultdict[str | None, Declarations]

_RELEVANT = re.compile(
    r"display|visibility|opacity|color|background(-color|-image)?|font(-size|-weight|-family)?"
    r"|position|left|top|right|text-indent|margin(-left|-top)?|overflow|(max-)?(height|width)"
    r"|clip(-path)?|transform|white-space|mso-hide|flex-direction|float|content|--.*"
)
_SIZES = {"xx-small": 7, "x-small": 7.5, "small": 10, "medium": 12, "large": 14, "x-large": 18}
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)[^()]*\)")
OFF_PAGE = -600  # points


def declarations(source: Any) -> Declarations:
    return {
        found.lower_name: "".join(
            token.serialize() if token.type == "string" else token.serialize().lower()
            for token in found.value
        ).strip()
        for found in tinycss2.parse_blocks_contents(source, True, True)
        if found.type == "declaration" and _RELEVANT.fullmatch(found.lower_name)
    }


class Sheet:
    def __init__(self, sources: list[str]) -> None:
        self._matcher = cssselect2.Matcher()
        self._variables: Declarations = {}
        self._applied = 0
        for source in sources:
            self._add(tinycss2.parse_stylesheet(source, True, True))

    def _add(self, rules: list[Any]) -> None:
        for rule in rules:
            if rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content:
                # As on a desktop's screen.
                query = tinycss2.serialize(rule.prelude)
                if not re.search(r"max-|prefers|^\W*print\W*$", query):
                    self._add(tinycss2.parse_rule_list(rule.content, True, True))
            elif rule.type == "qualified-rule" and (found := declarations(rule.content)):
                self._variables |= {k: v for k, v in found.items() if k.startswith("--")}
                try:
                    selectors = cssselect2.compile_selector_list(rule.prelude)
                except cssselect2.SelectorError:
                    continue  # browsers skip such a rule too
                for selector in selectors:
                    if selector.pseudo_element in (None, "before", "after"):
                        self._matcher.add_selector(selector, found)

    def match_rules(self, element: Any) -> Rules:
        rules: Rules = defaultdict(dict)
        matches = self._matcher.match(element)
        self._applied += len(matches)
        limits.check(self._applied, limits.MAX_STYLES_APPLIED, "uses of style rules")
        for *_, pseudo_element, rule in matches:
            rules[pseudo_element] |= rule
        if inline := element.etree_element.get("style"):
            rules[None] |= declarations(inline)
        for css in rules.values():
            for name, text in css.items():
                css[name] = _VARIABLE.sub(lambda use: self._variables.get(use[1], "unknown"), text)
        return rules


def evaluate_content(value: str, element: Any) -> str:
    """Return the text of a `content` value: its strings and `attr()` calls."""
    parts = []
    for token in tinycss2.parse_component_value_list(value) if value else ():
        if token == "/":  # alternative text follows
            break
        if token.type == "string":
            parts.append(token.value)
        elif token.type == "function" and token.lower_name == "attr":
            parts.append(dict(element.items()).get(tinycss2.serialize(token.arguments).strip(), ""))
    return "".join(parts)


def styled(style: Style, css: Declarations) -> Style:
    if not css:
        return style
    shorthand = re.search(r"[\d.]{1,9}(?:p[tx]|r?em|%)|^0\b", css.get("font", ""))
    size = css.get("font-size", shorthand[0] if shorthand else "")
    weight = css.get("font-weight", "bold" if "bold" in css.get("font", "") else "")
    style = replace(
        style,
        size=_SIZES.get(size) or points(size, style.size, default=style.size),
        bold=bool(re.match(r"bold|[6-9]00", weight)) if weight else style.bold,
        hidden=style.hidden or _hides(css),
        background=_background(css, style.background),
    )
    if css.get("color", "inherit") != "inherit":
        style = replace(style, colour=_colour(css["color"], style.background))
    return style


def _colour(text: Any, behind: Colour | None) -> Colour | None:
    colour = parse_color(text)
    if colour is None or isinstance(colour, str) or (colour.alpha < 1 and behind is None):
        return None
    red, green, blue = (
        round(255 * ink * colour.alpha + paper * (1 - colour.alpha))
        for ink, paper in zip(colour[:3], behind or WHITE, strict=True)
    )
    return red, green, blue


def _background(css: Declarations, behind: Colour | None) -> Colour | None:
    paint = " ".join(css.get(f"background{part}", "") for part in ("-color", "", "-image"))
    if re.search(r"url\(|gradient|unknown|okl|lab\(", paint):
        return None
    colours = (_colour(part, behind) for part in tinycss2.parse_component_value_list(paint))
    return next(filter(None, colours), behind)


def _hides(css: Declarations) -> bool:
    def length(name: str, default: float) -> float:
        return points(css.get(name), default=default)

    offsets = ("left", "top", "right", "text-indent", "margin-left", "margin-top")
    sides = ("height", "max-height", "width", "max-width")
    squeezed = any("%" not in css.get(side, "") and length(side, 99) < 1 for side in sides)
    return (
        css.get("display") == "none"
        or css.get("visibility") in ("hidden", "collapse")
        or css.get("mso-hide") == "all"
        or length("opacity", 1) < 0.1
        or min(length(offset, 0) for offset in offsets) < OFF_PAGE
        or (squeezed and css.get("overflow") in ("hidden", "clip"))
        or bool(
            re.match(r"rect\([01]|inset\((?:50|100)%", css.get("clip", css.get("clip-path", "")))
        )
        or "scale(0)" in css.get("transform", "")
    )

"""Makes a scan or a phone photo look like clean print: level, evenly lit, all ink alike."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image, ImageFilter

Pixels = NDArray[np.uint8]

# Pixels along the longer side: about 205 dpi on A4.
SCAN_SIDE = 2400
PAGE_POINTS = 842
# Marks that darken the paper by less than one part in this many are not ink.
FAINTEST_INK = 4
MAX_SKEW = 20


def _sliding(pixels: Pixels, pick: Callable[..., Pixels], width: int, height: int) -> Pixels:
    """The darkest or lightest value in a window around each pixel, by repeated doubling."""
    for axis, half in ((0, height // 2), (1, width // 2)):
        if not half:
            continue
        padded = np.pad(pixels, [(half, half) if a == axis else (0, 0) for a in (0, 1)], "edge")
        padded, covered = padded.swapaxes(0, axis), 1
        while step := min(covered, 2 * half + 1 - covered):
            padded = pick(padded[:-step], padded[step:])
            covered += step
        pixels = padded.swapaxes(0, axis)
    return pixels


def _without_light(pixels: Pixels, width: int, height: int) -> Pixels:
    """Removes light marks that are smaller than the window."""
    return _sliding(_sliding(pixels, np.minimum, width, height), np.maximum, width, height)


def _without_dark(pixels: Pixels, width: int, height: int) -> Pixels:
    return ~_without_light(~pixels, width, height)


def ink_of(image: Image.Image, page_side: int | None = None) -> Pixels:
    """0 for paper and 255 for ink, in shadow too, and whether the ink is dark or light."""
    grey = np.asarray(image)
    point = (page_side or max(image.size)) / PAGE_POINTS
    stroke = max(round(11 * point), 3)
    paper = _without_dark(grey, stroke, stroke)
    ink = paper - grey
    floor = _without_light(grey, stroke, stroke)
    light_ink = grey - floor
    panels = _dark_panels(grey, ink.astype(np.int16) - light_ink, point)
    panels &= floor < 0.8 * np.percentile(grey[::8, ::8], 97)  # not the paper beside a panel
    ink = np.where(panels, light_ink, ink)
    # Most of a page is bare, so the middle value measures the grain of the paper and the sensor.
    grain = min(round(1.3 * np.median(ink[::8, ::8])), 30)
    ink = np.maximum(ink, grain) - np.uint8(grain)
    # Against its own neighbourhood, so that pale grey dates become as black as the headings.
    strongest = _sliding(ink, np.maximum, round(12 * point), round(9 * point))
    faintest = np.maximum(np.where(panels, 255, paper) // FAINTEST_INK, 30)
    # Nearly linear: a harder curve breaks the hairlines of small print with serifs.
    level = ink * np.float32(270) / np.maximum(strongest, faintest)
    return np.asarray((level - 15).clip(0, 255), dtype=np.uint8)


def _dark_panels(grey: Pixels, sparser: NDArray[np.int16], point: float) -> NDArray[np.bool_]:
    """Sidebars and banners: dark, with marks that are lighter still. In a shadow they are darker.

    `sparser` is positive where the light marks are thinner than the dark ones.
    """
    height, width = grey.shape
    cells = (max(round(width / (6 * point)), 1), max(round(height / (6 * point)), 1))
    dim = 0.72 * np.percentile(grey[::8, ::8], 97)

    def around(values: NDArray[Any], across: int, down: int) -> NDArray[np.float32]:
        padded = np.pad(values, ((down // 2,) * 2, (across // 2,) * 2), "edge")
        return np.asarray(sliding_window_view(padded, (down, across)).mean(axis=(2, 3)), np.float32)

    def per_cell(pixels: NDArray[Any]) -> NDArray[np.float32]:
        return np.asarray(
            Image.fromarray(pixels[::2, ::2].astype(np.float32)).resize(cells, Image.Resampling.BOX)
        )

    samples = Image.fromarray(grey).resize(cells, Image.Resampling.NEAREST)
    ground = np.asarray(samples.filter(ImageFilter.MedianFilter(11)))
    wide = ground < dim
    # Print pulls the mean away from the median, towards its own tone. Noise and gradients do not.
    thinner = per_cell(sparser)
    lighter = around(np.where(wide, per_cell(grey) - ground + 0.4 * thinner, 0), 11, 7)
    chosen = _sliding(
        (wide & (lighter > 1) & (around(thinner, 11, 7) > 1 - 0.5 * lighter)) * np.uint8(255),
        np.maximum,
        5,
        5,
    )
    close_by = around(thinner, 5, 3)
    # A large bold name is mostly ink, which leaves holes that the panel around it must fill.
    sure = _without_dark((wide & (lighter > 6)) * np.uint8(255), 13, 9)
    chosen = np.where(close_by < -3, sure, chosen | sure)
    # A bar behind one heading is too thin for the median.
    bars = ~wide & (around(per_cell(grey < dim), 7, 3) > 0.62) & (close_by > 12)
    chosen |= _sliding(bars * np.uint8(255), np.maximum, 9, 3)
    mask = Image.fromarray(chosen).resize((width, height), Image.Resampling.NEAREST)
    return np.asarray(mask) > 0


def without_rules(ink: Pixels) -> Pixels:
    """Table borders and underlines are read as letters, or merge with them."""
    length = round(36 * max(ink.shape) / PAGE_POINTS)
    for width, height in ((length, 1), (1, length)):
        thick = _sliding(ink, np.maximum, 3 if width == 1 else 1, 3 if height == 1 else 1)
        rules = _without_light(thick, width, height)
        ink = ink * (rules <= 110)
    return ink


def tilt_of(ink: Image.Image) -> tuple[float, float]:
    """The turn in degrees that levels the lines of text, and how sharply they then stand out."""
    small = np.asarray(ink.reduce(max(max(ink.size) // 900, 1)))
    # Lines of print close up into bands. A rule or the sheet's edge stays thin, and has no say.
    bands = _without_light(_without_dark(small, 5, 5), 5, 5)
    ys, xs = np.nonzero(np.minimum(small, bands) > 90)
    if len(xs) < 50:
        return 0.0, 0.0
    step = len(xs) // 40_000 + 1
    ys, xs = ys[::step].astype(np.float32), xs[::step].astype(np.float32)

    def sharpness(degrees: float) -> float:
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        # In strips, since the lines of neighbouring columns are not level with each other.
        across = np.floor((xs * cos + ys * sin) / 250)
        down = np.round(ys * cos - xs * sin)
        down -= down.min()
        profile = np.bincount(((across - across.min()) * (down.max() + 4) + down).astype(int))
        return float(np.square(profile[2:] - profile[:-2]).sum() / len(xs))

    coarse = [quarter + tilt for quarter in (0, 90) for tilt in range(-MAX_SKEW, MAX_SKEW + 1)]
    rough = max(coarse, key=sharpness)
    best = max((rough + tenth / 10 for tenth in range(-7, 8)), key=sharpness)
    # Against an odd angle: at 45 degrees the pixels themselves line up.
    return best, sharpness(best) / max(sharpness(best + 37), 1e-6)


def facing_camera(image: Image.Image) -> Image.Image | None:
    """Undoes the perspective of a sheet photographed on a darker table, if this is one."""
    factor = max(max(image.size) // 200, 1)
    small = _without_dark(np.asarray(image.reduce(factor)), 5, 5)
    table = np.percentile(np.concatenate((small[0], small[-1], small[:, 0], small[:, -1])), 75)
    paper = np.percentile(small, 80)
    if table > 0.75 * paper:
        return None
    ys, xs = np.nonzero(_without_light(small, 7, 7) > table + 0.3 * (paper - table))
    if len(xs) < 0.2 * small.size:
        return None
    extremes = [(xs + ys).argmin(), (xs - ys).argmax(), (xs + ys).argmax(), (xs - ys).argmin()]
    corners = (np.column_stack((xs[extremes], ys[extremes])) + 0.5) * factor
    top, right, bottom, left = np.hypot(*(corners - np.roll(corners, -1, axis=0)).T)
    half = np.array([top + bottom, left + right]) / 4
    square = corners.mean(axis=0) + half * [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    equations = []
    for (x, y), (u, v) in zip(square, corners, strict=True):
        equations += [(x, y, 1, 0, 0, 0, -u * x, -u * y), (0, 0, 0, x, y, 1, -v * x, -v * y)]
    solution = np.linalg.lstsq(np.array(equations), corners.ravel())[0].tolist()
    # Nothing is cropped: what looks like the table may be the CV's dark sidebar.
    return image.transform(
        image.size,
        Image.Transform.PERSPECTIVE,
        solution,
        Image.Resampling.BICUBIC,
        fillcolor=int(table),
    )

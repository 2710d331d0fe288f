"""Tells photos from logos, and pictures of text from decoration. No face is ever recognised."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image, ImageFilter


def has_photo_shape(width: float, height: float) -> bool:
    """In points, as shown on the page."""
    return 34 < width < 300 and 0.55 < width / max(height, 1) < 1.6


def is_photo(image: Image.Image) -> bool:
    """Photos have skin in them or, in black and white, many tones. Logos and QR codes have few."""
    small = image.convert("RGB").resize((48, 48), Image.Resampling.NEAREST)
    light, blue, red = np.asarray(small.convert("YCbCr")).astype(int).transpose(2, 0, 1)
    skin = (light > 40) & (blue > 85) & (blue < 126) & (red > 136) & (red < 175)
    shares = np.bincount(light.ravel() // 16, minlength=16) / light.size
    rough = np.abs(np.diff(light)).mean()
    return bool(skin.mean() > 0.04 or ((shares > 0.02).sum() >= 8 and 2 < rough < 25))


def holds_photo(scan: Image.Image) -> bool:
    """Whether some square of a scanned page keeps many tones once the print is filtered out."""
    scale = 420 / max(scan.size)
    size = (max(round(scan.width * scale), 32), max(round(scan.height * scale), 32))
    smooth = scan.resize(size, Image.Resampling.NEAREST).filter(ImageFilter.MedianFilter(5))
    squares = sliding_window_view(np.asarray(smooth), (28, 28))[::7, ::7].reshape(-1, 28, 28)
    squares = squares[np.ptp(squares, axis=(1, 2)) > 110]
    tones = sum((squares // 24 == tone).mean(axis=(1, 2)) > 0.05 for tone in range(11))
    # A shadow's edge has many tones too, but they change alike in every row and every column.
    detail = squares - squares.mean(axis=1, keepdims=True)
    detail -= detail.mean(axis=2, keepdims=True)
    return bool(np.any((np.asarray(tones) >= 6) & (np.abs(detail).mean(axis=(1, 2)) > 10)))


def shows_text(ink: Image.Image) -> bool:
    """Whether there are lines of print: rows of many short strokes, with clear rows between."""
    marks = np.asarray(ink) > 128
    strokes = (marks[:, 1:] & ~marks[:, :-1]).sum(axis=1)
    return bool((strokes >= 12).sum() >= 0.006 * max(ink.size))

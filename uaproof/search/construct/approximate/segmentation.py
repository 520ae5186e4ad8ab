"""Staircases and broken lines with few pieces that stay within a distance of sampled values."""

from collections.abc import Callable

import numpy as np

from uaproof.numeric.floats import Floats

MOST_PIECES = 600
Path = list[tuple[int, float]]
"""The index at which each piece starts, and there its height above the values, in tolerances."""
Segmenter = Callable[[Floats, Floats, float], Path | None]

_HEIGHTS = np.array([-1, -0.5, 0, 0.5, 1])


def stairs(x: Floats, y: Floats, tolerance: float) -> Path | None:
    """Each stair goes on for as long as it can, which gives the fewest."""
    path: Path = []
    start, span = 0, 64
    while start < len(x):
        ahead = y[start : start + span]
        wide = np.maximum.accumulate(ahead) - np.minimum.accumulate(ahead) > 2 * tolerance
        if not wide.any() and start + span < len(x):
            span *= 4
            continue
        path.append((start, 0))
        start += int(wide.argmax()) if wide.any() else span
        if len(path) > MOST_PIECES:
            return None
    return path


def links(x: Floats, y: Floats, tolerance: float, *, starts_flat: bool = False) -> Path | None:
    """The corners of a broken line, the last point included; the fewest for convex values.

    After each link, the furthest corner at each of a few heights is kept.
    """
    paths: list[Path] = [[(0, height)] for height in _HEIGHTS]
    for count in range(MOST_PIECES):
        furthest: dict[float, Path] = {}
        for path in paths:
            for end in _ends(x, y, tolerance, path[-1], is_flat=starts_flat and not count):
                if end[1] not in furthest or end[0] > furthest[end[1]][-1][0]:
                    furthest[end[1]] = [*path, end]
        paths = list(furthest.values())
        if done := [path for path in paths if path[-1][0] == len(x) - 1]:
            return min(done, key=lambda path: abs(path[-1][1] - path[-2][1]))
    return None


def _ends(
    x: Floats, y: Floats, tolerance: float, corner: tuple[int, float], *, is_flat: bool
) -> Path:
    start, span = corner[0] + 1, 256
    while True:
        run = x[start : start + span] - x[start - 1]
        rise = y[start : start + span] - y[start - 1] - corner[1] * tolerance
        low = np.maximum.accumulate((rise - tolerance) / run)
        high = np.minimum.accumulate((rise + tolerance) / run)
        if low[-1] > high[-1] or start + span >= len(x):
            break
        span *= 4
    if is_flat:
        level = np.flatnonzero((low <= 0) & (high >= 0))
        return [(start + int(i), float(-rise[i] / tolerance)) for i in level[-1:]]
    slopes = (rise + _HEIGHTS[:, None] * tolerance) / run
    fits = (low <= slopes) & (slopes <= high)
    last = len(run) - 1 - fits[:, ::-1].argmax(axis=1)
    return [(start + int(i), h) for i, h, row in zip(last, _HEIGHTS, fits, strict=True) if row[i]]


def tightest(
    method: Segmenter, x: Floats, y: Floats, tolerance: float
) -> tuple[Path, float] | None:
    """A path, at about the least tolerance that needs no more pieces than this one."""
    if (path := method(x, y, tolerance)) is None:
        return None
    low, high = tolerance / 64, tolerance
    for _ in range(14 if len(path) < 16 else 5):
        middle = (low * high) ** 0.5 if len(path) < 16 else (max(low, 0.8 * high) + high) / 2
        trial = method(x, y, middle)
        if trial is not None and len(trial) <= len(path):
            path, high = trial, middle
        else:
            low = middle
    return path, high

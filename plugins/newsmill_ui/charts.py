"""The geometry of the SVG charts, in percent of a chart's width and height."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Bar:
    x: float
    y: float
    width: float
    height: float


def compute_bars(values: Sequence[float], max_value: float | None = None) -> list[Bar]:
    """Return a bar for each of `values`, scaled to `max_value` (by default their maximum).

    The chart is at least 12 bars wide, which limits the width of each bar.
    """
    max_value = max_value or max(values, default=0) or 1
    step = 100 / max(len(values), 12)
    heights = [round(100 * value / max_value, 1) for value in values]
    return [
        Bar(round(index * step, 2), round(100 - height, 1), round(step * 0.8, 2), height)
        for index, height in enumerate(heights)
    ]


def format_polyline_points(values: Sequence[int]) -> str:
    """Return the `points` attribute of an SVG polyline that plots `values`."""
    max_value, step = max(values, default=0) or 1, 100 / max(len(values) - 1, 1)
    return " ".join(f"{index * step:.0f},{100 - 100 * value / max_value:.0f}" for index, value in enumerate(values))

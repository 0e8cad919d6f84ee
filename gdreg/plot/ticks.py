"""Ticks along the foot of a panel, thinned until their labels have room."""

from typing import Any

import numpy as np
from matplotlib.ticker import Locator, MaxNLocator

_DIGIT = 0.64  # the width of a digit, as a share of the font's size


class Roomy(Locator):
    """matplotlib spaces ticks for labels of about four digits, and house prices have six."""

    def __init__(self, usual: Locator, font: float) -> None:
        self.usual, self.font = usual, font

    def __call__(self) -> Any:
        axis: Any = self.axis
        ticks = np.asarray(self.usual())
        low, high = axis.get_view_interval()
        if len(ticks) < 2:
            return ticks
        step = ticks[1] - ticks[0]
        room = abs(step / (high - low)) * axis.axes.bbox.width * 72 / axis.figure.dpi
        longest = max(map(len, axis.get_major_formatter().format_ticks(ticks)))
        every = int(np.ceil((longest * _DIGIT + 0.6) * self.font / max(room, 1)))
        if axis.axes.get_aspect() != "auto":  # its limits move after the margins have been set
            ticks = ticks[(high - ticks) / step * room > longest * _DIGIT * self.font / 2]
        return ticks[np.round(ticks / step) % every == 0]


def make_room(axis: Any, font: float) -> None:
    """Ticks that were placed by hand, or on a log scale, are left as they are."""
    if isinstance(usual := axis.get_major_locator(), MaxNLocator):
        axis.set_major_locator(Roomy(usual, font))

"""Numbers, and the ticks that carry them. matplotlib's usual calls still work on these ticks."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from matplotlib.ticker import Locator, MaxNLocator, ScalarFormatter

_DIGIT = 0.64  # the width of a digit, as a share of the font's size
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, digits: int = 4) -> str:
    """
    >>> number(-1234.56), number(0.0123456), number(2.5e-7), number(1e12)
    ('−1,235', '0.01235', '2.5×10⁻⁷', '10¹²')
    """
    if value and math.isfinite(value) and not 1e-4 <= abs(value) < 1e7:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        factor = f"{float(mantissa):.{digits}g}×" if float(mantissa) != 1 else ""
        return f"{factor}10{str(int(exponent)).translate(_RAISED)}".replace("-", "−")
    return f"{float(f'{value + 0:.{digits}g}'):,.15g}".replace("-", "−")


def tick(value: float, digits: int = 12, powers: bool = True) -> str:
    """
    >>> [tick(value) for value in (1999, 25000, 1e9, 1e9 + 0.5)]
    ['1999', '25,000', '10⁹', '1,000,000,000.5']
    """
    comma = "," if abs(value) >= 1e4 else ""  # a smaller one may be a year
    full = f"{Decimal(f'{value + 0:.{digits}g}'):{comma}f}".replace("-", "−")
    if powers and value and not 1e-4 <= abs(value) < 1e7:
        return min(number(value, digits), full, key=len)
    return full


class FullFormatter(ScalarFormatter):
    """Each tick in full, with no multiplier or offset unless `ticklabel_format` asks for one."""

    def __init__(self) -> None:
        super().__init__(useOffset=False)
        self.powers, self.multiplier = True, False

    def set_scientific(self, b: bool) -> None:
        super().set_scientific(b)
        self.powers = self.multiplier = b

    def set_powerlimits(self, lims: tuple[int, int]) -> None:
        super().set_powerlimits(lims)
        self.multiplier = self.powers

    @property
    def scientific(self) -> bool:
        """Whether the caller has asked for matplotlib's multiplier or offset."""
        return bool(self.multiplier or self.get_useOffset() or self.offset)

    def set_locs(self, locs: Any) -> None:
        super().set_locs(locs if self.scientific else [])

    def __call__(self, x: float, pos: int | None = None) -> str:
        if self.scientific:
            return super().__call__(x, pos)
        axis: Any = self.axis
        low, high = map(float, axis.get_view_interval())
        # The leading digits that all the ticks share. If they are many, a round tick is written
        # in full like its neighbours, and not as a power of ten.
        shared = math.log10(max(abs(low), abs(high)) / abs(high - low))
        powers = self.powers and not (shared > 4 and 1 < abs(x) < 1e15)
        return tick(x, min(max(math.ceil(shared) + 3, 12), 16), powers)


class NameFormatter(FullFormatter):
    """A name at each of 0, 1, 2, …"""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self.names: dict[float, str] = dict(enumerate(names))

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.names.get(x, "")


class SpacedLocator(Locator):
    """Another locator's ticks, with some left out if their labels would touch.

    matplotlib leaves room for about four digits, and house prices have six.
    """

    def __init__(self, usual: Locator, font: float) -> None:
        self.usual, self.font = usual, font

    def set_params(self, **options: Any) -> None:
        self.usual.set_params(**options)

    def tick_values(self, vmin: float, vmax: float) -> Any:
        return self.usual.tick_values(vmin, vmax)

    def __call__(self) -> Any:
        axis: Any = self.axis
        ticks = np.asarray(self.usual())
        low, high = sorted(axis.get_view_interval())
        if len(ticks) < 2:
            return ticks
        step = ticks[1] - ticks[0]
        room = step / (high - low) * axis.axes.bbox.width * 72 / axis.figure.dpi
        longest = max(map(len, axis.get_major_formatter().format_ticks(ticks)))
        every = int(np.ceil((longest * _DIGIT + 0.6) * self.font / max(room, 1)))
        if axis.axes.get_aspect() != "auto":  # its limits move after the margins have been set
            ticks = ticks[(high - ticks) / step * room > longest * _DIGIT * self.font / 2]
        if every == 1:
            return ticks
        ticks = ticks[(low <= ticks) & (ticks <= high)]
        rounder = ticks[np.round(ticks / step) % every == 0]
        return rounder if len(rounder) > 1 else max(rounder, ticks[::every], key=len)


def space_ticks(ax: Any, names: str = "xyz", **options: Any) -> None:
    """`locator_params` for the axes whose ticks are automatic. Other locators refuse options."""
    for name in names:
        axis = getattr(ax, f"{name}axis", None)
        if axis and isinstance(axis.get_major_locator(), MaxNLocator | SpacedLocator):
            ax.locator_params(name, **options)


def keep_ticks_apart(axis: Any, font: float) -> None:
    """Ticks that were placed by hand, or on a log scale, are left as they are."""
    if isinstance(usual := axis.get_major_locator(), MaxNLocator):
        axis.set_major_locator(SpacedLocator(usual, font))

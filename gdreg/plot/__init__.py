"""Lecture figures, each in one call.

A one-panel figure takes `ax` and returns the Axes; a figure of several panels returns the Figure.
`style="slides"` gives larger text and heavier lines. Each name loads on first use, because
`explore` needs no matplotlib.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gdreg.plot.animation import animate
    from gdreg.plot.contours import contour
    from gdreg.plot.costs import convergence
    from gdreg.plot.explorer import explore
    from gdreg.plot.fitted import fit
    from gdreg.plot.panels import overview
    from gdreg.plot.rates import learning_rates
    from gdreg.plot.relief import surface
    from gdreg.plot.residuals import diagnostics

__all__ = [
    "animate", "contour", "convergence", "diagnostics", "explore", "fit", "learning_rates",
    "overview", "surface",
]  # fmt: skip

_HOMES = {
    "animate": "animation",
    "contour": "contours",
    "convergence": "costs",
    "diagnostics": "residuals",
    "explore": "explorer",
    "fit": "fitted",
    "learning_rates": "rates",
    "overview": "panels",
    "surface": "relief",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"gdreg.plot has no {name!r}. It has {', '.join(__all__)}.")
    return getattr(import_module(f"gdreg.plot.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)

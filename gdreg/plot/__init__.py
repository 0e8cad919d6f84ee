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
    from gdreg.plot.eigenvectors import directions
    from gdreg.plot.explorer import explore
    from gdreg.plot.fitted import fit
    from gdreg.plot.held_out import validation
    from gdreg.plot.panels import overview
    from gdreg.plot.rates import learning_rates
    from gdreg.plot.relief import surface
    from gdreg.plot.residuals import diagnostics
    from gdreg.plot.shrinkage import coefficients

__all__ = [
    "animate", "coefficients", "contour", "convergence", "diagnostics", "directions", "explore",
    "fit", "learning_rates", "overview", "surface", "validation",
]  # fmt: skip

_HOMES = {
    "animate": "animation",
    "coefficients": "shrinkage",
    "contour": "contours",
    "convergence": "costs",
    "diagnostics": "residuals",
    "directions": "eigenvectors",
    "explore": "explorer",
    "fit": "fitted",
    "learning_rates": "rates",
    "overview": "panels",
    "surface": "relief",
    "validation": "held_out",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"gdreg.plot has no {name!r}. It has {', '.join(__all__)}.")
    return getattr(import_module(f"gdreg.plot.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)

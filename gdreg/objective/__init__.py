"""J for one problem: its scaling, its factorisation, its curvature, and forecasts of descent.

`triangle` sums up the rows, `factor` adds any penalty and finds the dependent columns, and
`quadratic` holds the result as an `Objective`, which gives J at any θ without reading the rows.
"""

from gdreg.objective.curvature import Curvature, curvature
from gdreg.objective.forecast import AGREEMENT, Forecast, Response, make_forecast
from gdreg.objective.quadratic import Anchor, Objective, make_objective

__all__ = [
    "AGREEMENT", "Anchor", "Curvature", "Forecast", "Objective", "Response", "curvature",
    "make_forecast", "make_objective",
]  # fmt: skip

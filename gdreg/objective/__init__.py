"""J as a bowl: its curvature, the learning rates it allows, and how long descent will take."""

from gdreg.objective.bowl import Bowl, Point, make_bowl
from gdreg.objective.curvature import Curvature, curvature
from gdreg.objective.forecast import AGREEMENT, Forecast, make_forecast

__all__ = [
    "AGREEMENT", "Bowl", "Curvature", "Forecast", "Point", "curvature", "make_bowl",
    "make_forecast",
]  # fmt: skip
